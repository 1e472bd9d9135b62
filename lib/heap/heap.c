/* Operations on all arenas and zones at once. */
#include "heap.h"

#include "base/check_hooks.h"
#include "core/cache.h"
#include "core/meta.h"
#include "core/tick.h"
#include "os/options.h"
#include "os/os.h"
#include "page/purge.h"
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
    oct_purge_thoroughly(pool, *(const size_t *)context);
}

bool oct_heap_trim(size_t keep)
{
    size_t before = oct_resident_bytes();

    if (OCT_CHECKING)
        oct_checked_drain_thread();
    oct_cache_empty();
    FOR_EACH_ARENA (arena)
        oct_tick_empty(arena);

    bool frozen = oct_heap_freeze();
    before = max_size(before, oct_resident_bytes());
    oct_zones_trim();
    oct_heap_each_pool(trim_pool, &keep);
    FOR_EACH_ARENA (arena) {
        arena_lock(arena);
        oct_arena_sweep(arena, true);
        oct_arena_unlock(arena);
    }

    bool released = oct_resident_bytes() < before;
    oct_heap_thaw(frozen);
    oct_cache_finish();
    return released;
}

void oct_heap_before_growth(size_t size)
{
    static atomic_size_t asked;

    if (atomic_fetch_add(&asked, size) + size > max_size(oct_resident_bytes() / 8, MIB)) {
        store_relaxed(asked, 0);
        oct_heap_trim(0);
    }
}

static void add_mapped(struct pool *pool, void *mapped)
{
    *(size_t *)mapped += pool->mapped;
}

/* A trim gives back no more than is mapped. So it cannot help if even the rest is refused. */
bool oct_heap_is_hopeless(size_t size)
{
    size_t limit = load_relaxed(oct_options.limit), mapped = 0;

    if ((limit > 0 && size > limit) || !is_mappable((const void *)size))
        return true;

    bool frozen = oct_heap_freeze();
    oct_heap_each_pool(add_mapped, &mapped);
    oct_heap_thaw(frozen);

    size_t rest = round_down(excess(size, mapped + mapped / 8), oct_os_page_size());
    void *start = rest > 0 ? oct_os_map_as_purged(rest, 0) : NULL;
    if (start)
        oct_os_unmap(start, rest);
    return rest > 0 && !start;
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
