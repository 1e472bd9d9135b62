/* The bitmaps of pieces, and the tree that finds holes. */
#include "pieces.h"

#include "page/range.h"

#define FAN_SHIFT   3 /* a node's children fill a cache line */
#define FAN         ((size_t)1 << FAN_SHIFT)
#define MOST_LEVELS (8 * sizeof(size_t) / FAN_SHIFT - 2)

static size_t word_count(size_t granules)
{
    return words_for(granules + 1);
}

/* A level of the tree is padded to whole families, unless it is the root. */
static size_t parents_of(size_t nodes)
{
    return (nodes + FAN - 1) / FAN;
}

static size_t start_words(size_t granules)
{
    size_t total = 1;

    for (size_t words = word_count(granules); words > 1; words = words_for(words))
        total += words;
    return total;
}

size_t oct_pieces_record_size(size_t granules)
{
    size_t nodes = 1;

    for (size_t count = word_count(granules); count > 1; count = parents_of(count))
        nodes += round_up(count, FAN);
    return (start_words(granules) + word_count(granules)) * sizeof(uint64_t) +
           nodes * sizeof(size_t);
}

void oct_pieces_split(struct pieces *pieces, size_t position)
{
    uint64_t *level = pieces->starts;

    for (size_t words = word_count(pieces->granules);; words = words_for(words)) {
        bool was_empty = level[position / WORD_BITS] == 0;

        bit_set(level, position);
        if (!was_empty || words == 1)
            return;
        level += words;
        position /= WORD_BITS;
    }
}

/* The top level never becomes empty, since the row's ends keep their bits. */
void oct_pieces_join(struct pieces *pieces, size_t position)
{
    uint64_t *level = pieces->starts;

    ASSERT(position > 0 && position < pieces->granules);
    for (size_t words = word_count(pieces->granules);; words = words_for(words)) {
        bit_clear(level, position);
        if (level[position / WORD_BITS] != 0)
            return;
        level += words;
        position /= WORD_BITS;
    }
}

static size_t highest_bit(uint64_t word)
{
    return WORD_BITS - 1 - (size_t)__builtin_clzll(word);
}

/* The nearest bit of `starts` from `position` on, upward or downward. There is one. */
ALWAYS_INLINE size_t nearest_start(const struct pieces *pieces, size_t position, bool upward)
{
    const uint64_t *level = pieces->starts, *passed[MOST_LEVELS / 2 + 1];
    size_t words = word_count(pieces->granules), depth = 0;
    uint64_t word;

    while (!(word = level[position / WORD_BITS] &
                    (upward ? -bit_mask(position) : 2 * bit_mask(position) - 1))) {
        passed[depth++] = level;
        level += words;
        words = words_for(words);
        position = upward ? position / WORD_BITS + 1 : position / WORD_BITS - 1;
    }
    for (position /= WORD_BITS;; word = passed[--depth][position]) {
        position = position * WORD_BITS + (upward ? lowest_bit(word) : highest_bit(word));
        if (depth == 0)
            return position;
    }
}

size_t oct_pieces_start(const struct pieces *pieces, size_t position)
{
    return nearest_start(pieces, position, false);
}

size_t oct_pieces_end(const struct pieces *pieces, size_t position)
{
    return nearest_start(pieces, position + 1, true);
}

static void add_hole(struct pieces *pieces, struct piece hole)
{
    size_t *level = pieces->bounds, node = hole.from / WORD_BITS;

    bit_set(pieces->holes, hole.from);
    for (size_t count = word_count(pieces->granules); level[node] < piece_length(hole);
         count = parents_of(count)) {
        level[node] = piece_length(hole);
        if (count == 1)
            return;
        level += round_up(count, FAN);
        node /= FAN;
    }
}

void oct_pieces_init(struct pieces *pieces, size_t granules, void *records)
{
    uint64_t *starts = records, *holes = starts + start_words(granules);

    *pieces =
        (struct pieces){granules, starts, holes, (size_t *)(void *)(holes + word_count(granules))};
    oct_pieces_split(pieces, 0);
    oct_pieces_split(pieces, granules);
    add_hole(pieces, (struct piece){0, granules});
}

/* Commits the entries of a level from `part.from` to `part.to`, and the families beside them. */
static bool commit_level(const void *level, size_t count, size_t entry_size, struct piece part)
{
    size_t from = excess(part.from, FAN), to = min_size(part.to + FAN + 1, count);

    return range_commit((const char *)level + from * entry_size, (to - from) * entry_size);
}

static struct piece divided(struct piece part, size_t divisor)
{
    return (struct piece){part.from / divisor, part.to / divisor};
}

bool oct_pieces_commit(size_t granules, void *records, struct piece part)
{
    const uint64_t *starts = records, *holes = starts + start_words(granules);
    const size_t *bounds = (const void *)(holes + word_count(granules));
    struct piece words = divided(part, WORD_BITS), nodes = words;
    bool done = commit_level(holes, word_count(granules), sizeof *holes, words);

    for (size_t count = word_count(granules); count > 1; count = words_for(count)) {
        done = done && commit_level(starts, count, sizeof *starts, words);
        starts += count;
        words = divided(words, WORD_BITS);
    }
    for (size_t count = word_count(granules); count > 1; count = parents_of(count)) {
        done = done && commit_level(bounds, round_up(count, FAN), sizeof *bounds, nodes);
        bounds += round_up(count, FAN);
        nodes = divided(nodes, FAN);
    }
    return done && range_commit(starts, sizeof *starts) && range_commit(bounds, sizeof *bounds);
}

