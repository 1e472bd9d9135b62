/* An arena's slabs and spans, and its accounts. */
#include "arena.h"

#include "base/check_hooks.h"
#include "base/profile_hooks.h"
#include "medium.h"
#include "page/purge.h"

/* A larger block has pages that the program need never touch. */
#define LARGEST_DENSE (4 * KIB)

#define SWEEP_PARTS 32 /* a sweep waits for this share of the slack to be new */

struct arena oct_arenas[MAX_ARENAS];
atomic_uint oct_arena_count = 1;

static size_t slab_slack(const struct arena *arena)
{
    ASSERT(arena->slab_used_bytes + arena->slab_purged_bytes <= arena->slab_bytes);
    return arena->slab_bytes - arena->slab_used_bytes - arena->slab_purged_bytes;
}

/* Purged memory that lies between live blocks keeps its descriptors resident. */
static struct usage usage_of(const struct arena *arena)
{
    const struct pool *pool = &arena->pool;
    size_t waiting = arena->depot_bytes + arena->large_depot_bytes;
    size_t purged = pool_bytes(pool, RUN_CLEAN) + arena->slab_purged_bytes;

    ASSERT(arena->slab_bytes + arena->large_bytes + arena->reserve_bytes <= pool_used(pool));
    return (struct usage){.live = excess(arena->slab_used_bytes + arena->large_bytes, waiting),
                          .slack = slab_slack(arena) + pool_bytes(pool, RUN_ZEROED) + pool->stuck +
                                   purged / SEGMENT_SIZE * sizeof(struct span),
                          .idle = pool_idle(pool) + waiting + arena->reserve_bytes};
}

/* Each time that an arena has grown by an eighth, what lies unused in its depots and its threads'
 * large caches is put to use for other sizes (the peak of documents-l). */
static bool has_grown(struct arena *arena)
{
    size_t size = pool_resident(&arena->pool) - pool_bytes(&arena->pool, RUN_ZEROED);
    bool grown = size > arena->drain_at;

    if (grown || size < arena->drain_at / 2)
        arena->drain_at = size + max_size(size / 8, 256 * KIB);
    if (grown)
        store_relaxed(arena->growths, load_relaxed(arena->growths) + 1);
    return grown;
}

void oct_arena_unlock(struct arena *arena)
{
    if (load_relaxed(arena->uses_depots) != (arena->depot_bytes > 0))
        store_relaxed(arena->uses_depots, arena->depot_bytes > 0);
    if (oct_budget_report(&arena->reported, usage_of(arena), load_relaxed(oct_arena_count))) {
        store_relaxed(arena->idle, arena->reported.idle);
        if (has_grown(arena) && arena->depot_bytes + arena->large_depot_bytes > 0)
            store_relaxed(arena->must_drain, true);
        if (arena->unswept_bytes > slab_slack(arena) / SWEEP_PARTS)
            store_relaxed(arena->may_sweep, true);
        oct_thread.tick_is_due = true;
    }
    lock_release(&arena->pool.lock);
}

struct span *oct_arena_take(struct arena *arena, struct want *want)
{
    arena->has_only_freed = false;
    if (UNLIKELY(load_relaxed(arena->large_depot)) && want->size <= pool_resident(&arena->pool)) {
        bool only_dirty = want->only_dirty;

        want->only_dirty = true;
        struct span *span = oct_pool_take(&arena->pool, want);
        want->only_dirty = only_dirty;
        if (span)
            return span;
        oct_arena_drain_large_depot(arena);
    }
    return oct_pool_take(&arena->pool, want);
}

/* A slab lies at a multiple of its size, and so its blocks at multiples of theirs. */
static struct span *span_for_slab(struct arena *arena, unsigned size_class)
{
    struct reserve *reserve = &arena->reserves[size_class];
    size_t size = slab_size(size_class);

    if (!reserve->span) {
        struct want want = reserve_want(arena->bins[size_class].slabs * size, size);

        want.alignment = size;
        want.dense = oct_classes[size_class].size <= LARGEST_DENSE;
        if (!(reserve->span = oct_arena_take(arena, &want)))
            return NULL;
        arena->reserve_bytes += want.size;
    }
    arena->reserve_bytes -= size;
    return reserve_cut(reserve, size);
}

static struct bin *bin_of(struct arena *arena, const struct span *slab)
{
    return is_profiling() && kind_at(slab->start) == KIND_SAMPLES
               ? sample_bin(arena, slab->size_class)
               : &arena->bins[slab->size_class];
}

