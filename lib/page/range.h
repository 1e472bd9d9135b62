/* Ranges of addresses for contiguous zones. They come from pools of their own, so that small ones
 * share mappings, and cost nothing until they are touched. These calls lock for themselves. */
#ifndef OCT_RANGE_H
#define OCT_RANGE_H

#include "pool.h"

/* A held span of zeros, of at least `size` bytes and whole pages, or NULL. With `low` it lies below
 * 2 GiB. It does not count as resident: the caller counts what it touches. */
struct span *oct_range_take(size_t size, bool low);

/* Purges the span and takes it back. */
void oct_range_give(struct span *span);

struct pool *oct_range_pool(bool low);

#endif
