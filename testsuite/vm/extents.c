/* A treap: a search tree by address, and a heap by a hash of the address. */
#include "extents.h"

#include "dice.h"

#include <stdbool.h>
#include <stddef.h>

static bool outranks(const struct extent *one, const struct extent *other)
{
    return scramble(one->start) > scramble(other->start);
}

static struct extent **towards(struct extent *node, const struct extent *goal)
{
    return goal->start < node->start ? &node->below : &node->above;
}

struct extent *extents_add(struct extent **set, struct extent *extent)
{
    for (struct extent *node = *set; node; node = *towards(node, extent))
        if (node->start < extent->end && extent->start < node->end)
            return node;

    struct extent **link = set;
    while (*link && outranks(*link, extent))
        link = towards(*link, extent);

    /* The subtree that stood here splits into the new node's two. */
    struct extent **below = &extent->below, **above = &extent->above;
    for (struct extent *node = *link; node; node = *towards(node, extent)) {
        if (node->start < extent->start) {
            *below = node;
            below = &node->above;
        } else {
            *above = node;
            above = &node->below;
        }
    }
    *below = *above = NULL;
    *link = extent;
    return NULL;
}

void extents_remove(struct extent **set, struct extent *extent)
{
    struct extent **link = set;
    while (*link != extent)
        link = towards(*link, extent);

    struct extent *below = extent->below, *above = extent->above;
    while (below && above) {
        if (outranks(below, above)) {
            *link = below;
            link = &below->above;
            below = *link;
        } else {
            *link = above;
            link = &above->below;
            above = *link;
        }
    }
    *link = below ? below : above;
}
