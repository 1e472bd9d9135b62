/* Searching a zone's extents for room, and making new ones. */
#include "spot.h"

#include "core/meta.h"
#include "supply.h"

#define GUESTS_PER_SEGMENT (SEGMENT_SIZE / GUEST_UNIT)
#define LARGEST_BUMP       (248 * KIB) /* 8K doubled, plus 8K, and so on: its record fills 4K */

static const struct spot no_spot = {NULL, NOWHERE};

static struct spot first_fit(struct packed *packed, size_t length)
{
    return spot_in(packed, oct_packed_find(packed, 0, packed->granules, length, false));
}

/* An extent, in no list yet, over a new span of at least `size` bytes. */
static struct packed *new_span_extent(oct_zone *zone, size_t size)
{
    struct span *span = is_small(size)
                            ? oct_supply_segment(zone, false)
                            : oct_supply_run(zone, &(struct want){.size = size, .dense = true});
    struct packed *packed = span ? oct_meta_alloc(packed_record_size(span->size)) : NULL;

    if (packed) {
        oct_packed_init(packed, zone, span->start, span->size);
        span->packed = packed;
        span_publish(span, KIND_PACKED, zone->lock);
    } else if (span) {
        oct_supply_give(zone, span);
    }
    return packed;
}

/* An extent that turns out to have no such hole moves to a lower bin, so that each search that
 * fails has been paid for by an allocation or a free. */
struct spot oct_spot_binned(oct_zone *zone, size_t length)
{
    if (!oct_supply_body(zone))
        return no_spot;
    for (struct link **bin = bin_for(zone, length); bin < zone->body->bins + EXTENT_BINS; bin++) {
        while (*bin && packed_of_link(*bin)->longest >= length) {
            struct packed *packed = packed_of_link(*bin);
            struct spot spot = first_fit(packed, length);

            if (spot.packed)
                return spot;
            packed->longest = (uint16_t)(length - 1);
            list_move(bin_for(zone, length - 1), &packed->link);
        }
    }

    struct packed *packed = new_span_extent(zone, SEGMENT_SIZE);
    if (!packed)
        return no_spot;
    packed->binned = true;
    packed->longest = (uint16_t)packed->granules;
    list_push(bin_for(zone, packed->longest), &packed->link);
    return spot_in(packed, 0);
}

static struct spot bump_spot(oct_zone *zone, size_t length);

/* Room for a guest in a packed segment of the parent: in its first, if that has any. */
static struct spot host_spot(oct_zone *parent, size_t length)
{
    size_t unit = GUEST_UNIT / GRANULE, padded = length + unit - 1;
    struct spot spot = parent->flags & ZONE_HOME ? no_spot : bump_spot(parent, padded);

    if (!spot.packed || packed_size(spot.packed) != SEGMENT_SIZE)
        spot = oct_spot_binned(parent, padded);
    return spot.packed ? spot_in(spot.packed, round_up(spot.position, unit)) : no_spot;
}

static struct packed *new_guest(oct_zone *zone, size_t size)
{
    struct spot spot = host_spot(zone->parent, size / GRANULE);

    if (!spot.packed)
        return NULL;

    struct span *host = span_at(spot.packed->base);
    if (!host->guests)
        host->guests = oct_meta_calloc(GUESTS_PER_SEGMENT * sizeof(struct packed *));

    struct packed *guest = host->guests ? oct_meta_alloc(packed_record_size(size)) : NULL;
    if (!guest) {
        oct_extent_drop_if_empty(spot.packed);
        return NULL;
    }
    oct_extent_take(spot, size / GRANULE);
    oct_packed_init(guest, zone, packed_address(spot.packed, spot.position), size);
    register_guest(guest, guest);
    return guest;
}

/* The extent to bump from next, or NULL if the zone has outgrown them. A child's extents double up
 * to the largest guest, a no-free zone's go on for ever, and an ordinary zone has one. */
static struct packed *next_bump_extent(oct_zone *zone, size_t length)
{
    size_t last = zone->extents ? packed_size(first_extent(zone)) : 0;
    size_t guest = round_up(max_size(length * GRANULE, max_size(zone->step, 2 * last)), GUEST_UNIT);

    if (zone->flags & ZONE_CHILD && guest <= LARGEST_GUEST)
        return new_guest(zone, guest);
    if (zone->flags & ZONE_NO_FREE) {
        size_t size = min_size(2 * round_down(last, SEGMENT_SIZE) + SEGMENT_SIZE, LARGEST_BUMP);
        struct packed *packed = new_span_extent(zone, size);

        return packed ? packed : new_span_extent(zone, SEGMENT_SIZE);
    }
    return last == 0 && !(zone->flags & ZONE_CHILD) ? new_span_extent(zone, SEGMENT_SIZE) : NULL;
}

/* `length` is at most a segment's. */
static struct spot bump_spot(oct_zone *zone, size_t length)
{
    struct packed *packed = first_extent(zone);

    if (packed && length <= packed->granules - packed->frontier)
        return spot_in(packed, packed->frontier);
    packed = next_bump_extent(zone, length);
    if (!packed)
        return no_spot;
    list_push(&zone->extents, &packed->link);
    return spot_in(packed, 0);
}

static struct spot buffer_spot(oct_zone *zone, size_t length, size_t alignment, bool highest)
{
    struct packed *packed = packed_of_link(zone->extents);
    size_t padding = excess(alignment / GRANULE, 1);
    size_t position = oct_holes_find(&buffer_of(zone)->index, packed, length + padding, highest);

    if (position != NOWHERE && padding > 0)
        position = packed_position(packed, align_up(packed_address(packed, position), alignment));
    return spot_in(packed, position);
}

/* A young child reuses its holes, to stay small. Other zones only bump: their holes are left for
 * placed blocks, and churn soon moves on to segments, which are quicker. */
struct spot oct_spot_plain(oct_zone *zone, size_t length, const struct request *request)
{
    if (zone->flags & ZONE_BUFFER)
        return buffer_spot(zone, length, request->alignment, request->family == OCT_FAMILY_HANDLE);
    if (length > MOST_BLOCKS || request->alignment > GRANULE ||
        (zone->flags & (ZONE_RANGE | ZONE_HOME) && !(zone->flags & ZONE_NO_FREE)))
        return no_spot;
    if ((zone->flags & (ZONE_CHILD | ZONE_NO_FREE)) == ZONE_CHILD && !zone->body) {
        for (struct link *link = zone->extents; link; link = link->next) {
            struct spot spot = first_fit(packed_of_link(link), length);

            if (spot.packed)
                return spot;
        }
    }
    return bump_spot(zone, length);
}

struct spot oct_spot_any(oct_zone *zone, size_t length)
{
    struct spot spot = oct_spot_plain(zone, length, &(struct request){0});

    if (spot.packed || zone->flags & ZONE_BUFFER || length > LARGEST_EXTENT / GRANULE)
        return spot;
    if (length <= MOST_BLOCKS)
        return oct_spot_binned(zone, length);

    struct packed *packed = new_span_extent(zone, length * GRANULE);
    if (!packed)
        return no_spot;
    list_push_behind(&zone->extents, &packed->link);
    return spot_in(packed, 0);
}
