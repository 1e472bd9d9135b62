/* Carrying the heap through fork. */
#include "core/cache.h"
#include "heap.h"
#include "os/options.h"
#include "os/os.h"

#include <pthread.h>

/* glibc's fork takes the lock of its list of streams after all handlers have run, and a thread may
 * hold that while it waits for one that is allocating. So the handler takes it first. musl hides
 * its lock; on m68k glibc's is misaligned, and a second fork would abort on waiting for it. */
#if defined __GLIBC__ && !defined __m68k__
void _IO_list_lock(void);
void _IO_list_unlock(void);
void _IO_list_resetlock(void);
#else
#define _IO_list_lock()      ((void)0)
#define _IO_list_unlock()    ((void)0)
#define _IO_list_resetlock() ((void)0)
#endif

static void before_fork(void)
{
    if (SINGLE_THREADED)
        return;
    _IO_list_lock();
    oct_heap_freeze();
}

static bool end_fork(void)
{
    bool frozen = oct_thread.holds_all_locks;

    oct_heap_thaw(frozen);
    return frozen;
}

static void after_fork_in_parent(void)
{
    if (end_fork())
        _IO_list_unlock();
}

static void after_fork_in_child(void)
{
    oct_cache_forget_others();
    if (oct_thread.holds_all_locks)
        oct_heap_each_lock(oct_lock_forget_waiters, NULL);
    if (end_fork())
        _IO_list_resetlock();
}

void oct_heap_prepare_for_fork(void)
{
    oct_options_load();
    oct_os_prepare_barrier();
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}
