/* Opening, visiting and ending a zone's lanes. */
#include "lane.h"

#include "core/meta.h"
#include "supply.h"

#define CLASHES_PER_LANE 16

static void open_lane(oct_zone *zone)
{
    struct lanes *lanes = lanes_of(zone);

    if (!lanes && !(lanes = oct_meta_calloc(sizeof *lanes)))
        return;
    atomic_store(&zone->lanes, lanes);
    if (!atomic_load(&lanes->of[oct_thread.arena]))
        atomic_store(&lanes->of[oct_thread.arena], oct_lineage_create_lane(zone));
}

/* A small zone is better off on one page, and the checking build has one quarantine for a zone. */
void oct_lane_note_clash(oct_zone *zone)
{
    if (OCT_CHECKING || zone->flags & ~ZONE_NO_FREE || zone->limit != SIZE_MAX ||
        zone->charge < SEGMENT_SIZE)
        return;
    if (oct_supply_body(zone) && ++zone->body->clashes % CLASHES_PER_LANE == 0)
        open_lane(zone);
}

/* In the order of their locks. */
static void each_lane(oct_zone *zone, zone_visitor *visit, void *context)
{
    struct lanes *lanes = lanes_of(zone);

    for (size_t arena = 0; lanes && arena < MAX_ARENAS; arena++)
        if (load_relaxed(lanes->of[arena]))
            visit(load_relaxed(lanes->of[arena]), context);
}

void oct_lane_each(oct_zone *zone, zone_visitor *visit, void *context)
{
    visit(zone, context);
    each_lane(zone, visit, context);
}

static void lock(oct_zone *zone, void *context)
{
    (void)context;
    lock_acquire(zone->lock);
}

static void unlock(oct_zone *zone, void *context)
{
    (void)context;
    lock_release(zone->lock);
}

void oct_lane_lock_all(oct_zone *zone)
{
    oct_lane_each(zone, lock, NULL);
}

void oct_lane_unlock_all(oct_zone *zone)
{
    each_lane(zone, unlock, NULL);
    unlock(zone, NULL);
}

/* The lane's record stays, for another thread may be about to try it. */
static void heed_limit(oct_zone *lane, void *context)
{
    (void)context;
    lane->limit = lane->parent->limit == SIZE_MAX ? SIZE_MAX : 0;
    if (lane->limit == SIZE_MAX)
        return;
    oct_lineage_bequeath(lane, lane->parent);
    oct_meta_free(lane->body);
    lane->body = NULL;
    zone_refund(lane, lane->charge);
    lane->unracked_blocks = 0;
}

void oct_lane_heed_limit(oct_zone *zone)
{
    each_lane(zone, heed_limit, NULL);
}

static void end_lane(oct_zone *lane, void *end)
{
    (*(lane_ender **)end)(lane);
}

void oct_lane_end_each(oct_zone *zone, lane_ender *end)
{
    struct lanes *lanes = lanes_of(zone);

    each_lane(zone, end_lane, (void *)&end);
    store_relaxed(zone->lanes, NULL);
    oct_meta_free(lanes);
}
