/* Making and ending extents, and finding room in them. */
#include "extent.h"

#include "segment/record.h"
#include "supply.h"
#include "tray.h"

#include <string.h>

#define GUESTS_PER_SEGMENT (SEGMENT_SIZE / GUEST_UNIT)
#define LARGEST_BUMP       (248 * KIB) /* 8K doubled, plus 8K, and so on: its record fills 4K */

static const struct spot no_spot = {NULL, NOWHERE};

static struct packed *first_extent(const oct_zone *zone)
{
    return zone->extents ? packed_of_link(zone->extents) : NULL;
}

static struct spot first_fit(struct packed *packed, size_t length)
{
    return spot_in(packed, oct_packed_find(packed, 0, packed->granules, length, false));
}

static struct link **bin_for(const oct_zone *zone, size_t longest)
{
    return &zone->body->bins[floor_log2(max_size(longest, 1))];
}

/* Keeps a buffer's index up to date. */
static void changed(struct packed *packed, size_t from, size_t to)
{
    if (packed->zone->flags & ZONE_BUFFER && from < to)
        oct_holes_update(&buffer_of(packed->zone)->index, packed, from, to);
}

/* Keeps the index or the bin up to date with granules that have been freed. */
static void freed(struct packed *packed, size_t from, size_t to)
{
    changed(packed, from, to);
    if (!packed->binned)
        return;

    size_t hole =
        oct_packed_next_used(packed, to, packed->granules) - oct_packed_hole_start(packed, from);
    if (hole > packed->longest) {
        packed->longest = (uint16_t)hole;
        list_move(bin_for(packed->zone, hole), &packed->link);
    }
}

/* An extent, in no list yet, over a new span of at least `size` bytes. */
static struct packed *new_span_extent(oct_zone *zone, size_t size)
{
    struct span *span = is_small(size)
                            ? oct_supply_segment(zone, false)
                            : oct_supply_run(zone, &(struct want){.size = size, .dense = true});
    struct packed *packed = span ? oct_record_alloc(packed_record_size(span->size)) : NULL;

    if (packed) {
        oct_packed_init(packed, zone, span->start, span->size);
        span->packed = packed;
        span_publish(span, KIND_PACKED, zone->lock);
    } else if (span) {
        oct_supply_give(zone, span);
    }
    return packed;
}

static void register_guest(const struct packed *guest, struct packed *value)
{
    struct packed **guests = span_at(guest->base)->guests;
    size_t first = offset_in(guest->base, SEGMENT_SIZE) / GUEST_UNIT;

    for (size_t i = 0; i < packed_size(guest) / GUEST_UNIT; i++)
        guests[first + i] = value;
}

static void give_granules(struct packed *packed, size_t position, size_t length);

static void drop(struct packed *packed)
{
    oct_zone *zone = packed->zone;
    struct span *span = span_at(packed->base);

    list_remove(&packed->link);
    if (is_guest(packed)) {
        register_guest(packed, NULL);
        give_granules(span->packed, packed_position(span->packed, packed->base), packed->granules);
    } else {
        if (zone->body && zone->body->nursery == packed)
            zone->body->nursery = NULL;
        oct_record_free(span->guests);
        oct_supply_give(zone, span);
    }
    oct_record_free(packed);
}

/* An empty extent goes, unless it is a small one where the next blocks would be put. */
static void drop_if_empty(struct packed *packed)
{
    const oct_zone *zone = packed->zone;
    bool is_next = (packed == first_extent(zone) && !(zone->flags & ZONE_HOME)) ||
                   (zone->body && packed == zone->body->nursery);

    if (packed->blocks == 0 && !(zone->flags & ZONE_BUFFER) &&
        !(is_next && is_small(packed_size(packed))))
        drop(packed);
}

static void give_granules(struct packed *packed, size_t position, size_t length)
{
    oct_packed_give(packed, position, length);
    freed(packed, position, position + length);
    drop_if_empty(packed);
}

