/* The heap as a whole: freezing it, trimming it, and carrying it through fork. */
#ifndef OCT_HEAP_H
#define OCT_HEAP_H

#include "page/run.h"

/* Takes every lock, so that nothing changes but the thread caches. This thread may still lock and
 * allocate. Pass the result to oct_heap_thaw. */
bool oct_heap_freeze(void);
void oct_heap_thaw(bool frozen);

/* These two need the heap frozen. */
void oct_heap_each_lock(lock_action *action, void *context);
typedef void pool_visitor(struct pool *pool, void *context);
void oct_heap_each_pool(pool_visitor *visit, void *context);

/* Gives back all free memory but `keep` bytes a pool and what other threads have cached. Returns
 * whether any went. */
bool oct_heap_trim(size_t keep);

/* Where memory only grows: call before a large block takes more of it. Trims now and then, since a
 * cached block keeps its whole mapping from merging with the others. */
void oct_heap_before_growth(size_t size);

/* Whether a request that has failed would fail after a trim too. Hold no lock. */
bool oct_heap_is_hopeless(size_t size);

/* Whether `address` lies in a free run. Slow: for telling a freed block from a foreign one. Hold no
 * lock. */
bool oct_heap_is_free(const void *address);

void oct_heap_prepare_for_fork(void);

#endif
