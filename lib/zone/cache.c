/* The zone cache's budget, and its slow paths. A cached block is the quickest to use again, but it
 * serves only its own class, and keeps its segment from going back. The fast paths count nothing,
 * so it is the lists' places that are limited, as if all were full. */
#include "cache.h"

#include "core/meta.h"
#include "lot.h"
#include "page/budget.h"

#include <string.h>

/* The lists may cost LEAST_BUDGET, plus as much again as is live up to MOST_BUDGET (zone-refill-l,
 * zone-halves-l), plus a bonus. */
#define LEAST_BUDGET (256 * KIB)
#define MOST_BUDGET  (4 * MIB)

#define BATCH         32  /* blocks that an empty list takes from holes at a time */
#define MOST_SEARCHED 256 /* more blocks than this are flushed, so as not to be searched again */

/* Lists hand blocks out in no order of address, which costs little while they fit the processor's
 * own caches. Beyond that, each full list starts a trail on trial. For zone-refill-l. */
#define SHORT_LISTS   (3 * MIB)
#define TRIAL_TRAIL   (8 * KIB)
#define LARGEST_TRAIL (256 * KIB)

struct free_lists oct_no_lists;

/* A zone's caches are numbered as the families that they serve. */
static size_t cache_count(const oct_zone *zone)
{
    return has_family_caches(zone) ? OCT_FAMILY_HANDLE + 1 : 1;
}

static struct zone_cache *nth_cache(oct_zone *zone, size_t i)
{
    return cache_for(zone, (enum oct_family)i);
}

/* Steps to the next list that has an array, or returns false. */
static bool next_list(const struct free_lists *lists, size_t *class)
{
    *class = bits_next(lists->in_use, *class + 1, MARK_LIMIT, true);
    return *class < MARK_LIMIT;
}

static size_t entries_between(const struct cached *from, const struct cached *to)
{
    return distance(from, to) / sizeof *from;
}

static struct live in_lists(oct_zone *zone)
{
    struct live total = {0};

    for (size_t i = 0; i < cache_count(zone); i++) {
        const struct free_lists *lists = nth_cache(zone, i)->lists;

        total.blocks += lists->trail.blocks;
        total.bytes += trail_size(&lists->trail);
        for (size_t class = 0; next_list(lists, &class);) {
            size_t count = entries_between(lists->bottoms[class], lists->tops[class]);

            total.blocks += count;
            total.bytes += count * class_length(class) * GRANULE;
        }
    }
    return total;
}

static size_t in_regions(oct_zone *zone)
{
    size_t bytes = 0;

    for (size_t i = 0; i < cache_count(zone); i++)
        bytes += window_size(bump_region(nth_cache(zone, i)));
    return bytes;
}

struct live oct_zone_live(oct_zone *zone)
{
    struct live cached = in_lists(zone);
    size_t blocks = zone->blocks;

    for (size_t i = 0; i < cache_count(zone); i++)
        blocks += (size_t)(nth_cache(zone, i)->bump % BUMP_STEP);
    return (struct live){blocks - cached.blocks,
                         zone->charge - cached.bytes - in_regions(zone) - lots_unused(zone)};
}

size_t oct_zone_peak(oct_zone *zone)
{
    return max_size(zone->earlier_peak, zone->charge - in_regions(zone));
}

size_t oct_zone_credit(const oct_zone *zone)
{
    size_t capacity = range_of(zone) ? contiguous_size(zone) : SIZE_MAX;

    return excess(min_size(zone_limit(zone), capacity), zone->charge);
}

struct window oct_bump_detach(oct_zone *zone, struct zone_cache *cache)
{
    struct window rest = bump_region(cache);

    zone_refund(zone, window_size(rest));
    zone->blocks += (size_t)(cache->bump % BUMP_STEP);
    cache->bump = cache->bump_end = 0;
    return rest;
}

void oct_bump_close(oct_zone *zone, struct zone_cache *cache)
{
    if (cache->bump_end != 0)
        space_give(zone, oct_bump_detach(zone, cache));
}

bool oct_zone_may_keep(size_t *granted, size_t bytes, size_t earned)
{
    size_t wanted = excess(bytes, earned);

    if (wanted > *granted || wanted < *granted / 4)
        oct_budget_grant(granted, wanted + wanted / 2);
    return wanted <= *granted;
}

/* What lies in a part is held anyway. */
static bool may_keep(const oct_zone *zone, size_t bytes, size_t earned)
{
    return has_parts(zone) || oct_zone_may_keep(&zone->body->granted, bytes, earned);
}

