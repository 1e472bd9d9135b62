/* Threads that keep meeting at a zone's lock get lanes: hidden zones, one for each arena, that
 * allocate in its name under their home's lock. A lane lasts until its zone is reset or ends. Only
 * ordinary and no-free zones get lanes, and none with a limit, which needs one count. */
#ifndef OCT_LANE_H
#define OCT_LANE_H

#include "lineage.h"

struct lanes {
    _Atomic(oct_zone *) of[MAX_ARENAS];
};

ALWAYS_INLINE struct lanes *lanes_of(oct_zone *zone)
{
    return zone->flags & (ZONE_CHILD | ZONE_LANE)
               ? NULL
               : atomic_load_explicit(&zone->lanes, memory_order_acquire);
}

/* This thread's lane of the zone, or else the zone. */
ALWAYS_INLINE oct_zone *this_lane(oct_zone *zone)
{
    struct lanes *lanes = lanes_of(zone);
    oct_zone *lane =
        lanes ? atomic_load_explicit(&lanes->of[oct_thread.arena], memory_order_acquire) : NULL;

    return lane ? lane : zone;
}

/* This thread had to wait for the zone's lock, and holds it now. It may get a lane. */
void oct_lane_note_clash(oct_zone *zone);

/* Visits the zone, and then its lanes. The caller holds the zone's lock. */
void oct_lane_each(oct_zone *zone, zone_visitor *visit, void *context);

/* These take and release the locks of a zone and all its lanes. */
void oct_lane_lock_all(oct_zone *zone);
void oct_lane_unlock_all(oct_zone *zone);

/* Call with all those locks, after the zone's limit has changed. Under a limit the lanes pass their
 * blocks to the zone, and refuse to allocate. */
void oct_lane_heed_limit(oct_zone *zone);

/* Destroys or merges each lane. The caller holds the zone's lock, and no other thread is in a call
 * that names it. */
typedef void lane_ender(oct_zone *lane);
void oct_lane_end_each(oct_zone *zone, lane_ender *end);

ALWAYS_INLINE void lanes_end(oct_zone *zone, lane_ender *end)
{
    if (UNLIKELY(lanes_of(zone)))
        oct_lane_end_each(zone, end);
}

#endif
