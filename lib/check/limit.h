/* A zone's limit and capacity, which the checking layer keeps in place of the engine so that red
 * zones do not count. A block is charged the least that it could take in the fast build:
 *
 *     zone->quarantine.charged = the sum of limit_charge_for over the zone's live blocks
 *
 * It changes under the zone's lock. `zone` may be NULL in all of these, for a plain block. A
 * buffer has no room for more, so there the engine keeps the limit, red zones and all. */
#ifndef OCT_CHECK_LIMIT_H
#define OCT_CHECK_LIMIT_H

#include "zone/interface.h"
#include "zone/zone.h"

static inline size_t limit_charge_for(const oct_zone *zone, size_t size)
{
    if (!zone)
        return 0;
    return size > LARGEST_REQUEST ? SIZE_MAX
                                  : round_up(max_size(size + zone->policy.note_size, 1), GRANULE);
}

static inline size_t limit_room(const oct_zone *zone)
{
    return zone && !(zone->flags & ZONE_BUFFER)
               ? excess(min_size(zone->limit, oct_zones_capacity(zone)),
                        load_relaxed(zone->quarantine.charged))
               : SIZE_MAX;
}

static inline bool limit_admits(const oct_zone *zone, size_t size)
{
    return limit_charge_for(zone, size) <= limit_room(zone);
}

static inline bool limit_admits_growth(const oct_zone *zone, size_t old_size, size_t size)
{
    return size <= LARGEST_REQUEST && excess(limit_charge_for(zone, size),
                                             limit_charge_for(zone, old_size)) <= limit_room(zone);
}

static inline void limit_add(oct_zone *zone, size_t charge)
{
    struct quarantine *books = &zone->quarantine;

    store_relaxed(books->charged, load_relaxed(books->charged) + charge);
    books->most_charged = max_size(books->most_charged, load_relaxed(books->charged));
}

static inline void limit_charge(oct_zone *zone, size_t size)
{
    if (zone)
        limit_add(zone, limit_charge_for(zone, size));
}

/* For a size that the engine may yet refuse, and that must not count for the peak. */
static inline void limit_reserve(oct_zone *zone, size_t size)
{
    if (zone)
        store_relaxed(zone->quarantine.charged,
                      load_relaxed(zone->quarantine.charged) + limit_charge_for(zone, size));
}

static inline void limit_refund(oct_zone *zone, size_t size)
{
    if (zone) {
        ASSERT(load_relaxed(zone->quarantine.charged) >= limit_charge_for(zone, size));
        store_relaxed(zone->quarantine.charged,
                      load_relaxed(zone->quarantine.charged) - limit_charge_for(zone, size));
    }
}

#endif