/* An extent that turns out to have no such hole moves to a lower bin, so that each search that
 * fails has been paid for by an allocation or a free. */
struct spot oct_extent_binned_spot(oct_zone *zone, size_t length)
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
        spot = oct_extent_binned_spot(parent, padded);
    return spot.packed ? spot_in(spot.packed, round_up(spot.position, unit)) : no_spot;
}

static struct packed *new_guest(oct_zone *zone, size_t size)
{
    struct spot spot = host_spot(zone->parent, size / GRANULE);

    if (!spot.packed)
        return NULL;

    struct span *host = span_at(spot.packed->base);
    if (!host->guests)
        host->guests = oct_record_calloc(GUESTS_PER_SEGMENT * sizeof(struct packed *));

    struct packed *guest = host->guests ? oct_record_alloc(packed_record_size(size)) : NULL;
    if (!guest) {
        drop_if_empty(spot.packed);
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
struct spot oct_extent_plain_spot(oct_zone *zone, size_t length, const struct request *request)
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

struct spot oct_extent_any_spot(oct_zone *zone, size_t length)
{
    struct spot spot = oct_extent_plain_spot(zone, length, &(struct request){0});

    if (spot.packed || zone->flags & ZONE_BUFFER || length > LARGEST_EXTENT / GRANULE)
        return spot;
    if (length <= MOST_BLOCKS)
        return oct_extent_binned_spot(zone, length);

    struct packed *packed = new_span_extent(zone, length * GRANULE);
    if (!packed)
        return no_spot;
    list_push_behind(&zone->extents, &packed->link);
    return spot_in(packed, 0);
}

void oct_extent_take(struct spot spot, size_t length)
{
    oct_packed_take(spot.packed, spot.position, length);
    changed(spot.packed, spot.position, spot.position + length);
}

static struct note *note_of(char *start, size_t footprint)
{
    return (struct note *)(void *)(start + footprint) - 1;
}

char *oct_extent_fill(struct spot spot, size_t length, const struct request *request)
{
    oct_zone *zone = spot.packed->zone;
    char *start = packed_address(spot.packed, spot.position);
    size_t footprint = length * GRANULE;

    if (zone->flags & ZONE_EXACT)
        *note_of(start, footprint) = note_for(request, footprint - sizeof(struct note));
    zone->charge += footprint;
    zone->unracked_blocks++;
    return start;
}

char *oct_extent_place(struct spot spot, size_t length, const struct request *request)
{
    if (!spot.packed)
        return NULL;
    oct_extent_take(spot, length);
    return oct_extent_fill(spot, length, request);
}

enum finding oct_extent_locate(struct packed *packed, const void *address, struct block *block)
{
    size_t position = oct_packed_block_start(packed, packed_position(packed, address));

    block->zone = packed->zone;
    block->packed = packed;
    if (position == NOWHERE)
        return FOUND_FREE;
    block->start = packed_address(packed, position);
    block->footprint = oct_packed_block_length(packed, position) * GRANULE;
    block->capacity = block->footprint - note_size(packed->zone);
    block->note = note_size(packed->zone) ? note_of(block->start, block->footprint) : NULL;
    return block->start == address ? FOUND_LIVE : FOUND_INSIDE;
}

bool oct_extent_next_block(struct packed *packed, size_t *position, struct block *block)
{
    bool may_host = !(packed->zone->flags & ZONE_BUFFER) && !is_guest(packed);

    do {
        *position = oct_packed_next_used(packed, *position, packed->granules);
        if (*position == packed->granules)
            return false;
        *block = (struct block){0};
        oct_extent_locate(packed, packed_address(packed, *position), block);
        *position += block->footprint / GRANULE;
    } while (may_host && guest_at(span_at(packed->base), block->start));
    return true;
}

void oct_extent_free(const struct block *block)
{
    zone_refund(block->zone, block->footprint);
    block->zone->unracked_blocks--;
    give_granules(block->packed, packed_position(block->packed, block->start),
                  block->footprint / GRANULE);
}

bool oct_extent_resize(const struct block *block, size_t size)
{
    struct packed *packed = block->packed;
    size_t position = packed_position(packed, block->start);
    size_t length = block->footprint / GRANULE, new_length = extent_length_for(block->zone, size);
    struct request request = {.size = size};

    if (block->note) {
        request.family = block->note->family;
        request.tag = block->note->tag;
    }
    if ((new_length > length && !zone_admits(block->zone, (new_length - length) * GRANULE)) ||
        !oct_packed_resize(packed, position, length, new_length))
        return false;
    if (new_length < length)
        freed(packed, position + new_length, position + length);
    else
        changed(packed, position + length, position + new_length);
    zone_refund(block->zone, block->footprint);
    block->zone->unracked_blocks--;
    oct_extent_fill((struct spot){packed, position}, new_length, &request);
    return true;
}

void oct_extent_slide(const struct block *block, char *start)
{
    struct packed *packed = block->packed;
    size_t length = block->footprint / GRANULE;

    give_granules(packed, packed_position(packed, block->start), length);
    oct_extent_take((struct spot){packed, packed_position(packed, start)}, length);
    memmove(start, block->start, block->footprint);
}

void oct_extent_clear_buffer(oct_zone *zone, char *base, size_t size)
{
    struct packed *packed = packed_of_link(zone->extents);
    const struct hole_index *index = &buffer_of(zone)->index;

    oct_packed_init(packed, zone, base, size);
    zone->extents = NULL;
    list_push(&zone->extents, &packed->link);
    memset(index->nodes, 0, 2 * index->leaves * sizeof *index->nodes);
    changed(packed, 0, packed->granules);
}

static void each_in(struct link *list, extent_visitor *visit, void *context)
{
    for (struct link *next; list; list = next) {
        next = list->next;
        visit(packed_of_link(list), context);
    }
}

void oct_extent_each(oct_zone *zone, extent_visitor *visit, void *context)
{
    each_in(zone->extents, visit, context);
    for (size_t bin = 0; zone->body && bin < EXTENT_BINS; bin++)
        each_in(zone->body->bins[bin], visit, context);
}

/* A guest of the zone's own, left by a merged child, simply goes with its host. */
static void forget_own_guest(struct packed *packed, void *context)
{
    (void)context;
    if (is_guest(packed) && !(packed->zone->flags & ZONE_CHILD)) {
        list_remove(&packed->link);
        oct_record_free(packed);
    }
}

static void drop_visitor(struct packed *packed, void *context)
{
    (void)context;
    drop(packed);
}

void oct_extent_drop_all(oct_zone *zone)
{
    each_in(zone->extents, forget_own_guest, NULL);
    oct_extent_each(zone, drop_visitor, NULL);
}

static void bequeath(struct packed *packed, void *context)
{
    oct_zone *heir = context;

    list_remove(&packed->link);
    packed->zone = heir;
    if (packed->binned)
        list_push(bin_for(heir, packed->longest), &packed->link);
    else
        list_push_behind(&heir->extents, &packed->link);
    if (!is_guest(packed)) {
        span_at(packed->base)->zone = heir;
        POKE(span_at(packed->base)->guard, heir->lock);
    }
}

/* A guest may take its host with it, but a host goes only when its guests have. */
static void drop_empty_guest(struct packed *packed, void *context)
{
    if (packed->blocks == 0 && is_guest(packed) && packed->zone->flags & ZONE_CHILD)
        drop_visitor(packed, context);
}

static void drop_empty_span(struct packed *packed, void *context)
{
    if (packed->blocks == 0 && !is_guest(packed))
        drop_visitor(packed, context);
}

void oct_extent_drop_empty(oct_zone *zone)
{
    oct_extent_each(zone, drop_empty_guest, NULL);
    oct_extent_each(zone, drop_empty_span, NULL);
}

void oct_extent_bequeath(oct_zone *zone, oct_zone *heir)
{
    oct_extent_each(zone, bequeath, heir);
}
