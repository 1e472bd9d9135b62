/* Statistics, from counts that the arenas, caches and zones keep: none takes a walk over the heap.
 */
#include "api.h"
#include "base/check_hooks.h"
#include "core/cache.h"
#include "heap/heap.h"
#include "os/os.h"

struct tally {
    struct oct_stats *stats;
    size_t cached[FIRST_MEDIUM_CLASS];
    struct oct_zone_stats default_zone;
};

static void add_plain(struct tally *tally, size_t blocks, size_t bytes, size_t held)
{
    tally->stats->live_blocks += blocks;
    tally->stats->live_bytes += bytes;
    tally->default_zone.live_blocks += blocks;
    tally->default_zone.live_bytes += bytes;
    tally->default_zone.held_bytes += held;
}

static void tally_cache(struct cache *cache, void *context)
{
    struct tally *tally = context;

    for (unsigned size_class = MIN_SHIFT; size_class < FIRST_MEDIUM_CLASS; size_class++)
        tally->cached[size_class] += magazine_spy_count(&cache->magazines[size_class]);
    if (OCT_CHECKING) {
        const struct quarantine *frames = oct_checked_spy(cache, tally->cached);

        add_plain(tally, -load_relaxed(frames->count), -load_relaxed(frames->bytes), 0);
    }
}

/* A fine class counts in the row of the next power of two. */
static void tally_class(struct tally *tally, unsigned size_class)
{
    const struct size_class *class = &oct_classes[size_class];
    size_t slabs = 0, used = 0, cached = tally->cached[size_class];

    FOR_EACH_ARENA (arena) {
        slabs += arena->bins[size_class].slabs + sample_bin(arena, size_class)->slabs;
        used += arena->bins[size_class].used + sample_bin(arena, size_class)->used;
        cached += load_relaxed(arena->depots[size_class].count);
    }
    used = excess(used, cached);
    add_plain(tally, used, used * class->size, 0);

    unsigned shift = floor_log2(class->size - 1U) + 1;
    struct oct_class_stats *row = &tally->stats->classes[shift - MIN_SHIFT];
    row->block_size = class_size(shift);
    row->used_blocks += used;
    row->free_blocks += slabs * class->blocks - used;
}

static void tally_large(struct tally *tally)
{
    struct large_count live = oct_cache_large_total();

    tally->stats->large_blocks = live.blocks;
    tally->stats->large_bytes = live.bytes;
    add_plain(tally, live.blocks, live.bytes, 0);
    FOR_EACH_ARENA (arena)
        add_plain(tally, 0, 0, arena->slab_bytes + arena->large_bytes);
}

static void tally_pool(struct pool *pool, void *context)
{
    struct oct_stats *stats = context;

    stats->mapped_bytes += pool->mapped;
    stats->idle_bytes += pool_resident(pool) - pool_used(pool);
    for (size_t i = 0; i < OCT_RUN_BUCKETS; i++)
        stats->free_runs[i] += pool->run_counts[i];
}

static void tally_lock(struct lock *lock, void *context)
{
    *(size_t *)context += lock->taken;
}

/* Returns the default zone's share. */
static struct oct_zone_stats gather(struct oct_stats *stats)
{
    if (OCT_CHECKING)
        oct_checked_drain_thread();

    struct tally tally = {.stats = stats};
    bool frozen = oct_heap_freeze();

    *stats = (struct oct_stats){.resident_bytes = oct_resident_bytes(),
                                .peak_bytes = oct_resident_peak(),
                                .system_requests = oct_os_requests()};
    oct_cache_each(tally_cache, &tally);
    for (unsigned size_class = MIN_SHIFT; size_class < FIRST_MEDIUM_CLASS; size_class++)
        tally_class(&tally, size_class);
    tally_large(&tally);
    oct_zones_add_totals(stats, &tally.default_zone);
    oct_heap_each_pool(tally_pool, stats);
    oct_heap_each_lock(tally_lock, &stats->locks_taken);
    oct_heap_thaw(frozen);
    tally.default_zone.peak_bytes = stats->peak_bytes;
    return tally.default_zone;
}

void oct_get_stats(struct oct_stats *stats)
{
    gather(stats);
}

void oct_zone_get_stats(oct_zone *zone, struct oct_zone_stats *stats)
{
    struct oct_stats whole;

    *stats = (struct oct_zone_stats){0};
    if (is_default_zone(zone)) {
        *stats = gather(&whole);
    } else if (oct_zone_is_usable(zone)) {
        oct_zones_get_stats(zone, stats);
    }
}
