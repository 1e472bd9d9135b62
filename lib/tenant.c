/* Allocating, finding, resizing and freeing in a zone. */
#include "tenant.h"

#include "large.h"
#include "record.h"
#include "supply.h"

static const struct request *noted(const oct_zone *zone, const struct request *request)
{
    return zone->flags & ZONE_EXACT ? request : NULL;
}

static void enlist(oct_zone *zone, struct span *span, unsigned kind)
{
    list_push(&zone->body->spans, &span->in_zone);
    span_publish(span, kind, zone->lock);
}

static void release(struct span *span)
{
    list_remove(&span->in_zone);
    oct_record_free(span->notes);
    oct_supply_give(span->zone, span);
}

static bool open_segment(oct_zone *zone, unsigned shift, bool movable)
{
    struct span *segment = oct_supply_segment(zone, movable);

    if (!segment)
        return false;
    if (zone->flags & ZONE_EXACT &&
        !(segment->notes = oct_record_alloc(blocks_per_segment(shift) * sizeof(struct note)))) {
        oct_supply_give(zone, segment);
        return false;
    }
    oct_segment_open(zone_rack(zone, shift, movable), segment, shift);
    enlist(zone, segment, KIND_ZONE_SEGMENT);
    return true;
}

void oct_tenant_release_segment(struct span *segment)
{
    segment_close(zone_rack(segment->zone, segment->shift, segment->movable), segment);
    release(segment);
}

/* In a contiguous zone, a segment kept for fixed blocks far from the low end would soon be used
 * again, and split the free space. */
void oct_tenant_emptied(struct span *segment)
{
    const struct pool *pool = segment->pool;
    const struct rack *rack = zone_rack(segment->zone, segment->shift, segment->movable);
    bool in_the_way =
        pool->base && !segment->movable && distance(pool->base, segment->start) > pool->mapped / 16;

    if (in_the_way || rack_free_bytes(rack, segment->shift) > RACK_SLACK)
        oct_tenant_release_segment(segment);
}

static char *alloc_small(oct_zone *zone, unsigned shift, const struct request *request)
{
    bool movable = is_movable(zone, request->family);

    if (!zone_admits(zone, class_size(shift)) ||
        (!zone_rack(zone, shift, movable)->open && !open_segment(zone, shift, movable)))
        return NULL;
    return tenant_from_rack(zone, shift, movable, noted(zone, request));
}

static void note_spare(const struct span *span)
{
    if (span->zone->flags & ZONE_RANGE && span->size > PEEK(span->capacity))
        range_of(span->zone)->has_spare = true;
}

static char *alloc_large(oct_zone *zone, const struct request *request, size_t *soiled)
{
    size_t capacity = large_capacity(request->size);
    struct want want = {.size = request->growing ? with_spare(capacity) : capacity,
                        .alignment = request->alignment,
                        .movable = is_movable(zone, request->family)};

    if (!zone_admits(zone, capacity))
        return NULL;

    struct span *span = oct_supply_run(zone, &want);
    if (!span && request->growing) {
        want.size = capacity;
        span = oct_supply_run(zone, &want);
    }
    if (!span)
        return NULL;
    POKE(span->capacity, capacity);
    span->note = note_for(request, capacity);
    enlist(zone, span, KIND_ZONE_LARGE);
    note_spare(span);
    zone_charge(zone, capacity);
    zone->unracked_blocks++;
    *soiled = want.soiled;
    return span->start;
}

static char *alloc(oct_zone *zone, const struct request *request, size_t *soiled)
{
    size_t length = extent_length_for(zone, request->size);
    size_t aligned_size = max_size(request->size, request->alignment);

    if (zone_admits(zone, length * GRANULE)) {
        char *start =
            oct_extent_place(oct_extent_plain_spot(zone, length, request), length, request);

        if (start)
            return start;
    }
    if (zone->flags & ZONE_BUFFER || !oct_supply_body(zone))
        return NULL;
    if (!is_small(aligned_size))
        return alloc_large(zone, request, soiled);

    /* Close to the limit, a block may fit only if it is not rounded to its class. */
    bool must_pack = !zone_admits(zone, rounded_size(aligned_size)) &&
                     zone_admits(zone, length * GRANULE) && request->alignment <= GRANULE &&
                     !(zone->flags & ZONE_RANGE);
    return must_pack ? oct_extent_place(oct_extent_any_spot(zone, length), length, request)
                     : alloc_small(zone, class_of(aligned_size), request);
}

char *oct_tenant_alloc(oct_zone *zone, const struct request *request, size_t *soiled)
{
    *soiled = SIZE_MAX;

    char *start = alloc(zone, request, soiled);
    if (start || !(zone->flags & ZONE_RANGE))
        return start;
    oct_tenant_tidy(zone);
    return alloc(zone, request, soiled);
}

