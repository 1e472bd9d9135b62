/* An index of a big packed heap's holes: a tree that finds the lowest or the highest hole of a
 * given length in logarithmic time. */
#ifndef OCT_HOLES_H
#define OCT_HOLES_H

#include "packed.h"

/* The free granules at the two ends of a stretch, and its longest hole. */
struct holes {
    uint32_t leading, trailing, longest;
};

/* Node 1 covers the whole extent, and node i has the halves 2i and 2i + 1. */
struct hole_index {
    struct holes *nodes;
    size_t leaves; /* a power of two */
};

size_t oct_holes_leaves(size_t extent_size);

/* Call after the granules in a range have changed; at first, for the whole extent, with all nodes
 * zero. */
void oct_holes_update(const struct hole_index *index, const struct packed *packed, size_t from,
                      size_t to);

/* As oct_packed_find does, over the whole extent. */
size_t oct_holes_find(const struct hole_index *index, const struct packed *packed, size_t length,
                      bool highest);

static inline size_t holes_longest(const struct hole_index *index)
{
    return index->nodes[1].longest;
}

#endif
