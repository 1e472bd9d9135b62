"""Build a catalogue of books, pass it through JSON, index it and query it.

Usage: PYTHONMALLOC=malloc python3 catalogue.py SIZE
"""

import collections
import json
import sys
import zlib

SYLLABLES = "an ber col dra en fo gal hi is jor ka lum mer no op qua ri sto tu vel".split()
state = 1


def below(limit):
    global state
    state = state * 48271 % 2147483647
    return state % limit


def make_book(number, words):
    return {
        "id": number,
        "title": " ".join(words[below(len(words))] for _ in range(2 + below(5))).title(),
        "year": 1450 + below(550),
        "shelf": {"room": below(12), "mark": f"{below(900):03}.{below(100)}"},
        "loans": [[below(5000), below(365) / 7] for _ in range(below(8))],
    }


def index_titles(books, index):
    for book in books:
        for word in book["title"].lower().split():
            index[word].append((book["year"], book["id"]))


def main(size):
    words = ["".join(SYLLABLES[below(20)] for _ in range(1 + below(4))) for _ in range(1000)]
    shelves = collections.deque(maxlen=max(1, size // 2))
    index = collections.defaultdict(list)
    digest = 0
    for batch in range(size):
        text = json.dumps([make_book(batch * 300 + i, words) for i in range(300)])
        books = json.loads(text)
        index_titles(books, index)
        books.sort(key=lambda book: (book["shelf"]["mark"], book["title"]))
        readers = {loan[0] for book in books for loan in book["loans"]}
        labels = "\n".join(f"{book['shelf']['mark']} {book['title']}" for book in books)
        digest = zlib.crc32(f"{labels}{len(readers)}".encode(), digest)
        shelves.append(books)
    for word in sorted(index):
        digest = zlib.crc32(repr(sorted(index[word])[:20]).encode(), digest)
    print(f"{size * 300} books, {len(index)} words, digest {digest}")


main(int(sys.argv[1]))
