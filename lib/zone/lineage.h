/* The life of a zone, from creation to its end, and the tree of all zones. These calls lock for
 * themselves. */
#ifndef OCT_LINEAGE_H
#define OCT_LINEAGE_H

#include "base/thread.h"
#include "zone.h"

struct home {
    _Alignas(CACHE_LINE) struct lock lock;
    oct_zone zone;
    /* Programs make and destroy small zones in quick succession. So a home keeps the record of a
     * dead one, and its extent, emptied, for the next. */
    oct_zone *relic; /* or NULL */
    struct packed *relic_extent;
};

extern INTERNAL struct home oct_homes[MAX_ARENAS];

static inline oct_zone *this_home(void)
{
    return &oct_homes[oct_thread.arena].zone;
}

/* The zone that lists this one among its children, and inherits from it. */
static inline oct_zone *heir_of(const oct_zone *zone)
{
    return zone->flags & ZONE_CHILD ? zone->parent : &oct_homes[zone->home].zone;
}

/* The handle that users know a block's zone by. */
static inline oct_zone *public_zone(oct_zone *zone)
{
    if (is_default_zone(zone))
        return &oct_homes[0].zone;
    return zone->flags & ZONE_LANE ? zone->parent : zone;
}

/* Call before the first use of any arena but the first. */
void oct_lineage_open_home(unsigned arena);

struct lock *oct_lineage_lock_for(const oct_zone *zone);

/* The configuration has been checked. NULL if there is no memory. */
oct_zone *oct_lineage_create(const struct oct_zone_config *config);
/* For this thread's arena. The caller holds the zone's lock. */
oct_zone *oct_lineage_create_lane(oct_zone *zone);

void oct_lineage_reset(oct_zone *zone);
void oct_lineage_destroy(oct_zone *zone);
void oct_lineage_merge(oct_zone *zone);

/* The body of a merge; the caller has locked both. It needs no memory, so it cannot fail. */
void oct_lineage_bequeath(oct_zone *zone, oct_zone *heir);

/* The caller has locked the relic; for the second, it has frozen the heap. */
void oct_lineage_drop_relic(oct_zone *relic, struct packed *extent);
void oct_lineage_drop_relics(void);

/* Visits the homes and all their descendants. The caller has frozen the heap. */
typedef void zone_visitor(oct_zone *zone, void *context);
void oct_lineage_each(zone_visitor *visit, void *context);

void oct_lineage_each_lock(lock_action *action, void *context);

#endif
