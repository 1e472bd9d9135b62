/* A set of address ranges that do not overlap. */
#ifndef EXTENTS_H
#define EXTENTS_H

#include <stdint.h>

struct extent {
    struct extent *below, *above;
    uintptr_t start, end; /* start < end */
};

/* Adds `extent` and returns NULL, or returns a member that it would overlap. */
struct extent *extents_add(struct extent **set, struct extent *extent);
void extents_remove(struct extent **set, struct extent *extent);

#endif