static struct span *new_small_slab(struct arena *arena, struct bin *bin, unsigned size_class,
                                   unsigned kind)
{
    struct span *slab = span_for_slab(arena, size_class);

    if (!slab)
        return NULL;
    oct_slab_open(bin, slab, size_class);
    arena->slab_bytes += slab->size;
    if (OCT_CHECKING && !oct_checked_segment_opens(slab)) {
        oct_arena_close_slab(arena, slab);
        return NULL;
    }
    oct_slab_publish(slab, kind, &arena->pool.lock);
    return slab;
}

/* All the slab's pages count as resident again, which errs on the safe side. */
static void unpurge(struct arena *arena, struct span *slab)
{
    size_t bytes = slab->purged * PURGED_UNIT;

    if (LIKELY(bytes == 0))
        return;
    oct_os_populate_if_locked(slab->start, slab->size);
    oct_resident_add(bytes);
    arena->slab_purged_bytes -= bytes;
    slab->purged = 0;
}

bool oct_arena_restore_slab(struct arena *arena, struct span *slab)
{
    if (UNLIKELY(slab->purged) && !oct_resident_allows(slab->purged * PURGED_UNIT))
        return false;
    unpurge(arena, slab);
    if (UNLIKELY(slab->swept))
        slab_reopen(bin_of(arena, slab), slab);
    return true;
}

ALWAYS_INLINE struct span *open_slab(struct arena *arena, struct bin *bin, unsigned size_class,
                                     unsigned kind)
{
    struct link *link = bin->open ? bin->open : bin->swept;

    if (link)
        return oct_arena_restore_slab(arena, span_of_link(link)) ? span_of_link(link) : NULL;
    return is_small_class(size_class) ? new_small_slab(arena, bin, size_class, kind)
                                      : oct_medium_new_slab(arena, size_class);
}

struct span *oct_arena_open_slab(struct arena *arena, unsigned size_class)
{
    return open_slab(arena, &arena->bins[size_class], size_class, size_class);
}

struct span *oct_arena_open_sample_slab(struct arena *arena, unsigned size_class)
{
    return open_slab(arena, sample_bin(arena, size_class), size_class, KIND_SAMPLES);
}

void oct_arena_close_slab(struct arena *arena, struct span *slab)
{
    ASSERT(slab->used == 0);
    unpurge(arena, slab);
    slab_close(bin_of(arena, slab), slab);
    arena->slab_bytes -= slab->size;
    oct_pool_give(slab);
}

/* While a heap is taken apart, such slabs stay pinned until shortly before they go whole. Purging
 * their first free page would cost batch-random-l a third of its speed. */
static bool is_crowded(unsigned size_class)
{
    return is_binary_class(size_class) && class_size(size_class) < KIB;
}

/* The checking build's free blocks hold their neighbours' red zones. */
void oct_arena_sweep(struct arena *arena, bool thoroughly)
{
    bool is_shrinking = !thoroughly && arena->has_only_freed;

    arena->unswept_bytes = 0;
    arena->has_only_freed = true;
    store_relaxed(arena->may_sweep, false);
    for (unsigned i = MIN_SHIFT; !OCT_CHECKING && i < LENGTH_OF(arena->bins); i++) {
        struct bin *bin = &arena->bins[i];

        while (bin->open && !(is_shrinking && is_crowded(i % CLASS_LIMIT))) {
            size_t bytes = oct_slab_sweep(bin, span_of_link(bin->open));

            arena->slab_purged_bytes += bytes;
            oct_resident_subtract(bytes);
        }
    }
}

void oct_arena_give_large(struct arena *arena, struct span *large)
{
    ASSERT(arena_of(large) == arena && load_relaxed(large->capacity) == 0);
    if (span_at(large->start)->size_class != 0) {
        oct_medium_give(arena, large);
        return;
    }
    arena->large_bytes -= large->size;
    oct_pool_give(large);
}

void oct_arena_drain_large_depot(struct arena *arena)
{
    for (struct span *large; (large = load_relaxed(arena->large_depot));) {
        store_relaxed(arena->large_depot, large->next);
        arena->large_depot_bytes -= large->room;
        oct_arena_give_large(arena, large);
    }
}

void oct_arena_drop_reserves(struct arena *arena)
{
    for (size_t i = 0; i < LENGTH_OF(arena->reserves) && arena->reserve_bytes > 0; i++) {
        struct reserve *reserve = &arena->reserves[i];

        arena->reserve_bytes -= reserve_size(reserve);
        if (reserve->span)
            oct_pool_give(reserve->span);
        reserve->span = NULL;
    }
}
