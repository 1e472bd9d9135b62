/* Arenas hold the default zone's blocks. Each thread takes memory from one, so threads seldom share
 * a lock; a block goes back to the arena that it came from. */
#ifndef OCT_ARENA_H
#define OCT_ARENA_H

#include "base/thread.h"
#include "page/budget.h"
#include "reserve.h"
#include "slab.h"

/* Free small blocks on their way between magazines. Their slabs, which may be any arena's, still
 * count them as used. */
struct depot {
    void **blocks; /* NULL until it is needed */
    atomic_size_t count;
};

/* The pool's lock covers the whole arena.
 *
 *     slab_bytes = the sum of slabs * slab_size over the small classes' bins
 *     slab_used_bytes = the sum of used * size over those
 *     large_bytes = the sizes of its spans of KIND_LARGE
 *     medium_purged_bytes <= medium_free_bytes = the sizes of the free blocks in those
 *     depot_bytes = the sizes of the blocks in the depots
 *     large_depot_bytes = the rooms of those in large_depot */
struct arena {
    struct pool pool;
    size_t slab_bytes, slab_used_bytes, depot_bytes, reserve_bytes;
    size_t large_bytes, large_depot_bytes, medium_free_bytes, medium_purged_bytes;
    size_t fine_given_bytes; /* what slabs of several segments have got back since their purge */
    struct usage reported;
    size_t drain_at;  /* the resident size at which its depots are next put to use */
    unsigned colours; /* counts the colours that it has given out */

    /* These are read without the lock. */
    _Atomic(struct span *) large_depot; /* its blocks that other arenas' threads have freed */
    atomic_size_t idle;                 /* as reported */
    atomic_bool uses_depots, must_drain, fine_pass_is_due;
    atomic_uint growths; /* how often it has reached `drain_at` */
    atomic_uint threads; /* those with a cache that take memory from it */

    struct bin bins[CLASS_LIMIT];
    struct link *purged_slabs[CLASS_LIMIT - FIRST_MEDIUM_CLASS];
    struct depot depots[FIRST_MEDIUM_CLASS];
    struct reserve reserves[FIRST_MEDIUM_CLASS];
};

extern INTERNAL struct arena oct_arenas[MAX_ARENAS];
/* Arenas from this one up have never been used. */
extern INTERNAL atomic_uint oct_arena_count;

#define FOR_EACH_ARENA(arena)                                                                      \
    for (struct arena * (arena) = oct_arenas;                                                      \
         (arena) < oct_arenas + atomic_load(&oct_arena_count); (arena)++)

static inline struct arena *this_arena(void)
{
    return &oct_arenas[oct_thread.arena];
}

static inline struct arena *arena_of(const struct span *span)
{
    return CONTAINER_OF(span->pool, struct arena, pool);
}

static inline void arena_lock(struct arena *arena)
{
    lock_acquire(&arena->pool.lock);
}

/* Tells the budget what has changed, which may make a tick due: see tick.h. */
void oct_arena_unlock(struct arena *arena);

/* As oct_pool_take and oct_pool_give, on this thread's arena and the span's. They lock, and tick.
 */
struct span *oct_span_take(struct want *want);
void oct_span_give(struct span *span);

/* ---- The caller holds the arena's lock ---- */

/* As oct_pool_take, but it merges the large depot's blocks rather than take more memory. */
struct span *oct_arena_take(struct arena *arena, struct want *want);

/* A slab of a small class with a free block, or NULL if there is no memory. */
struct span *oct_arena_open_slab(struct arena *arena, unsigned size_class);
void oct_arena_close_slab(struct arena *arena, struct span *slab);

/* The next of `count` colours, in an order that keeps those close in time far apart. */
static inline uint8_t arena_colour(struct arena *arena, size_t count)
{
    uint16_t fraction = (uint16_t)(++arena->colours * 40503U); /* by the golden ratio */

    return (uint8_t)(fraction * count >> 16);
}

/* Returns a large block to its slab or to the pool. */
void oct_arena_give_large(struct arena *arena, struct span *large);
void oct_arena_drain_large_depot(struct arena *arena);

void oct_arena_drop_reserves(struct arena *arena);

#endif