char *oct_tenant_take_between(struct span *segment, size_t from, size_t to,
                              const struct request *request)
{
    oct_zone *zone = segment->zone;
    unsigned shift = segment->shift;
    char *start = NULL;

    if (!segment->movable && zone_admits(zone, class_size(shift)))
        start = oct_segment_take_between(zone_rack(zone, shift, false), segment, from, to);
    if (start && segment->notes)
        segment->notes[block_index(start, shift)] = note_for(request, class_size(shift));
    if (start)
        zone_charge(zone, class_size(shift));
    return start;
}

enum finding oct_tenant_locate(struct span *span, const void *address, struct block *block)
{
    unsigned kind = kind_at(span->start);
    bool exact = span->zone && span->zone->flags & ZONE_EXACT;

    *block = (struct block){.start = span->start, .zone = span->zone, .span = span};
    if (kind == KIND_RECORDS || kind == KIND_HELD)
        return FOUND_FREE;
    if (kind == KIND_PACKED) {
        struct packed *guest = guest_at(span, address);

        return oct_extent_locate(guest ? guest : span->packed, address, block);
    }
    if (span->shift != 0) {
        size_t index = block_index(address, span->shift);

        block->start = segment_block(span, index);
        block->capacity = segment_is_free(span, index) ? 0 : class_size(span->shift);
        block->note = exact ? &span->notes[index] : NULL;
    } else {
        block->capacity = PEEK(span->capacity);
        block->note = exact ? &span->note : NULL;
    }
    block->footprint = block->capacity;
    if (distance(block->start, address) >= block->capacity)
        return FOUND_FREE;
    return block->start == address ? FOUND_LIVE : FOUND_INSIDE;
}

void oct_tenant_free(const struct block *block)
{
    oct_zone *zone = block->zone;

    if (zone->flags & ZONE_NO_FREE)
        return;
    if (block->packed) {
        oct_extent_free(block);
    } else if (block->span->shift == 0) {
        zone->live_bytes -= block->footprint;
        zone->unracked_blocks--;
        release(block->span);
    } else if (tenant_to_rack(block->span, block->start)) {
        oct_tenant_emptied(block->span);
    }
}

static bool resize_large(const struct block *block, size_t capacity, bool spare)
{
    oct_zone *zone = block->zone;
    size_t grain = oct_supply_grain(zone);

    if (capacity > block->capacity && !zone_admits(zone, capacity - block->capacity))
        return false;

    bool done = oct_large_resize(block->span, capacity, grain, spare);
    if (!done && !spare && zone->flags & ZONE_RANGE) {
        oct_tenant_tidy(zone);
        done = oct_large_resize(block->span, capacity, grain, spare);
    }
    if (done) {
        note_spare(block->span);
        zone->live_bytes -= block->capacity;
        zone_charge(zone, capacity);
    }
    return done;
}

bool oct_tenant_resize(const struct block *block, size_t size, bool spare)
{
    size_t capacity = block->capacity;

    if (block->zone->flags & ZONE_NO_FREE && size <= capacity)
        return true;
    if (block->packed)
        return oct_extent_resize(block, size);
    if (block->span->shift == 0)
        capacity = large_capacity(size);
    if (size > capacity || (capacity != block->capacity && !resize_large(block, capacity, spare)))
        return false;
    if (block->note)
        block->note->slack = (uint16_t)(capacity - size);
    return true;
}

static void release_empty_segments(struct rack *rack, unsigned shift)
{
    struct link *next;

    for (struct link *link = rack->open; link && rack_free_bytes(rack, shift) >= SEGMENT_SIZE;
         link = next) {
        next = link->next;
        if (span_of_link(link)->used == 0)
            oct_tenant_release_segment(span_of_link(link));
    }
}

void oct_tenant_drop_empty_segments(oct_zone *zone)
{
    for (unsigned shift = MIN_SHIFT; shift < SHIFT_LIMIT; shift++) {
        release_empty_segments(zone_rack(zone, shift, false), shift);
        if (zone->flags & ZONE_RANGE)
            release_empty_segments(zone_rack(zone, shift, true), shift);
    }
}

void oct_tenant_tidy(oct_zone *zone)
{
    struct range *range = range_of(zone);

    oct_tenant_drop_empty_segments(zone);
    oct_extent_drop_empty(zone);
    if (!range->has_spare)
        return;
    lock_acquire(&range->pool.lock);
    for (struct link *link = zone->body->spans; link; link = link->next) {
        struct span *span = span_in_zone(link);

        if (span->shift == 0)
            oct_pool_shorten(span, PEEK(span->capacity));
    }
    lock_release(&range->pool.lock);
    range->has_spare = false;
}
