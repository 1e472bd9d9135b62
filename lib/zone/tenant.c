/* Allocating, finding, resizing and freeing in a zone. */
#include "tenant.h"

#include "core/large.h"
#include "interface.h"
#include "spot.h"
#include "supply.h"

static void note_spare(const struct span *span)
{
    if (span->zone->flags & ZONE_RANGE && span->size > load_relaxed(span->capacity))
        range_of(span->zone)->has_spare = true;
}

static char *alloc_large(oct_zone *zone, const struct request *request, size_t *dirty_bytes)
{
    size_t capacity = large_capacity(request->size);
    struct want want = large_want(capacity, request->alignment, request->growing);

    want.movable = is_movable(zone, request->family);

    struct span *span = zone_admits(zone, capacity) ? oct_supply_run(zone, &want) : NULL;
    if (!span)
        return NULL;
    store_relaxed(span->capacity, capacity);
    span->note = note_for(request, capacity);
    oct_supply_enlist(span, KIND_ZONE_LARGE);
    note_spare(span);
    zone->charge += capacity;
    zone->unracked_blocks++;
    *dirty_bytes = want.dirty_bytes;
    return span->start;
}

/* A zone at its limit settles at every other call, which trays do much faster than a mixer. */
static bool suits_mixer(const oct_zone *zone, const struct request *request)
{
    return ZONES_MIX && !(zone->flags & ~(ZONE_CHILD | ZONE_LANE)) && zone->limit == SIZE_MAX &&
           request->size <= LARGEST_MIXED && request->alignment <= GRANULE;
}

/* From the sort of segment that suits the request, if the zone has begun to use that sort. */
static char *alloc_as_before(oct_zone *zone, const struct request *request)
{
    size_t aligned_size = max_size(request->size, request->alignment);

    if (!zone->body || zone->flags & ZONE_NO_FREE || !is_small(aligned_size))
        return NULL;
    if (suits_mixer(zone, request) && zone->body->mixer.segments > 0)
        return oct_mixer_alloc(zone, granules_for(request->size));
    if (zone_bin(zone, binary_class_of(aligned_size), is_movable(zone, request->family))->segments >
        0)
        return oct_tray_alloc(zone, binary_class_of(aligned_size), request);
    return NULL;
}

static char *alloc(oct_zone *zone, const struct request *request, size_t *dirty_bytes)
{
    size_t length = extent_length_for(zone, request->size);
    size_t aligned_size = max_size(request->size, request->alignment);
    char *start = alloc_as_before(zone, request);

    if (!start && zone_admits(zone, length * GRANULE))
        start = oct_extent_place(oct_spot_plain(zone, length, request), length, request);
    if (start)
        return start;
    if (zone->flags & ZONE_BUFFER || !oct_supply_body(zone))
        return NULL;
    if (!is_small(aligned_size))
        return alloc_large(zone, request, dirty_bytes);
    if (suits_mixer(zone, request) && (start = oct_mixer_alloc(zone, length)))
        return start;

    /* Close to the limit, a block may fit only if it is not rounded to its class. */
    bool must_pack = !zone_admits(zone, rounded_size(aligned_size)) &&
                     zone_admits(zone, length * GRANULE) && request->alignment <= GRANULE &&
                     !(zone->flags & ZONE_RANGE);
    return must_pack ? oct_extent_place(oct_spot_any(zone, length), length, request)
                     : oct_tray_alloc(zone, binary_class_of(aligned_size), request);
}

/* A block that is growing takes room for the next steps, where no class would give it that: in a
 * mixed segment, and in a no-free zone, which loses the old place at every move. Returns NULL for
 * any other. */
static char *alloc_roomy(oct_zone *zone, const struct request *request, size_t *dirty_bytes)
{
    if (!request->growing)
        return NULL;
    if (zone->flags & ZONE_NO_FREE ? !is_small(request->size) && !(zone->flags & ZONE_BUFFER)
                                   : !zone->body || !suits_mixer(zone, request))
        return NULL;

    struct request roomy = *request;
    roomy.size = is_small(request->size) ? rounded_size(request->size) : with_spare(request->size);
    return alloc(zone, &roomy, dirty_bytes);
}

