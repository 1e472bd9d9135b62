/* Finding, freeing and resizing a zone's blocks. The caller holds the zone's lock. */
#include "alloc.h"
#include "core/arena.h"
#include "core/large.h"
#include "interface.h"
#include "lot.h"

static bool is_large(const struct block *block)
{
    return block->span && kind_at(block->span->start) == KIND_ZONE_LARGE;
}

static bool may_have_lot(const struct block *block)
{
    return block->zone->policy.caches && suits_lot(block->footprint, range_of(block->zone)) &&
           (range_of(block->zone) || is_large(block));
}

static struct block large_block(struct span *span)
{
    size_t capacity = load_relaxed(span->capacity);

    return (struct block){.start = span->start,
                          .capacity = capacity,
                          .footprint = capacity,
                          .zone = span->zone,
                          .span = span,
                          .note = span->zone->policy.note_size ? &span->note : NULL};
}

enum finding oct_zones_locate(struct span *span, const void *address, struct block *block)
{
    switch (kind_at(span->start)) {
    case KIND_EXTENT:
        return oct_extent_locate(span, address, block);
    case KIND_RANGE:
        return oct_contiguous_locate(span->zone, address, block);
    case KIND_ZONE_LARGE:
        *block = large_block(span);
        if (distance(block->start, address) >= block->capacity)
            return FOUND_FREE;
        return block->start == address ? FOUND_LIVE : FOUND_INSIDE;
    default:
        *block = (struct block){.start = span->start, .zone = span->zone, .span = span};
        return FOUND_FREE;
    }
}

static void each_in_range(oct_zone *zone, const struct range *range, block_visitor *visit,
                          void *context)
{
    struct block block;

    for (size_t at = 0; oct_contiguous_next(zone, range, &at, &block);)
        visit(&block, context);
}

static void each_in_span(struct span *span, const oct_zone *zone, block_visitor *visit,
                         void *context)
{
    unsigned kind = kind_at(span->start);

    if (kind == KIND_EXTENT) {
        oct_extent_each_block((struct window){span->start, span_end(span)}, zone, visit, context);
    } else if (kind == KIND_RANGE) {
        each_in_range(span->zone, range_at(span->zone, span->start), visit, context);
    } else if (kind == KIND_ZONE_LARGE && load_relaxed(span->capacity) > 0) {
        struct block block = large_block(span);

        visit(&block, context);
    }
}

void oct_zones_each_in_span(struct span *span, block_visitor *visit, void *context)
{
    each_in_span(span, NULL, visit, context);
}

struct visit {
    block_visitor *visit;
    void *context;
};

static void each_in_guest(struct window guest, void *context)
{
    const struct visit *visit = context;

    oct_extent_each_block(guest, NULL, visit->visit, visit->context);
}

void oct_zones_each_block(oct_zone *zone, block_visitor *visit, void *context)
{
    if (range_of(zone)) {
        FOR_EACH_RANGE (range, zone)
            each_in_range(zone, range, visit, context);
        return;
    }
    oct_guest_each(zone, each_in_guest, &(struct visit){visit, context});
    for (struct link *link = zone->spans; link; link = link->next)
        each_in_span(span_in_zone(link), zone, visit, context);
}

/* A zone that has no body yet is too small to gain from free lists. */
static bool keep(const struct block *block)
{
    oct_zone *zone = block->zone;

    if (!zone->policy.caches || !zone->body)
        return false;

    uint8_t *mark = space_marks(zone, block->start);
    size_t class = *mark % MARK_FAMILY;
    if (class == MARK_LONG || (!range_of(zone) && is_borrowed(zone, block->start)))
        return false;

    struct zone_cache *cache = cache_for(zone, (enum oct_family)(*mark / MARK_FAMILY));
    if (!zone_cache_push(cache->lists, class, block->start, mark) &&
        !(oct_zone_cache_admit(zone, cache, class, block->start) &&
          zone_cache_push(cache->lists, class, block->start, mark)))
        return false;
    if (range_of(zone))
        range_remove_live(zone->range, block->start, block->footprint / GRANULE);
    else
        oct_extent_route(block->span);
    return true;
}

static void shrank(oct_zone *zone, size_t bytes)
{
    zone_refund(zone, bytes);
    oct_zone_cache_review(zone);
    space_review(zone);
}

void oct_zones_free(const struct block *block)
{
    oct_zone *zone = block->zone;

    if (zone->flags & ZONE_NO_FREE)
        return;
    if (is_profiling())
        oct_profile_freed(block->start);
    if (may_have_lot(block) && oct_lot_keep(block))
        return;
    if (is_large(block)) {
        zone->body->large_blocks--;
        zone->body->large_bytes -= block->footprint;
        oct_source_delist(block->span);
        oct_span_give(block->span);
    } else if (keep(block)) {
        return;
    } else {
        space_unmark(block);
        space_give(zone, (struct window){block->start, block->start + block->footprint});
    }
    zone->blocks--;
    shrank(zone, block->footprint);
    if (has_parts(zone) && block->footprint >= HUGE_IN_PART && !OCT_CHECKING) {
        oct_zone_cache_flush(zone);
        oct_parts_end_empty(zone);
    }
}