void oct_pieces_take(struct pieces *pieces, struct piece hole, struct piece part)
{
    ASSERT(starts_hole(pieces, hole.from) && hole.from <= part.from && part.to <= hole.to);
    if (part.from == hole.from)
        bit_clear(pieces->holes, hole.from);
    else
        oct_pieces_split(pieces, part.from);
    if (part.to < hole.to) {
        oct_pieces_split(pieces, part.to);
        add_hole(pieces, (struct piece){part.to, hole.to});
    }
}

struct piece oct_pieces_give(struct pieces *pieces, struct piece part)
{
    struct piece hole = part;
    size_t below = oct_pieces_start(pieces, excess(part.from, 1));

    if (starts_hole(pieces, part.to)) {
        hole.to = oct_pieces_end(pieces, part.to);
        bit_clear(pieces->holes, part.to);
        oct_pieces_join(pieces, part.to);
    } else {
        oct_pieces_split(pieces, part.to);
    }
    if (starts_hole(pieces, below)) {
        hole.from = below;
        oct_pieces_join(pieces, part.from);
    } else {
        oct_pieces_split(pieces, part.from);
    }
    add_hole(pieces, hole);
    return hole;
}

struct search {
    const struct pieces *pieces;
    size_t length;
    struct piece within, found;
    bool highest;
    size_t *levels[MOST_LEVELS];
};

/* Both return true, or else set the node's bound to what they have seen. */
static bool search_leaf(struct search *search, size_t leaf)
{
    size_t longest = 0;

    for (uint64_t word = search->pieces->holes[leaf]; word != 0;) {
        size_t from = leaf * WORD_BITS + (search->highest ? highest_bit(word) : lowest_bit(word));
        struct piece hole = {from, nearest_start(search->pieces, from + 1, true)};

        if (piece_length(hole) >= search->length &&
            from - search->within.from < piece_length(search->within)) {
            search->found = hole;
            return true;
        }
        longest = max_size(longest, piece_length(hole));
        word ^= bit_mask(from);
    }
    search->levels[0][leaf] = longest;
    return false;
}

static bool search_node(struct search *search, size_t level, size_t node)
{
    if (level == 0)
        return search_leaf(search, node);

    const size_t *bounds = search->levels[level - 1] + node * FAN, shift = FAN_SHIFT * (level - 1);
    size_t candidates = 0, longest = 0;

    /* Which child has the hole cannot be predicted, so that takes no branch. */
#pragma GCC unroll 8
    for (size_t i = 0; i < FAN; i++)
        candidates |= (size_t)(bounds[i] >= search->length) << i;
    while (candidates != 0) {
        size_t i = search->highest ? highest_bit(candidates) : lowest_bit(candidates);
        size_t child = node * FAN + i;

        if (child >= search->within.from / WORD_BITS >> shift &&
            child <= search->within.to / WORD_BITS >> shift &&
            search_node(search, level - 1, child))
            return true;
        candidates ^= (size_t)1 << i;
    }
#pragma GCC unroll 8
    for (size_t i = 0; i < FAN; i++)
        longest = max_size(longest, bounds[i]);
    search->levels[level][node] = longest;
    return false;
}

/* Stores where each level starts, and returns the root's. */
static size_t list_levels(const struct pieces *pieces, size_t **levels)
{
    size_t top = 0;

    levels[0] = pieces->bounds;
    for (size_t count = word_count(pieces->granules); count > 1; count = parents_of(count), top++)
        levels[top + 1] = levels[top] + round_up(count, FAN);
    return top;
}

const size_t *oct_pieces_root(const struct pieces *pieces)
{
    size_t *levels[MOST_LEVELS];

    return levels[list_levels(pieces, levels)];
}

struct piece oct_pieces_find(struct pieces *pieces, size_t length, struct piece within,
                             bool highest)
{
    struct search search;
    size_t top = list_levels(pieces, search.levels);

    search.pieces = pieces;
    search.length = length;
    search.within = within;
    search.highest = highest;
    return *search.levels[top] >= length && within.from < within.to && search_node(&search, top, 0)
               ? search.found
               : (struct piece){0};
}

struct piece oct_pieces_longest(struct pieces *pieces)
{
    const size_t *root = oct_pieces_root(pieces);
    struct piece hole = {0};

    while (hole.to == 0 && *root > 0)
        hole = oct_pieces_find(pieces, *root, (struct piece){0, pieces->granules}, false);
    return hole;
}

bool oct_pieces_are_sound(struct pieces *pieces, size_t *free_granules)
{
    bool after_hole = false;

    *free_granules = 0;
    for (size_t from = 0, to; from < pieces->granules; from = to) {
        bool is_hole = starts_hole(pieces, from);

        to = oct_pieces_end(pieces, from);
        if (oct_pieces_start(pieces, to - 1) != from ||
            (is_hole &&
             (after_hole ||
              oct_pieces_find(pieces, to - from, (struct piece){from, to}, false).to != to)))
            return false;
        *free_granules += is_hole ? to - from : 0;
        after_hole = is_hole;
    }
    return true;
}
