/* The thread cache: a magazine of free blocks for each small class, and lists of large ones. malloc
 * pops and free pushes, whichever thread made the block, with no lock, no atomic instruction and no
 * touch of the block. */
#ifndef OCT_CACHE_H
#define OCT_CACHE_H

#include "base/profile_hooks.h"
#include "large_cache.h"
#include "magazine.h"
#include "os/options.h"
#include "sampler.h"

/* What a cache may come to hold is covered by its grant from the budget:
 *
 *     charge = large.limit + the sum of its magazines' charges <= granted */
struct cache {
    /* By kind. One that is not in use is all zeros, which refuses every push and pop: the fast
     * paths need no other test. */
    struct magazine magazines[KIND_LIMIT];
    uint8_t renewals_skipped;
    uint8_t arena;
    unsigned growths_seen; /* its arena's, when `large` was last emptied for that reason */
    size_t realloc_slack;  /* see cache_realloc_slack */
    struct sampler sampler;
    struct large_cache large;
    size_t charge, granted;
    struct bias bias;
    struct link link; /* among all caches */
    struct thread_id owner;
    struct cache *next_orphan;
#if OCT_CHECKING
    struct thread_quarantine quarantine;
#endif
};

extern INTERNAL struct cache oct_no_cache;

/* realloc leaves a large block alone if its capacity is less than this above the new size. The heap
 * profiler must hear of that too. */
static inline size_t cache_realloc_slack(void)
{
    return is_profiling() ? 0 : SEGMENT_SIZE;
}

/* Returns false if the magazine is empty. */
ALWAYS_INLINE bool cache_pop(size_t size_class, void **block)
{
    return magazine_pop(&oct_thread.cache->magazines[size_class], block);
}

/* These two take any address, and the kind that the map gives for it. See magazine.h. */
ALWAYS_INLINE bool cache_vouches_for(const void *address, size_t kind)
{
    return magazine_vouches_for(&oct_thread.cache->magazines[kind], address);
}

ALWAYS_INLINE bool cache_push(struct cache *cache, void *block, size_t kind)
{
    return magazine_push(&cache->magazines[kind], block);
}

/* ---- cache.c: the slow paths. Hold no lock for these. ---- */

/* What to do when cache_pop fails. NULL if there is no memory. */
void *oct_cache_refill(unsigned size_class);

/* What to do when cache_push fails for a well-formed block. Returns false if it is free already. */
bool oct_cache_free(void *block, unsigned size_class);

/* A large block of `capacity` bytes, as oct_large_take finds it; or NULL. */
void *oct_cache_take_large(struct want *want, size_t capacity);
void oct_cache_free_large(struct span *large);

/* Lets a large block grow to `size` bytes within its room and its last huge page, or returns false
 * (grow-buffers). */
bool oct_cache_grow_large(struct span *large, size_t size);

/* Free blocks straight to their arenas. */
void oct_cache_bypass(unsigned size_class, void *const *blocks, size_t count);
void oct_cache_bypass_large(struct span *large);

/* Returns all that this thread's cache holds to the arenas, and its grant to the budget. */
void oct_cache_empty(void);

/* Ends a slow path: ticks, and reports a block that was found to have been freed twice. */
void oct_cache_finish(void);

/* ---- threads.c: each thread's cache, from its first calls to its end ---- */

/* Call at start-up. Until then no thread gets a cache. */
void oct_cache_prepare(void);

/* Counts a slow call, and gives the thread a cache and an arena after a few. Returns the cache, or
 * NULL. Hold no lock. */
struct cache *oct_cache_warm_up(void);

/* Counts a change in the default zone's live large blocks. Either number may wrap round. */
void oct_cache_count_large(size_t blocks, size_t bytes);

/* Their totals. The caller has frozen the heap. */
struct large_count oct_cache_large_total(void);

/* Visits every thread's cache. The caller has frozen the heap, which does not stop their owners. */
typedef void cache_visitor(struct cache *cache, void *context);
void oct_cache_each(cache_visitor *visit, void *context);

/* The lock of the list of caches. While it is held, no arena is opened. */
struct lock *oct_cache_list_lock(void);

/* In the child of a fork: the other threads' caches may be half updated, and are abandoned. */
void oct_cache_forget_others(void);

#endif
