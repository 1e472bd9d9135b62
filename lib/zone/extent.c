/* The blocks in a zone's extents, and the extents' end. */
#include "extent.h"

#include "account.h"
#include "core/meta.h"
#include "supply.h"

#include <string.h>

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
        oct_meta_free(span->guests);
        oct_supply_give(zone, span);
    }
    oct_meta_free(packed);
}

void oct_extent_drop_if_empty(struct packed *packed)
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
    oct_extent_drop_if_empty(packed);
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
    struct request request = request_like(block, size);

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
        oct_meta_free(packed);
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
        store_relaxed(span_at(packed->base)->lock, heir->lock);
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
