/* Slabs for the heap profiler's small samples. They are like any other of their class, but for
 * their kind, which no magazine serves: so free finds a sample by its slow path. */
#ifndef OCT_SAMPLE_SLAB_H
#define OCT_SAMPLE_SLAB_H

#include "arena.h"

/* NULL if there is no memory. Hold no lock. */
void *oct_sample_slab_take(unsigned size_class);

/* Frees a live block. The caller holds the slab's owner lock, and no other; this releases it. */
void oct_sample_slab_give(struct span *slab, const void *block);

#endif
