/* Carrying the heap through fork. Other libraries' handlers may wait for threads that are
 * allocating, so ours must lock last and unlock first. They do if they are registered first: the
 * library is linked to start before all others. */
#include "base/profile_hooks.h"
#include "core/cache.h"
#include "heap.h"
#include "os/os.h"

static _Atomic(struct oct_fork_handlers *) newest;

void oct_at_fork(struct oct_fork_handlers *handlers)
{
    handlers->next = atomic_load(&newest);
    while (!atomic_compare_exchange_weak(&newest, &handlers->next, handlers))
        continue;
}

static size_t count_from(const struct oct_fork_handlers *handlers)
{
    return handlers ? 1 + count_from(handlers->next) : 0;
}

/* Those that came in the middle of this fork were not prepared. */
static void finish_oldest_first(const struct oct_fork_handlers *handlers, bool in_child)
{
    if (!handlers)
        return;
    finish_oldest_first(handlers->next, in_child);

    void (*finish)(void) = in_child ? handlers->child : handlers->parent;
    if (finish && min_size(count_from(handlers), UINT8_MAX) <= oct_thread.fork_handlers)
        finish();
}

static void before_fork(void)
{
    const struct oct_fork_handlers *handlers = atomic_load(&newest);
    bool threaded = !SINGLE_THREADED;

    if (threaded)
        oct_os_lock_streams();
    oct_thread.fork_handlers = (uint8_t)min_size(count_from(handlers), UINT8_MAX);
    for (; handlers; handlers = handlers->next)
        if (handlers->prepare)
            handlers->prepare();
    if (threaded)
        oct_heap_freeze();
    oct_profile_before_fork();
}

static bool thaw(void)
{
    bool frozen = oct_thread.holds_all_locks;

    oct_heap_thaw(frozen);
    return frozen;
}

static void after_fork_in_parent(void)
{
    oct_profile_after_fork(false);
    if (thaw())
        oct_os_unlock_streams(false);
    finish_oldest_first(atomic_load(&newest), false);
}

static void after_fork_in_child(void)
{
    oct_profile_after_fork(true);
    oct_os_forget_locking();
    oct_cache_forget_others();
    if (oct_thread.holds_all_locks)
        oct_heap_each_lock(oct_lock_forget_waiters, NULL);
    if (thaw())
        oct_os_unlock_streams(true);
    finish_oldest_first(atomic_load(&newest), true);
}

void oct_heap_prepare_for_fork(void)
{
    oct_os_at_fork(before_fork, after_fork_in_parent, after_fork_in_child);
}
