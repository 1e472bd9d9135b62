/* A zone allocation that the fast path could not serve: from a free list, else from the bump
 * region, which is refilled from a hole, else from new memory. */
#include "alloc.h"

#include "core/large.h"
#include "lot.h"

/* A zone with a limit or a capacity spends at most these shares of its credit on one rounded block,
 * on one that is growing, and on one bump region. So a zone that is nearly full wastes nothing. */
#define ROUNDING_SHARE 64
#define GROWING_SHARE  4
#define REGION_SHARE   16

/* A bump region serves every length, so short holes lie idle while it lasts. Each short hole that
 * serves makes the next region smaller, and each long one larger. Without that a zone holds a
 * quarter more in the test short_holes_are_used_between_larger_requests. */
#define SHORT_HOLE_SHIFT 4
#define MOST_SHIFT       12

#define MANY_HOLES (256 * KIB) /* with more, short holes stock the lists (zone-halves-l) */

#define LEAST_REGION         KIB /* with less credit than such a region needs, there is none */
#define LARGEST_RANGE_REGION (64 * KIB)

/* Returns a span that is counted as one block of `size` bytes, or NULL. */
static struct span *take_span(oct_zone *zone, struct want *want, size_t size)
{
    lots_yield(zone, size);

    struct span *span =
        zone_admits(zone, size) && oct_zone_make_body(zone) ? oct_source_take(zone, want) : NULL;
    if (!span)
        return NULL;
    store_relaxed(span->capacity, size);
    oct_source_enlist(span, KIND_ZONE_LARGE);
    zone->charge += size;
    zone->blocks++;
    return span;
}

static char *alloc_large(oct_zone *zone, const struct request *request, size_t *dirty_bytes)
{
    size_t capacity = large_capacity(request->size);
    struct want want = large_want(capacity, request->alignment, request->growing);
    struct span *span = take_span(zone, &want, capacity);

    if (!span)
        return NULL;
    span->note = note_for(request, capacity);
    zone->body->large_blocks++;
    zone->body->large_bytes += capacity;
    *dirty_bytes = min_size(want.dirty_bytes, capacity);
    if (is_profiling() && !request->is_unprofiled)
        oct_profile_allocated(zone, span->start, request->size);
    return span->start;
}

static struct window take_from_extents(oct_zone *zone, const struct fit *fit)
{
    struct window part = oct_guest_take(zone, fit);

    if (!part.start)
        part = oct_extent_reuse(zone, fit, false);
    if (!part.start && oct_zone_cache_yield(zone))
        part = oct_extent_reuse(zone, fit, false);
    return part.start ? part : oct_extent_grow(zone, fit);
}

static struct window take_from_ranges(oct_zone *zone, struct fit *fit)
{
    struct window part = oct_contiguous_take(zone, fit);

    if (part.start || !has_parts(zone))
        return part;
    while (!part.start && oct_parts_are_roomy(zone) &&
           (oct_zone_cache_yield(zone) || oct_lots_evict(zone, fit->least) ||
            oct_zone_cache_flush(zone)))
        part = oct_contiguous_take(zone, fit);
    return !part.start && oct_parts_add(zone, fit->least) ? oct_contiguous_take(zone, fit) : part;
}

static struct window take(oct_zone *zone, struct fit *fit)
{
    lots_yield(zone, fit->least);

    struct window part =
        range_of(zone) ? take_from_ranges(zone, fit) : take_from_extents(zone, fit);
    oct_zone_cache_note_miss(zone, fit->least / GRANULE, window_size(part));
    return part;
}

/* Whether a block may lie across the boundary between two windows that have been taken. */
static bool continues(const oct_zone *zone, struct window low, struct window high)
{
    return low.start != low.end && low.end == high.start && offset_in(low.end, TABLE_SIZE) != 0 &&
           !is_borrowed(zone, low.start) && !is_borrowed(zone, high.start);
}