/* A cached block may be all that keeps a segment or a page resident, with the holes in it. */
static bool can_afford(oct_zone *zone, size_t places, size_t bytes)
{
    struct body *body = zone->body;
    size_t live = excess(zone->charge, bytes + bytes_in_lots(zone));
    size_t pinned = space_hole_bytes(zone);

    if (places < pinned / mapping_unit())
        pinned = places * mapping_unit();

    size_t cost = bytes + pinned + places * sizeof(struct cached);
    size_t trails = body->prefers_trails ? cache_count(zone) * LARGEST_TRAIL : 0;
    return cost <= LEAST_BUDGET + min_size(live, MOST_BUDGET) + body->bonus &&
           may_keep(zone, cost + trails, live / (range_of(zone) ? 8 : 4));
}

/* An array's first entry is no block, and tells where the array ends. */
static size_t array_places(const struct cached *bottom)
{
    return bottom ? distance(bottom, bottom[-1].block) / sizeof *bottom : 0;
}

/* Leaves the lists with no places. */
static void empty_lists(struct free_lists *lists, bool keep_arrays)
{
    for (size_t class = 0; next_list(lists, &class);) {
        if (!keep_arrays) {
            oct_meta_free(lists->bottoms[class] - 1);
            lists->bottoms[class] = NULL;
            bit_clear(lists->in_use, class);
        }
        lists->tops[class] = lists->ends[class] = lists->bottoms[class];
    }
}

static void give(oct_zone *zone, const struct cached *blocks, size_t count, size_t class)
{
    zone->blocks -= count;
    zone_refund(zone, count * class_length(class) * GRANULE);
    space_give_cached(zone, blocks, count, class_length(class));
}

static bool is_large(const oct_zone *zone)
{
    return excess(zone->charge, zone->body->place_bytes) >= MOST_BUDGET;
}

/* A zone that is still large keeps the arrays: new ones would cost zone-refill-l page faults. */
static bool flush_some(oct_zone *zone, bool keep_arrays)
{
    if (!zone->body || (zone->body->places == 0 && !zone->body->keeps_arrays))
        return false;
    oct_budget_grant(&zone->body->granted, 0); /* first, so that the arenas need not purge */
    for (size_t i = 0; i < cache_count(zone); i++) {
        oct_trail_close(zone, &nth_cache(zone, i)->lists->trail);
        if (range_of(zone))
            oct_contiguous_fence(zone, bump_region(nth_cache(zone, i)));
    }
    for (size_t i = 0; i < cache_count(zone); i++) {
        struct free_lists *lists = nth_cache(zone, i)->lists;

        for (size_t class = 0; next_list(lists, &class);)
            give(zone, lists->bottoms[class],
                 entries_between(lists->bottoms[class], lists->tops[class]), class);
        empty_lists(lists, keep_arrays);
    }
    zone->body->places = zone->body->place_bytes = 0;
    zone->body->keeps_arrays = keep_arrays;
    space_review(zone);
    return true;
}

static bool flush_lists(oct_zone *zone)
{
    return flush_some(zone, false);
}

static bool add_places(struct zone_cache *cache, size_t class, size_t more)
{
    struct free_lists *lists =
        cache->lists == &oct_no_lists ? oct_meta_calloc(sizeof *lists) : cache->lists;

    if (!lists)
        return false;
    cache->lists = lists;

    struct cached *entries = lists->bottoms[class];
    size_t count = entries_between(entries, lists->tops[class]);
    size_t places = entries_between(entries, lists->ends[class]);
    if (places + more > array_places(entries)) {
        size_t size = (size_t)2 << floor_log2((places + more) * sizeof *entries);

        if (!(entries = oct_meta_alloc(size)))
            return false;
        entries->block = (char *)entries + size;
        entries++;
        if (lists->bottoms[class]) {
            memcpy(entries, lists->bottoms[class], count * sizeof *entries);
            oct_meta_free(lists->bottoms[class] - 1);
        }
    }
    lists->bottoms[class] = entries;
    lists->tops[class] = entries + count;
    lists->ends[class] = entries + places + more;
    bit_set(lists->in_use, class);
    return true;
}

enum widening {
    WIDENED,
    OVER_BUDGET,
    NO_ROOM
};

static enum widening widen(oct_zone *zone, struct zone_cache *cache, size_t class, size_t more)
{
    struct body *body = zone->body;
    size_t bytes = body->place_bytes + more * class_length(class) * GRANULE;

