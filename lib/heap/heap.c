/* Operations on all arenas and zones at once. */
#include "heap.h"

#include "base/check_hooks.h"
#include "core/cache.h"
#include "core/meta.h"
#include "os/options.h"
#include "os/os.h"
#include "page/range.h"
#include "zone/interface.h"

void oct_heap_each_lock(lock_action *action, void *context)
{
    action(oct_cache_list_lock(), context);
    oct_zones_each_lock(action, context);
    for (unsigned arena = 0; arena < load_relaxed(oct_arena_count); arena++)
        action(&oct_arenas[arena].pool.lock, context);
    for (unsigned arena = 0; arena < load_relaxed(oct_arena_count); arena++)
        action(&oct_meta_pool(arena)->lock, context);
    action(&oct_range_pool(false)->lock, context);
    action(&oct_range_pool(true)->lock, context);
    oct_map_each_lock(action, context);
}

static void take(struct lock *lock, void *context)
{
    (void)context;
    lock_acquire(lock);
}

/* The list's lock opens first and may let a new arena in, whose locks are not ours; so it is left
 * to the last. Not lock_release, for the child of a fork may count as having one thread. */
static void open_unless_list(struct lock *lock, void *context)
{
    if (lock != context)
        lock_open(lock);
}

bool oct_heap_freeze(void)
{
    if (SINGLE_THREADED || oct_thread.holds_all_locks)
        return false;
    oct_heap_each_lock(take, NULL);
    oct_thread.holds_all_locks = true;
    return true;
}

void oct_heap_thaw(bool frozen)
{
    if (!frozen)
        return;
    oct_thread.holds_all_locks = false;
    oct_heap_each_lock(open_unless_list, oct_cache_list_lock());
    open_unless_list(oct_cache_list_lock(), NULL);
}

void oct_heap_each_pool(pool_visitor *visit, void *context)
{
    visit(oct_range_pool(false), context);
    visit(oct_range_pool(true), context);
    for (unsigned arena = 0; arena < load_relaxed(oct_arena_count); arena++) {
        visit(&oct_arenas[arena].pool, context);
        visit(oct_meta_pool(arena), context);
    }
}

static void trim_pool(struct pool *pool, void *context)
{
    oct_resident_trim(pool, *(const size_t *)context);
}

bool oct_heap_trim(size_t keep)
{
    size_t before = oct_resident_bytes();

    if (OCT_CHECKING)
        oct_checked_drain_thread();
    oct_cache_empty();
    for (unsigned arena = 0; arena < atomic_load(&oct_arena_count); arena++) {
        oct_arena_drain(&oct_arenas[arena]);
        oct_arena_drop_strips(&oct_arenas[arena]);
    }

    bool frozen = oct_heap_freeze();
    before = max_size(before, oct_resident_bytes());
    oct_zones_trim();
    oct_heap_each_pool(trim_pool, &keep);
    bool released = oct_resident_bytes() < before;
    oct_heap_thaw(frozen);
    return released;
}

/* Most foreign addresses have no table, and are told without the freeze. */
bool oct_heap_is_free(const void *address)
{
    if (!has_table(address))
        return false;

    bool frozen = oct_heap_freeze();
    bool is_free = oct_map_is_free(address);
    oct_heap_thaw(frozen);
    return is_free;
}
