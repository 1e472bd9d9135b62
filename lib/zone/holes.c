/* The tree of holes. Granules past the extent's end count as used. */
#include "holes.h"

#define LEAF_GRANULES 512

size_t oct_holes_leaves(size_t extent_size)
{
    size_t leaves = 1;

    while (leaves * LEAF_GRANULES < extent_size / GRANULE)
        leaves *= 2;
    return leaves;
}

static struct holes measure(const struct packed *packed, size_t leaf)
{
    size_t first = leaf * LEAF_GRANULES, to = min_size(first + LEAF_GRANULES, packed->granules);
    struct holes holes = {0, 0, 0};

    for (size_t from = first, end; (from = oct_packed_next_free(packed, from, to)) < to;
         from = end) {
        end = oct_packed_next_used(packed, from, to);

        uint32_t length = (uint32_t)(end - from);
        if (from == first)
            holes.leading = length;
        if (end == first + LEAF_GRANULES)
            holes.trailing = length;
        if (length > holes.longest)
            holes.longest = length;
    }
    return holes;
}

static struct holes join(struct holes low, struct holes high, size_t half)
{
    return (struct holes){
        .leading = low.leading + (low.leading == half ? high.leading : 0),
        .trailing = high.trailing + (high.trailing == half ? low.trailing : 0),
        .longest = (uint32_t)max_size(max_size(low.longest, high.longest),
                                      (size_t)low.trailing + high.leading),
    };
}

void oct_holes_update(const struct hole_index *index, const struct packed *packed, size_t from,
                      size_t to)
{
    struct holes *nodes = index->nodes;
    size_t first = index->leaves + from / LEAF_GRANULES;
    size_t last = index->leaves + (to - 1) / LEAF_GRANULES;

    for (size_t node = first; node <= last; node++)
        nodes[node] = measure(packed, node - index->leaves);
    for (size_t half = LEAF_GRANULES; first > 1; half *= 2) {
        first /= 2;
        last /= 2;
        for (size_t node = first; node <= last; node++)
            nodes[node] = join(nodes[2 * node], nodes[2 * node + 1], half);
    }
}

size_t oct_holes_find(const struct hole_index *index, const struct packed *packed, size_t length,
                      bool highest)
{
    size_t node = 1, from = 0;

    if (length > holes_longest(index))
        return NOWHERE;
    for (size_t half = index->leaves * LEAF_GRANULES / 2; node < index->leaves; half /= 2) {
        const struct holes *low = &index->nodes[2 * node], *high = low + 1;
        bool in_preferred_half = (highest ? high : low)->longest >= length;
        bool go_high = in_preferred_half == highest;

        if (!in_preferred_half && (size_t)low->trailing + high->leading >= length)
            return highest ? from + half + high->leading - length : from + half - low->trailing;
        node = 2 * node + go_high;
        from += go_high ? half : 0;
    }
    return oct_packed_find(packed, from, min_size(from + LEAF_GRANULES, packed->granules), length,
                           highest);
}
