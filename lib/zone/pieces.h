/* A row of granules, divided into pieces, each of which is a hole or in use. No two holes adjoin.
 * Every call takes time by the logarithm of the row's length, whatever the size of the piece, and
 * touches the records only where a piece starts. Positions and lengths are in granules. */
#ifndef OCT_PIECES_H
#define OCT_PIECES_H

#include "base/bits.h"

struct pieces {
    size_t granules;
    /* A bit where each piece starts, and one at `granules`. Above that bitmap, level upon level, a
     * bit for each word of the level below that is not 0. */
    uint64_t *starts;
    uint64_t *holes; /* a bit where each hole starts */
    /* A tree. Its leaves, one for each word of `holes`, are at least the length of the longest hole
     * that starts there, and each node is at least its children. Searches lower what is too high.
     */
    size_t *bounds;
};

/* Half open. {0, 0} stands for none. */
struct piece {
    size_t from, to;
};

static inline size_t piece_length(struct piece piece)
{
    return piece.to - piece.from;
}

static inline bool starts_hole(const struct pieces *pieces, size_t position)
{
    return bit_test(pieces->holes, position);
}

size_t oct_pieces_record_size(size_t granules);

/* Makes one hole of it all. `records` are zeros. */
void oct_pieces_init(struct pieces *pieces, size_t granules, void *records);

/* For records in a range of addresses, which are committed as they are wanted: all that describe a
 * part and its two ends. */
bool oct_pieces_commit(size_t granules, void *records, struct piece part);

/* The root of the tree: no hole is longer. */
const size_t *oct_pieces_root(const struct pieces *pieces);

/* The bounds of the piece that holds `position`. */
size_t oct_pieces_start(const struct pieces *pieces, size_t position);
size_t oct_pieces_end(const struct pieces *pieces, size_t position);

/* Make and remove a boundary between granules that are in use. */
void oct_pieces_split(struct pieces *pieces, size_t position);
void oct_pieces_join(struct pieces *pieces, size_t position);

/* Makes a piece of part of a hole. */
void oct_pieces_take(struct pieces *pieces, struct piece hole, struct piece part);

/* Frees a piece or a part of one, and returns the hole that it is now in. */
struct piece oct_pieces_give(struct pieces *pieces, struct piece part);

/* The lowest or the highest hole of at least `length` granules that starts `within` a stretch. */
struct piece oct_pieces_find(struct pieces *pieces, size_t length, struct piece within,
                             bool highest);

/* The lowest of the longest holes. */
struct piece oct_pieces_longest(struct pieces *pieces);

/* Whether the records agree. Stores the holes' total length. */
bool oct_pieces_are_sound(struct pieces *pieces, size_t *free_granules);

#endif
