/* The engine's thread-local storage: a few words, since libraries opened with dlopen share a small
 * stock of it. */
#ifndef OCT_THREAD_H
#define OCT_THREAD_H

#include "base.h"

#define MAX_ARENAS (OCT_HAS_PAGING ? 64 : OCT_HAS_THREADS ? 8 : 1)

/* A thread that hardly allocates never pays for a cache. */
#define WARM_UP_CALLS 8

struct thread {
    struct cache *cache;   /* never NULL: a thread without one has oct_no_cache */
    struct cache *front;   /* that, to allocate from inline; oct_no_cache if the heap is profiled */
    struct bias *bias;     /* in that cache, or NULL */
    uint8_t fork_handlers; /* how many of oct_at_fork its last fork prepared */
    uint8_t arena;         /* where it takes memory from */
    uint8_t slow_calls;    /* made without a cache; see oct_cache_warm_up */
    bool tick_is_due : 1;  /* see core/tick.h */
    bool holds_all_locks : 1; /* it has frozen the heap, and may still allocate */
#if OCT_CHECKING
    uint8_t print_depth; /* see check/print.h */
#endif
};

extern INTERNAL OCT_THREAD_LOCAL struct thread oct_threads;
#define oct_thread OCT_OWN(oct_threads)

#endif
