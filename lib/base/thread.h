/* All of Octavo's thread-local storage: a few words, since libraries opened with dlopen share a
 * small reserve of it. */
#ifndef OCT_THREAD_H
#define OCT_THREAD_H

#include "base.h"

#define MAX_ARENAS 64

/* A thread that hardly allocates never pays for a cache. Nor does one whose first call is a free
 * that libc makes after the destructors, which would leave the cache behind. */
#define WARM_UP_CALLS 8

struct thread {
    struct cache *cache;                /* never NULL: a thread without one has oct_no_cache */
    struct bias *bias;                  /* in that cache, or NULL */
    struct oct_fork_handlers *prepared; /* the newest whose `prepare` its last fork ran */
    uint8_t arena;                      /* where it takes memory from */
    uint8_t slow_calls;                 /* made without a cache; see oct_cache_warm_up */
    bool draining;                      /* it is emptying a depot */
    bool holds_all_locks; /* it is forking, and other libraries' handlers may allocate */
};

extern INTERNAL _Thread_local struct thread oct_thread;

#endif
