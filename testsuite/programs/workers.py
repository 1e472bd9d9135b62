"""A pool of threads packs, compresses and unpacks documents that the main thread hands out."""
import json
import random
import zlib
from concurrent.futures import ThreadPoolExecutor


def document(chooser):
    return [{"id": n, "tags": ["t%d" % chooser.randrange(99) for _ in range(n % 7)]}
            for n in range(chooser.randrange(20, 400))]


def round_trip(items):
    packed = zlib.compress(json.dumps(items).encode(), 1)
    return json.loads(zlib.decompress(packed))


chooser = random.Random(1)
with ThreadPoolExecutor(4) as pool:
    results = list(pool.map(round_trip, (document(chooser) for _ in range(300))))
print(sum(len(item["tags"]) for items in results for item in items))
