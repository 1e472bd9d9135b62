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
 *     slab_bytes = the sum of slabs * slab_size over the bins
 *     slab_used_bytes = the sum of used * size over them
 *     slab_purged_bytes = what their slabs have `purged` <= slab_bytes - slab_used_bytes
 *     large_bytes = the sizes of the spans that hold one large block
 *     depot_bytes = the sizes of the blocks in the depots
 *     large_depot_bytes = the rooms of those in large_depot */
struct arena {
    struct pool pool;
    size_t slab_bytes, slab_used_bytes, slab_purged_bytes, reserve_bytes;
    size_t large_bytes, depot_bytes, large_depot_bytes;
    size_t unswept_bytes; /* what its slabs have taken back since the last sweep */
    struct usage reported;
    size_t drain_at;     /* the resident size at which its depots are next put to use */
    unsigned colours;    /* counts the colours that it has given out */
    bool has_only_freed; /* it has taken no span since the last sweep */

    /* These are read without the lock. */
    atomic_bool uses_depots, must_drain, may_sweep;
    atomic_uint growths;                /* how often it has reached `drain_at` */
    atomic_uint threads;                /* those with a cache that take memory from it */
    _Atomic(struct span *) large_depot; /* its blocks that other arenas' threads have freed */
    atomic_size_t idle;                 /* as reported */

    struct depot depots[FIRST_MEDIUM_CLASS];
    struct reserve reserves[FIRST_MEDIUM_CLASS];
    struct bin bins[CLASS_LIMIT + FIRST_MEDIUM_CLASS]; /* by class; then those of sample_bin */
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

/* A small class's slabs of KIND_SAMPLES. */
static inline struct bin *sample_bin(struct arena *arena, unsigned size_class)
{
    return &arena->bins[CLASS_LIMIT + size_class];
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

/* A slab of any class, ready to have a block taken; or NULL if there is no memory. */
struct span *oct_arena_open_slab(struct arena *arena, unsigned size_class);
struct span *oct_arena_open_sample_slab(struct arena *arena, unsigned size_class);
void oct_arena_close_slab(struct arena *arena, struct span *slab);

/* Readies a slab that may have been swept. Returns false if the limit has no room for its pages. */
bool oct_arena_restore_slab(struct arena *arena, struct span *slab);

/* These account for blocks that a slab has taken back. The second closes it if it is now empty. */
ALWAYS_INLINE void arena_count_back(struct arena *arena, size_t bytes)
{
    arena->slab_used_bytes -= bytes;
    arena->unswept_bytes += bytes;
}

ALWAYS_INLINE void arena_took_back(struct arena *arena, struct span *slab, size_t bytes)
{
    arena_count_back(arena, bytes);
    if (UNLIKELY(slab->used == 0))
        oct_arena_close_slab(arena, slab);
}

/* Purges the free pages of the slabs that have live blocks. */
void oct_arena_sweep(struct arena *arena, bool thoroughly);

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