static bool refill(oct_zone *zone, struct zone_cache *cache, struct fit *fit)
{
    if (range_of(zone))
        oct_bump_close(zone, cache);

    struct window rest = oct_bump_detach(zone, cache);
    size_t shift = zone->body ? zone->body->region_shift : 0;
    bool has_trails = zone->body && zone->body->prefers_trails;
    size_t most =
        min_size(range_of(zone) && !has_trails ? LARGEST_RANGE_REGION : LARGEST_REGION >> shift,
                 oct_zone_credit(zone) / REGION_SHARE);
    fit->most = max_size(round_down(most, OCT_SMALLEST_BLOCK), fit->least);

    struct window region = take(zone, fit);
    bool is_own = region.start && !range_of(zone) && !is_borrowed(zone, region.start);
    bool has_many = zone->body && zone->body->hole_bytes > MANY_HOLES;
    bool is_short =
        is_own && window_size(region) < SHORT_HOLE && (window_size(region) < fit->most || has_many);
    if (zone->body)
        zone->body->region_shift =
            is_short ? min_size(shift + SHORT_HOLE_SHIFT, MOST_SHIFT) : excess(shift, 1);
    if (continues(zone, rest, region))
        region.start = rest.start;
    else
        space_give(zone, rest);
    if (!region.start)
        return false;
    bump_open(zone, cache, region, space_marks(zone, region.start));
    if (is_short && has_many && zone->policy.caches && fit->least <= LONGEST_EXACT * GRANULE)
        oct_zone_cache_stock(zone, fit->least / GRANULE);
    return true;
}

static char *aligned(char *start, const struct request *request)
{
    return align_up(start, max_size(request->alignment, GRANULE));
}

/* Both return granules that are counted as one block. */
static char *cut_from_region(oct_zone *zone, struct zone_cache *cache, size_t length,
                             const struct request *request)
{
    char *from = bump_region(cache).start, *start = aligned(from, request);

    cache->bump += (distance(from, start) / GRANULE + length) * BUMP_STEP + 1;
    if (start != from) {
        zone_refund(zone, distance(from, start));
        space_give(zone, (struct window){from, start});
    }
    return start;
}

static char *cut_from_hole(oct_zone *zone, struct fit *fit, size_t length,
                           const struct request *request)
{
    fit->most = fit->least;

    struct window part =
        length * GRANULE <= oct_zone_credit(zone) ? take(zone, fit) : (struct window){0};
    if (!part.start)
        return NULL;

    char *start = aligned(part.start, request);
    space_give(zone, (struct window){start + length * GRANULE, part.end});
    space_give(zone, (struct window){part.start, start});
    fit->dirty_bytes = excess(fit->dirty_bytes, distance(part.start, start));
    zone->charge += length * GRANULE;
    zone->blocks++;
    return start;
}

static char *cut(oct_zone *zone, size_t length, const struct request *request, size_t *dirty_bytes)
{
    struct zone_cache *cache = cache_for(zone, request->family);
    struct fit fit = {.least = length * GRANULE + excess(request->alignment, GRANULE),
                      .high = request->family == OCT_FAMILY_HANDLE,
                      .dirty_bytes = SIZE_MAX};
    /* The zone's own cache is for the low end, and a table of master pointers is too rare for it.
     */
    bool may_bump = zone->policy.bumps && request->family != OCT_FAMILY_MASTERS &&
                    fit.least <= (range_of(zone) ? LONGEST_CLASS * GRANULE : SEGMENT_SIZE);

    if (may_bump && window_size(bump_region(cache)) >= fit.least)
        return cut_from_region(zone, cache, length, request);
    if (may_bump && max_size(fit.least, LEAST_REGION) <= oct_zone_credit(zone) / REGION_SHARE)
        return refill(zone, cache, &fit) ? cut_from_region(zone, cache, length, request) : NULL;

    /* What is left of the region must join its hole, and must not pass for a gap in a guest. */
    if (may_bump || zone->policy.borrows)
        oct_bump_close(zone, cache);
    fit.growing = request->growing && !may_bump && zone->policy.note_size;

    char *start = cut_from_hole(zone, &fit, length, request);
    *dirty_bytes = fit.dirty_bytes;
    return start;
}

char *oct_zone_alloc_granules(oct_zone *zone, size_t length)
{
    const struct request plain = {0};
    size_t dirty_bytes;
    char *start = cut(zone, length, &plain, &dirty_bytes);

    return !start && oct_zone_cache_flush(zone) ? cut(zone, length, &plain, &dirty_bytes) : start;
}

/* A block that is growing takes room for its next steps, unless the zone is exact: there the owner
 * knows better, and would find the room missing. */
