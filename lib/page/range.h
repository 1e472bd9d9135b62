/* Ranges of addresses for contiguous zones. They come from pools of their own, so that small ones
 * share mappings, and cost nothing until they are touched. These calls lock for themselves. */
#ifndef OCT_RANGE_H
#define OCT_RANGE_H

#include "pool.h"

/* A held span of zeros, of at least `size` bytes and whole pages, or NULL. With `low` it lies below
 * 2 GiB. It does not count as resident: the caller counts what it touches. */
struct span *oct_range_take(size_t size, bool low);

/* The holder of a span commits each part before it uses it, which is quick if the map says that it
 * has done so. The last call takes whole segments. */
bool oct_range_commit_slow(const void *start, size_t size);
static inline bool range_commit(const void *start, size_t size)
{
    return !OCT_NEEDS_COMMIT || oct_range_commit_slow(start, size);
}
bool oct_range_decommit(char *start, size_t size);

/* Gives back the pages that lie wholly within a part of a span. */
void oct_range_decommit_within(const void *start, size_t size);

/* Purges the span and takes it back. */
void oct_range_give(struct span *span);

struct pool *oct_range_pool(bool low);

#endif
