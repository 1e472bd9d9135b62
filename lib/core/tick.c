/* Keeping idle memory within the budget. */
#include "tick.h"

#include "page/purge.h"
#include "small.h"

#define WORTH_PURGING (64 * KIB)

static void drain_depots(struct arena *arena)
{
    arena_lock(arena);
    store_relaxed(arena->must_drain, false);
    oct_arena_drain_large_depot(arena);
    oct_arena_unlock(arena);
    for (unsigned size_class = MIN_SHIFT; size_class < FIRST_MEDIUM_CLASS; size_class++)
        oct_small_drain(arena, size_class);
}

void oct_tick_empty(struct arena *arena)
{
    drain_depots(arena);
    arena_lock(arena);
    oct_arena_drop_reserves(arena);
    oct_purge(&arena->pool, RUN_ZEROED, 0);
    oct_arena_unlock(arena);
}

/* Returns how many of the bytes it could not purge. */
static size_t purge(struct arena *arena, size_t bytes)
{
    struct pool *pool = &arena->pool;

    arena_lock(arena);
    size_t before = pool_bytes(pool, RUN_DIRTY);
    if (pool_idle(pool) > 0)
        oct_purge(pool, RUN_DIRTY, excess(before, bytes));
    bytes = excess(bytes, before - pool_bytes(pool, RUN_DIRTY));
    oct_arena_unlock(arena);
    return bytes;
}

static void sweep(struct arena *arena)
{
    arena_lock(arena);
    oct_arena_sweep(arena, false);
    oct_arena_unlock(arena);
}

/* This thread's own comes last: it is the one arena that is known to be in use. */
static struct arena *idlest_arena(void)
{
    struct arena *idlest = this_arena();
    size_t most = WORTH_PURGING;

    FOR_EACH_ARENA (arena) {
        size_t idle = load_relaxed(arena->idle);

        if (idle > most && arena != this_arena()) {
            most = idle;
            idlest = arena;
        }
    }
    return idlest;
}

void oct_tick(void)
{
    bool tight = oct_budget_is_tight();
    size_t bytes;

    FOR_EACH_ARENA (arena)
        if (load_relaxed(arena->must_drain) || (tight && load_relaxed(arena->uses_depots)))
            drain_depots(arena);
    if (tight)
        FOR_EACH_ARENA (arena)
            if (load_relaxed(arena->may_sweep) && oct_budget_is_tight())
                sweep(arena);
    for (unsigned turns = load_relaxed(oct_arena_count);
         turns > 0 && (bytes = oct_budget_overdraft()) > 0; turns--) {
        struct arena *arena = idlest_arena();

        if ((bytes = purge(arena, bytes)) > 0) {
            oct_tick_empty(arena);
            purge(arena, bytes);
        }
    }
    oct_thread.tick_is_due = false;
}