size_t oct_zone_preferred_length(const oct_zone *zone, const struct request *request)
{
    size_t least = length_for(zone, request->size), length = least;

    if (request->growing && !zone->policy.note_size)
        length = length <= MOST_BLOCKS ? rounded_size(request->size) / GRANULE : length / 2 * 3;
    else if (!range_of(zone) || !zone->policy.note_size)
        length = round_up(length, OCT_SMALLEST_BLOCK / GRANULE);
    if (zone->policy.caches && length <= LONGEST_CLASS)
        length = class_length(class_above(length));

    size_t share = request->growing ? GROWING_SHARE : ROUNDING_SHARE;
    return length * GRANULE <= zone_leeway(zone) / share ? length : least;
}

static char *pop(oct_zone *zone, size_t length, const struct request *request)
{
    struct free_lists *lists = cache_for(zone, request->family)->lists;
    size_t class = mark_for(length);
    const struct cached *top = lists->tops[class];
    void *block = NULL;

    if (top != lists->bottoms[class] && aligned(top[-1].block, request) == top[-1].block)
        zone_cache_pop(lists, class, 0, &block);
    return block;
}

/* The room of a zone that is nearly full is in many short holes, and it flushes often. */
static bool can_spare_lot(const oct_zone *zone, size_t footprint)
{
    size_t credit = oct_zone_credit(zone);

    return footprint <= credit / ROUNDING_SHARE && zone->charge / 3 <= credit;
}

/* Makes a vacant lot for a block, if the zone has earned one. */
static bool add_lot(oct_zone *zone, size_t footprint, enum oct_family family, size_t *dirty_bytes)
{
    size_t size = oct_lot_size(zone, footprint);
    char *start = NULL;

    if (size > 0 && range_of(zone)) {
        start = cut(zone, size / GRANULE, &(struct request){.family = family}, dirty_bytes);
    } else if (size > 0 && mapping_unit() == SEGMENT_SIZE) {
        struct want want = large_want(size, 0, false);
        const struct span *span = take_span(zone, &want, size);

        start = span ? span->start : NULL;
        *dirty_bytes = want.dirty_bytes;
    }
    if (start)
        oct_lot_add(zone, start, size, family);
    return start;
}

static char *alloc_in_lot(oct_zone *zone, const struct request *request, size_t footprint,
                          size_t *dirty_bytes)
{
    bool in_range = range_of(zone);
    enum oct_family family = has_family_caches(zone) ? request->family : OCT_FAMILY_MALLOC;

    if (!suits_lot(footprint, in_range) || !zone->policy.caches || !zone->body ||
        request->growing || request->alignment > GRANULE || family == OCT_FAMILY_MASTERS)
        return NULL;
    *dirty_bytes = SIZE_MAX;

    char *start = lot_occupy(zone, in_range, footprint, family);
    if (!start && can_spare_lot(zone, footprint) && add_lot(zone, footprint, family, dirty_bytes))
        start = lot_occupy(zone, in_range, footprint, family);
    if (!start)
        return NULL;

    size_t capacity = footprint - (in_range ? zone->policy.note_size : 0);
    if (zone->policy.note_size)
        *(in_range ? note_behind(start, footprint / GRANULE) : &span_at(start)->note) =
            note_for(request, capacity);
    if (is_profiling() && !request->is_unprofiled)
        oct_profile_allocated(zone, start, request->size);
    *dirty_bytes = min_size(*dirty_bytes, capacity);
    return start;
}

char *oct_zone_alloc_block(oct_zone *zone, const struct request *request, size_t *dirty_bytes)
{
    char *start;

    if (is_large_request(zone, request)) {
        start = alloc_in_lot(zone, request, large_capacity(request->size), dirty_bytes);
        return start ? start : alloc_large(zone, request, dirty_bytes);
    }

    size_t least = length_for(zone, request->size);
    size_t length = request->alignment > GRANULE && least > LONGEST_EXACT
                        ? least
                        : oct_zone_preferred_length(zone, request);
    if (length > LONGEST_CLASS &&
        (start = alloc_in_lot(zone, request, length * GRANULE, dirty_bytes)))
        return start;
    *dirty_bytes = SIZE_MAX;
    if (!(start = pop(zone, length, request)))
        start = cut(zone, length, request, dirty_bytes);
    if (!start && (oct_zone_cache_flush(zone) || length > least)) {
        length = least;
        start = cut(zone, length, request, dirty_bytes);
    }
    *dirty_bytes = min_size(*dirty_bytes, length * GRANULE - zone->policy.note_size);
    return start ? block_begin(zone, start, length, request) : NULL;
}
