/* An array that grows, in a mapping of its own, for use while the heap is frozen. */
#ifndef OCT_CHECK_SCRATCH_H
#define OCT_CHECK_SCRATCH_H

#include "base/base.h"

/* All zeros is an empty one. */
struct scratch {
    void *items;
    size_t count, mapped;
    bool failed; /* there was no memory for an item */
};

/* A new item at the end, or NULL. */
void *oct_scratch_add(struct scratch *scratch, size_t item_size);
void oct_scratch_end(struct scratch *scratch);

#endif
