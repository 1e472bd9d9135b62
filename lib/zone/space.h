/* The granules of a zone, whether they lie in a range, in its extents or in its guests. What is
 * taken is in use but has no marks, and none of these calls touches the zone's accounts. The caller
 * holds the zone's lock. */
#ifndef OCT_SPACE_H
#define OCT_SPACE_H

#include "contiguous.h"
#include "guest.h"

/* A mapped, exact range caches pointers and handles apart, since they lie at opposite ends. */
static inline bool has_family_caches(const oct_zone *zone)
{
    return (zone->flags & (ZONE_RANGE | ZONE_EXACT)) == (ZONE_RANGE | ZONE_EXACT);
}

ALWAYS_INLINE bool is_cached_apart(enum oct_family family)
{
    return family == OCT_FAMILY_POINTER || family == OCT_FAMILY_HANDLE;
}

ALWAYS_INLINE struct zone_cache *family_cache(const struct range *range, enum oct_family family)
{
    return &mapped_of(range)->caches[family - OCT_FAMILY_POINTER];
}

ALWAYS_INLINE size_t family_bias(enum oct_family family)
{
    return (size_t)family * MARK_FAMILY;
}

static inline struct zone_cache *cache_for(oct_zone *zone, enum oct_family family)
{
    return has_family_caches(zone) && is_cached_apart(family) ? family_cache(zone->range, family)
                                                              : &zone->cache;
}

static inline size_t mark_bias(const oct_zone *zone, enum oct_family family)
{
    return has_family_caches(zone) && is_cached_apart(family) ? family_bias(family) : 0;
}

/* The zone is not in a buffer. */
static inline uint8_t *space_marks(const oct_zone *zone, const void *address)
{
    if (!range_of(zone))
        return length_at(address);

    const struct range *range = range_at(zone, address);
    return range->marks + range_position(range, address);
}

/* Makes a live block of granules that have been taken. */
static inline void space_mark(oct_zone *zone, const char *start, size_t length,
                              enum oct_family family)
{
    if (range_of(zone))
        oct_contiguous_mark(zone, start, length, mark_bias(zone, family));
    else if ((*length_at(start) = (uint8_t)mark_for(length)) == MARK_LONG)
        *length_at(start + (length - 1) * GRANULE) = MARK_END;
}

static inline void space_unmark(const struct block *block)
{
    if (!block->span)
        return;
    *space_marks(block->zone, block->start) = 0;
    if (range_of(block->zone))
        range_remove_live(block->zone->range, block->start, block->footprint / GRANULE);
    else
        *length_at(block->start + block->footprint - GRANULE) = 0;
}

/* Takes the lowest `size` free bytes within a window, which starts in one of the zone's own extents
 * or its range, or returns NULL. */
static inline char *space_take_in(oct_zone *zone, struct window within, size_t size)
{
    return range_of(zone) ? oct_contiguous_take_in(zone, within, size)
                          : oct_extent_take_in(zone, within, size);
}

/* Makes a hole, or in a guest a gap. Follow a batch of these with space_review. */
static inline void space_give(oct_zone *zone, struct window part)
{
    if (part.start == part.end)
        return;
    if (range_of(zone))
        oct_contiguous_give(zone, part);
    else if (!is_borrowed(zone, part.start))
        oct_extent_give(zone, part);
}

/* Only while all the lists are being flushed. */
static inline void space_give_cached(oct_zone *zone, const struct cached *blocks, size_t count,
                                     size_t length)
{
    if (range_of(zone))
        oct_contiguous_give_cached(zone, blocks, count);
    else
        oct_extent_give_cached(zone, blocks, count, length);
}

/* In shard.c: tells other threads whether to use this zone's holes before they grow. */
void oct_shard_advertise(oct_zone *zone, bool has_room);

static inline void space_review(oct_zone *zone)
{
    if (has_grains(zone))
        oct_mapped_review(zone);
    else if (has_surplus(zone))
        oct_shard_advertise(zone, true);
}

/* The holes that are resident because they share a page with something. The zone has a body. */
static inline size_t space_hole_bytes(const oct_zone *zone)
{
    return has_grains(zone) ? excess(zone->held, zone->charge + mapped_of(zone->range)->idle)
                            : zone->body->hole_bytes;
}

#endif