char *oct_tenant_alloc(oct_zone *zone, const struct request *request, size_t *dirty_bytes)
{
    *dirty_bytes = SIZE_MAX;

    char *start = alloc_roomy(zone, request, dirty_bytes);
    if (!start)
        start = alloc(zone, request, dirty_bytes);
    if (start || !(zone->flags & ZONE_RANGE))
        return start;
    oct_tenant_tidy(zone);
    start = alloc(zone, request, dirty_bytes);

    /* A full zone serves any request up to the largest that it can, if need be from a larger class.
     */
    size_t size = max_size(request->size, request->alignment);
    for (unsigned shift = is_small(size) ? binary_class_of(size) : SHIFT_LIMIT;
         !start && shift < SHIFT_LIMIT; shift++)
        if (zone_bin(zone, shift, is_movable(zone, request->family))->open)
            start = oct_tray_alloc(zone, shift, request);
    return start;
}

enum finding oct_zones_locate(struct span *span, const void *address, struct block *block)
{
    unsigned kind = kind_at(span->start);
    bool exact = span->zone->flags & ZONE_EXACT;

    *block = (struct block){.start = span->start, .zone = span->zone, .span = span};
    if (kind == KIND_HELD)
        return FOUND_FREE;
    if (kind == KIND_PACKED) {
        struct packed *guest = guest_at(span, address);

        return oct_extent_locate(guest ? guest : span->packed, address, block);
    }
    if (kind == KIND_MIXED)
        return oct_mixed_locate(span, address, block);
    if (span->shift != 0) {
        size_t index = block_index(address, span->shift);

        block->start = slab_block(span, index);
        block->capacity = slab_is_free(span, index) ? 0 : class_size(span->shift);
        block->note = exact ? &span->notes[index] : NULL;
    } else {
        block->capacity = load_relaxed(span->capacity);
        block->note = exact ? &span->note : NULL;
    }
    block->footprint = block->capacity;
    if (distance(block->start, address) >= block->capacity)
        return FOUND_FREE;
    return block->start == address ? FOUND_LIVE : FOUND_INSIDE;
}

void oct_zones_free(const struct block *block)
{
    oct_zone *zone = block->zone;

    if (zone->flags & ZONE_NO_FREE)
        return;
    if (block->packed) {
        oct_extent_free(block);
    } else if (is_mixed(block->span)) {
        oct_mixer_free(block);
    } else if (block->span->shift == 0) {
        zone_refund(zone, block->footprint);
        zone->unracked_blocks--;
        oct_supply_release(block->span);
    } else {
        oct_tray_give(block->span, block->start);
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
        zone_refund(zone, block->capacity);
        zone->charge += capacity;
    }
    return done;
}

bool oct_zones_resize(const struct block *block, size_t size, bool spare)
{
    size_t capacity = block->capacity;

    if (block->zone->flags & ZONE_NO_FREE && size <= capacity)
        return true;
    if (block->packed)
        return oct_extent_resize(block, size);
    if (kind_at(block->start) == KIND_ZONE_LARGE)
        capacity = large_capacity(size);
    if (size > capacity || (capacity != block->capacity && !resize_large(block, capacity, spare)))
        return false;
    if (block->note)
        block->note->slack = (uint16_t)(capacity - size);
    return true;
}

void oct_tenant_tidy(oct_zone *zone)
{
    struct range *range = range_of(zone);

    zone_settle(zone);
    oct_extent_drop_empty(zone);
    if (!range->has_spare)
        return;
    lock_acquire(&range->pool.lock);
    for (struct link *link = zone->body->spans; link; link = link->next) {
        struct span *span = span_in_zone(link);

        if (span->shift == 0)
            oct_pool_shorten(span, load_relaxed(span->capacity));
    }
    lock_release(&range->pool.lock);
    range->has_spare = false;
}
