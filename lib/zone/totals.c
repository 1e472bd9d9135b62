/* The zones' statistics. */
#include "base/check_hooks.h"
#include "lane.h"
#include "tenant.h"

struct tally {
    struct oct_stats *stats;
    struct oct_zone_stats *default_zone;
};

static void add_extent(struct packed *packed, void *context)
{
    *(size_t *)context += packed_size(packed);
}

static void add_zone(oct_zone *zone, void *context)
{
    struct oct_zone_stats *stats = context;
    const struct body *body = zone->body;

    stats->live_bytes += zone_live_bytes(zone);
    stats->live_blocks += zone_live_blocks(zone);
    stats->peak_bytes += zone_peak(zone);
    oct_extent_each(zone, add_extent, &stats->held_bytes);
    if (!body)
        return;
    for (const struct link *link = body->spans; link; link = link->next)
        stats->held_bytes += span_in_zone(link)->size;
    for (const struct link *link = body->spares; link; link = link->next)
        stats->held_bytes += SEGMENT_SIZE;
    stats->held_bytes += body->reserve ? body->reserve->size : 0;
}

static void tally_zone(oct_zone *zone, void *context)
{
    struct tally *tally = context;
    struct oct_stats *stats = tally->stats;

    if (OCT_CHECKING)
        oct_checked_drain_zone(zone);
    for (unsigned shift = MIN_SHIFT; shift < SHIFT_LIMIT; shift++) {
        struct bin totals = oct_tray_totals(zone, shift);

        stats->classes[shift - MIN_SHIFT].used_blocks += totals.used;
        stats->classes[shift - MIN_SHIFT].free_blocks +=
            totals.segments * blocks_per_segment(shift) - totals.used;
    }
    for (struct link *link = zone->body ? zone->body->spans : NULL; link; link = link->next) {
        if (kind_at(span_in_zone(link)->start) == KIND_ZONE_LARGE) {
            stats->large_blocks++;
            stats->large_bytes += load_relaxed(span_in_zone(link)->capacity);
        }
    }
    stats->zones += zone == public_zone(zone);
    stats->live_bytes += zone_live_bytes(zone);
    stats->live_blocks += zone_live_blocks(zone);
    if (zone->flags & ZONE_HOME)
        add_zone(zone, tally->default_zone);
}

void oct_zones_add_totals(struct oct_stats *stats, struct oct_zone_stats *default_zone)
{
    oct_lineage_each(tally_zone, &(struct tally){stats, default_zone});
}

void oct_zones_get_stats(oct_zone *zone, struct oct_zone_stats *stats)
{
    *stats = (struct oct_zone_stats){0};
    oct_lane_lock_all(zone);
    if (OCT_CHECKING)
        oct_checked_drain_zone(zone);
    oct_lane_each(zone, add_zone, stats);
    oct_lane_unlock_all(zone);
}
