/* Statistics, from the counts that the bins and zones keep anyway. The fast paths count nothing.
 */
#include "api.h"
#include "base/check_hooks.h"
#include "core/cache.h"
#include "heap/heap.h"
#include "os/os.h"

struct tally {
    struct oct_stats *stats;
    size_t cached[SHIFT_LIMIT];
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

    for (unsigned shift = MIN_SHIFT; shift < SHIFT_LIMIT; shift++)
        tally->cached[shift] += cache_spy_count(cache, shift);
    if (OCT_CHECKING) {
        const struct quarantine *frames = oct_checked_spy(cache, tally->cached);

        add_plain(tally, -load_relaxed(frames->count), -load_relaxed(frames->bytes), 0);
    }
}

static void tally_class(struct tally *tally, unsigned shift)
{
    size_t segments = 0, used = 0, cached = tally->cached[shift];

    for (const struct arena *arena = oct_arenas; arena < oct_arenas + load_relaxed(oct_arena_count);
         arena++) {
        segments += arena->bins.of[shift].segments;
        used += arena->bins.of[shift].used;
        cached += load_relaxed(arena->depots[shift].count);
    }
    used = excess(used, cached);
    add_plain(tally, used, used << shift, segments * SEGMENT_SIZE);
    tally->stats->classes[shift - MIN_SHIFT] = (struct oct_class_stats){
        class_size(shift), used, segments * blocks_per_segment(shift) - used};
}

static void tally_span(struct tally *tally, const struct span *span)
{
    struct oct_stats *stats = tally->stats;
    unsigned kind = kind_at(span->start);
    size_t capacity = kind == KIND_LARGE ? load_relaxed(span->capacity) : 0;

    if (kind == KIND_FREE)
        stats->free_runs[min_size(floor_log2(span->size / SEGMENT_SIZE), OCT_RUN_BUCKETS - 1)]++;
    if (kind == KIND_LARGE)
        add_plain(tally, capacity > 0, capacity, span->size);
    stats->large_blocks += capacity > 0;
    stats->large_bytes += capacity;
}

static void tally_pool(struct pool *pool, void *context)
{
    struct oct_stats *stats = context;

    stats->mapped_bytes += pool->mapped;
    stats->idle_bytes += pool_idle(pool);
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
    for (unsigned shift = MIN_SHIFT; shift < SHIFT_LIMIT; shift++)
        tally_class(&tally, shift);
    for (struct span *span = oct_map_next_span(NULL); span;
         span = oct_map_next_span(span_end(span)))
        tally_span(&tally, span);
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