static bool resize_large(const struct block *block, size_t size, bool spare)
{
    oct_zone *zone = block->zone;
    size_t capacity = large_capacity(size), held = block->span->size;

    if (capacity != block->capacity &&
        !(zone_admits(zone, excess(capacity, block->capacity)) &&
          oct_large_resize(block->span, capacity, mapping_unit(), spare)))
        return false;
    zone->held += block->span->size - held;
    zone->body->large_bytes += capacity - block->capacity;
    zone->charge += excess(capacity, block->capacity);
    if (capacity < block->capacity)
        shrank(zone, block->capacity - capacity);
    if (block->note)
        block->note->slack = (uint16_t)(capacity - size);
    if (is_profiling())
        oct_profile_resized(zone, block->start, size, capacity == block->capacity);
    return true;
}

/* Takes the granules just behind a block, and charges for them. */
static bool take_behind(const struct block *block, size_t length)
{
    oct_zone *zone = block->zone;
    size_t size = length * GRANULE - block->footprint;
    struct window behind = {block->start + block->footprint, block->start + length * GRANULE};
    struct zone_cache *cache =
        cache_for(zone, block->note ? block->note->family : OCT_FAMILY_MALLOC);
    bool borrowed = !range_of(zone) && is_borrowed(zone, block->start);

    if (has_parts(zone) && !range_holds(range_at(zone, block->start), behind.end - 1))
        return false;
    if (!borrowed && bump_region(cache).start == behind.start &&
        window_size(bump_region(cache)) >= size) {
        cache->bump += size / GRANULE * BUMP_STEP;
        return true;
    }
    if (borrowed || bump_region(cache).start == behind.start)
        oct_bump_close(zone, cache);
    if (size > oct_zone_credit(zone) || !(borrowed ? oct_guest_take_in(zone, behind, size, false)
                                                   : space_take_in(zone, behind, size)))
        return false;
    zone->charge += size;
    return true;
}

/* Whether a flush could help: no live block follows at once. */
static bool may_precede_cached(const struct block *block)
{
    return block->zone->flags & ZONE_RANGE
               ? space_marks(block->zone, block->start)[block->footprint / GRANULE] == 0
               : zone_limit(block->zone) != SIZE_MAX;
}

/* Returns the block's new length, or 0. Only a block that cannot move is worth a flush. */
static size_t extend(const struct block *block, struct request request, bool spare)
{
    oct_zone *zone = block->zone;
    size_t least = length_for(zone, request.size);

    if (is_large_request(zone, &request) ||
        (range_of(zone) && least > range_at(zone, block->start)->pieces.granules))
        return 0;
    request.growing = spare;

    size_t length = spare ? oct_zone_preferred_length(zone, &request) : least;
    if (length > least && take_behind(block, length))
        return length;
    return take_behind(block, least) || (!spare && may_precede_cached(block) &&
                                         oct_zone_cache_flush(zone) && take_behind(block, least))
               ? least
               : 0;
}

static bool keeps_length(const struct block *block, size_t size, bool spare)
{
    size_t slack = block->capacity - size;

    return size >= block_size(block) ||
           (spare && (block->capacity < KIB || slack <= block->capacity / 2) &&
            (!block->note || slack <= UINT16_MAX));
}

/* An exact block takes no room ahead of need, so its doubling stands in for that. Else each step of
 * a long one's growth would be a sample. */
static bool had_room(const struct block *block, size_t size, size_t length)
{
    return length * GRANULE == block->footprint ||
           (block->note && floor_log2(size | 1) == floor_log2(block_size(block) | 1));
}

bool oct_zones_resize(const struct block *block, size_t size, bool spare)
{
    oct_zone *zone = block->zone;

    if (zone->flags & ZONE_NO_FREE && size <= block->capacity) {
        if (is_profiling())
            oct_profile_resized(zone, block->start, size, true);
        return true;
    }
    if (may_have_lot(block))
        oct_lot_dissolve(block);
    if (is_large(block))
        return resize_large(block, size, spare);

    struct request request = request_like(block, size);
    size_t old = block->footprint / GRANULE;
    size_t length = size > block->capacity             ? extend(block, request, spare)
                    : keeps_length(block, size, spare) ? old
                                                       : length_for(zone, size);
    if (length == 0)
        return false;
    if (length > old && range_of(zone))
        oct_contiguous_join(zone, block->start + block->footprint);
    if (is_profiling())
        oct_profile_resized(zone, block->start, size, had_room(block, size, length));
    request.is_unprofiled = true;
    space_unmark(block);
    block_begin(zone, block->start, length, &request);
    if (length < old) {
        space_give(zone, (struct window){block->start + length * GRANULE,
                                         block->start + block->footprint});
        shrank(zone, (old - length) * GRANULE);
    }
    return true;
}

bool oct_zones_shrinks_in_place(const struct block *block)
{
    return block->zone && !is_large(block);
}

struct oct_block oct_block_describe(const struct block *block)
{
    return (struct oct_block){
        .start = block->start,
        .size = block_size(block),
        .footprint = block->footprint,
        .zone = public_zone(block->zone),
        .family = block->note ? block->note->family : OCT_FAMILY_MALLOC,
        .tag = block->note ? block->note->tag : 0,
    };
}
