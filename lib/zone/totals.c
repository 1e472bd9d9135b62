/* The zones' statistics. A zone's cost the same whatever its size. */
#include "base/check_hooks.h"
#include "interface.h"
#include "shard.h"
#include "space.h"

struct tally {
    struct oct_stats *stats;
    struct oct_zone_stats *default_zone;
};

/* The checking layer's figures leave its red zones out. */
static struct live live_in(oct_zone *zone)
{
    struct live live = oct_zone_live(zone);

#if OCT_CHECKING
    if (!is_default_zone(zone) && !oct_zones_in_buffer(zone))
        live.bytes = load_relaxed(zone->quarantine.charged);
#endif
    return live;
}

static size_t peak_in(oct_zone *zone)
{
#if OCT_CHECKING
    if (!oct_zones_in_buffer(zone))
        return zone->quarantine.most_charged;
#endif
    return oct_zone_peak(zone);
}

static void add_zone(oct_zone *zone, void *context)
{
    struct oct_zone_stats *stats = context;
    struct live live = live_in(zone);

    stats->live_bytes += live.bytes;
    stats->live_blocks += live.blocks;
    stats->peak_bytes += peak_in(zone);
    stats->held_bytes += zone->held;
}

static void tally_zone(oct_zone *zone, void *context)
{
    struct tally *tally = context;
    struct oct_stats *stats = tally->stats;

    if (OCT_CHECKING)
        oct_checked_drain_zone(zone);

    struct live live = live_in(zone);
    stats->zones += zone == public_zone(zone);
    stats->live_bytes += live.bytes;
    stats->live_blocks += live.blocks;
    if (zone->body) {
        stats->large_blocks += zone->body->large_blocks;
        stats->large_bytes += zone->body->large_bytes;
    }
    if (zone->flags & ZONE_RANGE)
        stats->idle_bytes += mapped_of(zone->range)->idle;
    if (zone->flags & ZONE_HOME)
        add_zone(zone, tally->default_zone);
}

void oct_zones_add_totals(struct oct_stats *stats, struct oct_zone_stats *default_zone)
{
    oct_tree_each(tally_zone, &(struct tally){stats, default_zone});
}

void oct_zones_get_stats(oct_zone *zone, struct oct_zone_stats *stats)
{
    *stats = (struct oct_zone_stats){0};
    oct_zones_lock(zone);
    if (OCT_CHECKING)
        oct_checked_drain_zone(zone);
    oct_shard_each(zone, add_zone, stats);
    oct_zones_unlock(zone);
}
