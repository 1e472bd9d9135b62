/* A zone's charge covers its live blocks, and what its trays and its mixer have at hand. These
 * calls tell the two apart. The caller holds the zone's lock. */
#ifndef OCT_ACCOUNT_H
#define OCT_ACCOUNT_H

#include "mixer.h"
#include "tray.h"

/* Returns all that is at hand to its segments, and releases the empty ones. */
static inline void zone_settle(oct_zone *zone)
{
    if (!zone->body)
        return;
    oct_tray_settle_all(zone);
    oct_mixer_settle(zone);
}

/* Whether the limit leaves room for `footprint` more bytes, if need be after settling. */
static inline bool zone_admits(oct_zone *zone, size_t footprint)
{
    if (!zone_has_credit(zone, footprint))
        zone_settle(zone);
    return zone_has_credit(zone, footprint);
}

static inline size_t zone_live_bytes(const oct_zone *zone)
{
    return zone->charge -
           (zone->body ? oct_tray_bytes_at_hand(zone) + oct_mixer_bytes_at_hand(&zone->body->mixer)
                       : 0);
}

static inline size_t zone_live_blocks(const oct_zone *zone)
{
    return zone->unracked_blocks +
           (zone->body ? oct_tray_live_blocks(zone) + oct_mixer_live_blocks(&zone->body->mixer)
                       : 0);
}

#endif
