/* A zone's blocks, of all three sorts: packed, in a segment of one class, or large. The caller
 * holds the zone's lock. */
#ifndef OCT_TENANT_H
#define OCT_TENANT_H

#include "extent.h"

/* A rack keeps an empty segment while it has no more than this free, so that churn does not take
 * and return one at every step. */
#define RACK_SLACK (64 * KIB)

/* A block from an open segment, or NULL; the quick part of oct_tenant_alloc. */
ALWAYS_INLINE char *tenant_from_rack(oct_zone *zone, unsigned shift, bool movable,
                                     const struct request *noted)
{
    struct rack *rack = zone_rack(zone, shift, movable);

    if (UNLIKELY(!rack->open || !zone_admits(zone, class_size(shift))))
        return NULL;

    struct span *segment = span_of_link(rack->open);
    size_t index = segment_take(rack, segment);
    if (noted)
        segment->notes[index] = note_for(noted, class_size(shift));
    zone_charge(zone, class_size(shift));
    return segment->start + (index << shift);
}

/* A block from the frontier of a zone that is neither exact nor in a buffer, or NULL. */
ALWAYS_INLINE char *tenant_from_frontier(oct_zone *zone, size_t size)
{
    struct packed *packed = packed_of_link(zone->extents);
    size_t length = granules_for(size);

    if (UNLIKELY(!zone_admits(zone, length * GRANULE)))
        return NULL;

    size_t position = packed_bump(packed, length);
    if (UNLIKELY(position == NOWHERE))
        return NULL;
    zone_charge(zone, length * GRANULE);
    zone->unracked_blocks++;
    return packed_address(packed, position);
}

/* Whether `address` is the start of a live block of the segment. */
ALWAYS_INLINE bool segment_has_live(const struct span *segment, const void *address)
{
    return offset_in(address, class_size(segment->shift)) == 0 &&
           !segment_is_free(segment, block_index(address, segment->shift));
}

/* Frees a live block of a segment. If that returns true, follow it with oct_tenant_emptied. */
ALWAYS_INLINE bool tenant_to_rack(struct span *segment, const void *start)
{
    oct_zone *zone = segment->zone;
    unsigned shift = segment->shift;
    struct rack *rack = zone_rack(zone, shift, segment->movable);

    segment_give(rack, segment, block_index(start, shift));
    zone->live_bytes -= class_size(shift);
    return UNLIKELY(segment->used == 0) &&
           (rack_free_bytes(rack, shift) > RACK_SLACK || zone->flags & ZONE_RANGE);
}

/* Keeps or releases a segment that has become empty. */
void oct_tenant_emptied(struct span *segment);
void oct_tenant_release_segment(struct span *segment);

/* Returns NULL if there is no room. From the offset `soiled` on, the block is zeros. */
char *oct_tenant_alloc(oct_zone *zone, const struct request *request, size_t *soiled);

/* Takes a free block between two indexes of an open segment, or returns NULL. */
char *oct_tenant_take_between(struct span *segment, size_t from, size_t to,
                              const struct request *request);

/* Describes what lies at `address` in a span of any kind, the default zone's too. A block in a
 * thread's stack or a depot counts as live. */
enum finding oct_tenant_locate(struct span *span, const void *address, struct block *block);

void oct_tenant_free(const struct block *block);

/* Resizes in place, or fails. With `spare`, a large block may keep or take room to grow. */
bool oct_tenant_resize(const struct block *block, size_t size, bool spare);

void oct_tenant_drop_empty_segments(oct_zone *zone);

/* Makes all free space in a ZONE_RANGE free runs: its empty segments and large blocks' spare room.
 */
void oct_tenant_tidy(oct_zone *zone);

#endif