    /* A zone that is nearly full would have to flush at every other call, and its cached blocks
     * would divide its last holes. */
    if (max_size(bytes, SEGMENT_SIZE) > zone_leeway(zone) / 4)
        return NO_ROOM;
    if (!can_afford(zone, body->places + more, bytes))
        return OVER_BUDGET;
    if (!add_places(cache, class, more))
        return NO_ROOM;
    body->places += more;
    body->place_bytes = bytes;
    return WIDENED;
}

/* Longer lists pay only if they can hold all that spills. Otherwise they just take the budget from
 * the arenas, as in zone-refill-l. */
static void spill(oct_zone *zone, size_t more)
{
    struct body *body = zone->body;

    if (body->spilled == 0)
        body->spilled_classes = 0;
    for (size_t i = 0; i < cache_count(zone); i++)
        body->spilled_classes |=
            nth_cache(zone, i)->lists->in_use[0] | nth_cache(zone, i)->lists->in_use[1];
    body->spilled += in_lists(zone).bytes + more;
    if (!may_keep(zone, body->spilled + body->spilled / 2, zone->charge / 4)) {
        body->spills_too_much = true;
        body->bonus = 0;
    }
    if (!flush_some(zone, is_large(zone)))
        oct_budget_grant(&body->granted, 0);
}

static bool tries_trails(const struct body *body)
{
    return body->prefers_trails || body->place_bytes + body->spilled > SHORT_LISTS;
}

/* A zone whose trails pay starts again with short lists. */
static void prefer_trails(oct_zone *zone)
{
    struct body *body = zone->body;

    body->prefers_trails = true;
    body->trailed = SHORT_LISTS;
    body->bonus = body->spilled = 0;
    flush_lists(zone);
}

/* A stretch of frees has ended. If it was short, lists will serve the next better. */
static void judge_trails(oct_zone *zone)
{
    zone->body->prefers_trails = zone->body->trailed >= SHORT_LISTS / 2;
    zone->body->trailed = 0;
    for (size_t i = 0; !zone->body->prefers_trails && i < cache_count(zone); i++)
        oct_trail_close(zone, &nth_cache(zone, i)->lists->trail);
}

bool oct_zone_cache_admit(oct_zone *zone, struct zone_cache *cache, size_t class, char *block)
{
    struct body *body = zone->body;
    struct trail last = cache->lists->trail;

    oct_trail_close(zone, &cache->lists->trail);
    if (oct_trail_has_paid(zone, &last) && tries_trails(body)) {
        if (!body->prefers_trails || body->place_bytes > SHORT_LISTS)
            prefer_trails(zone);
        body->trailed += trail_size(&last);
        oct_zone_cache_review(zone);
        space_review(zone);
        if (body->places > 0) {
            oct_trail_open(zone, &cache->lists->trail, block, 0, LARGEST_TRAIL);
            return true;
        }
    }
    if (cache->lists->tops[class] != cache->lists->ends[class])
        return true;

    size_t size = class_length(class) * GRANULE;
    size_t places = entries_between(cache->lists->bottoms[class], cache->lists->ends[class]);
    enum widening result = widen(zone, cache, class, places / 4 + 4);
    if (result == OVER_BUDGET)
        spill(zone, size);
    if (result == WIDENED && tries_trails(body))
        oct_trail_open(zone, &cache->lists->trail, block, size, TRIAL_TRAIL);
    return result == WIDENED;
}

void oct_zone_cache_stock(oct_zone *zone, size_t class)
{
    struct free_lists *lists = zone->cache.lists;
    size_t room = entries_between(lists->tops[class], lists->ends[class]);

    if (BATCH * class_length(class) * GRANULE > oct_zone_credit(zone) / 4 ||
        (room < BATCH && widen(zone, &zone->cache, class, BATCH - room) != WIDENED))
        return;
    lists = zone->cache.lists;

    size_t count = oct_extent_harvest(zone, class_length(class), lists->tops[class], BATCH);
    lists->tops[class] += count;
    zone->blocks += count;
    zone->charge += count * class_length(class) * GRANULE;
    oct_zone_cache_note_miss(zone, class_length(class), count * class_length(class) * GRANULE);
}

void oct_zone_cache_review(oct_zone *zone)
{
    const struct body *body = zone->body;

    if (body && (body->places > 0 ? !can_afford(zone, body->places, body->place_bytes)
                                  : body->keeps_arrays && !is_large(zone)))
        flush_lists(zone);
}

