/* Giving a pool's free runs back to the system. The caller holds the pool's lock. */
#ifndef OCT_PURGE_H
#define OCT_PURGE_H

#include "run.h"

/* The dirty bytes that a purge may be able to give back. After a failure they must grow by a
 * sixteenth before it is tried again. */
static inline size_t pool_idle(const struct pool *pool)
{
    return excess(pool_bytes(pool, RUN_DIRTY), pool->stuck + pool->stuck / 16);
}

/* Makes runs in that state clean, until no more than `keep` bytes of them are left. */
void oct_purge(struct pool *pool, enum run_state state, size_t keep);

/* Purges all but `keep` dirty bytes, with the pages of their descriptors, and unmaps the longer
 * clean runs. */
void oct_purge_thoroughly(struct pool *pool, size_t keep);

/* Makes a span of whole pages a clean run. It has not counted as resident. */
void oct_purge_span(struct span *span);

#endif