/* Blocks that spilled from the lists and are wanted again had better have stayed. The bonus serves
 * zone-refill-m and zone-halves-m. */
void oct_zone_cache_note_miss(oct_zone *zone, size_t length, size_t bytes)
{
    struct body *body = zone->body;

    if (body && body->trailed > 0)
        judge_trails(zone);
    if (!body || length > LONGEST_CLASS || !(body->spilled_classes & bit_mask(class_above(length))))
        return;
    bytes = min_size(bytes, body->spilled);
    body->spilled -= bytes;
    if (!body->spills_too_much)
        body->bonus = min_size(body->bonus + 2 * bytes, 2 * zone->earlier_peak);
    body->spills_too_much = body->spills_too_much && body->spilled > 0;
}

bool oct_zone_cache_yield(oct_zone *zone)
{
    struct body *body = zone->body;

    if (!body)
        return false;

    /* Without the bonus here, zone-churn-wide would flush over and over. */
    size_t most = LEAST_BUDGET + min_size(body->bonus / 2, 4 * LEAST_BUDGET);
    size_t cached = body->place_bytes > most ? in_lists(zone).bytes : 0;
    if (cached <= most + (zone->charge - cached) / 4)
        return false;
    body->bonus /= 2;
    return flush_lists(zone);
}

bool oct_zone_cache_flush(oct_zone *zone)
{
    size_t before = zone->charge;

    for (size_t i = 0; i < cache_count(zone); i++)
        oct_bump_close(zone, nth_cache(zone, i));
    if (lots_of(zone))
        oct_lots_flush(zone);
    flush_lists(zone);
    return zone->charge < before;
}

static bool overlaps(struct window window, const char *start, size_t size)
{
    return distance(window.start, start + size - 1) < window_size(window) + size - 1;
}

static void flush_list_in(oct_zone *zone, struct free_lists *lists, size_t class,
                          struct window window)
{
    size_t size = class_length(class) * GRANULE;

    for (struct cached *entry = lists->tops[class]; entry != lists->bottoms[class];) {
        if (overlaps(window, (--entry)->block, size)) {
            zone->blocks--;
            zone_refund(zone, size);
            space_give(zone, (struct window){entry->block, entry->block + size});
            *entry = *--lists->tops[class];
        }
    }
}

void oct_zone_cache_flush_in(oct_zone *zone, struct window window)
{
    if (in_lists(zone).blocks > MOST_SEARCHED)
        flush_lists(zone);
    for (size_t i = 0; i < cache_count(zone); i++) {
        struct zone_cache *cache = nth_cache(zone, i);
        struct window region = bump_region(cache);

        if (region.start != region.end && overlaps(window, region.start, window_size(region)))
            oct_bump_close(zone, cache);
        oct_trail_close(zone, &cache->lists->trail);
        for (size_t class = 0; next_list(cache->lists, &class);)
            flush_list_in(zone, cache->lists, class, window);
    }
}

void oct_zone_cache_forget(oct_zone *zone)
{
    struct body *body = zone->body;

    for (size_t i = 0; i < cache_count(zone); i++) {
        struct zone_cache *cache = nth_cache(zone, i);

        if (cache->lists != &oct_no_lists) {
            empty_lists(cache->lists, false);
            oct_meta_free(cache->lists);
        }
        *cache = (struct zone_cache){.lists = &oct_no_lists};
    }
    if (!body)
        return;
    if (body->granted > 0)
        oct_budget_grant(&body->granted, 0);
    oct_lots_forget(zone);
    body->spills_too_much = body->keeps_arrays = body->prefers_trails = false;
    body->trailed = 0;
    body->places = body->place_bytes = body->bonus = body->spilled = body->region_shift = 0;
}

void oct_zone_cache_each(oct_zone *zone, window_visitor *visit, void *context)
{
    for (size_t i = 0; i < cache_count(zone); i++) {
        const struct free_lists *lists = nth_cache(zone, i)->lists;
        struct window region = bump_region(nth_cache(zone, i));

        if (region.start != region.end)
            visit(region, context);
        oct_trail_each(zone, &lists->trail, visit, context);
        for (size_t class = 0; next_list(lists, &class);)
            for (const struct cached *entry = lists->bottoms[class]; entry != lists->tops[class];
                 entry++)
                visit((struct window){entry->block, entry->block + class_length(class) * GRANULE},
                      context);
    }
    oct_lots_each(zone, visit, context);
}
