/* Lending parts of extents, and taking them back. */
#include "guest.h"

#include "core/meta.h"
#include "tree.h"

#include <string.h>

#define FIRST_GUEST 128 /* then each is as large as all before it */
#define YOUNG_SIZE  SEGMENT_SIZE

/* In granules, to keep a tiny child cheap. */
struct guest {
    oct_zone *zone;
    uint64_t next : 44; /* the address of the zone's next older guest, or 0 */
    uint64_t from : 10, length : 10;
};

_Static_assert(ADDRESS_BITS - MIN_SHIFT <= 44, "any granule can be named");

static struct guest *guest_at(const void *address)
{
    const struct guests *guests = guests_of(address);
    size_t position = offset_in(address, SEGMENT_SIZE) / GRANULE;

    for (size_t i = guests->count; i-- > 0;)
        if (position - guests->of[i].from < guests->of[i].length)
            return &guests->of[i];
    return NULL;
}

/* Of the guest that holds `address`. */
static struct window place_of(const void *address)
{
    const struct guest *guest = guest_at(address);
    char *start = align_down(address, SEGMENT_SIZE) + guest->from * GRANULE;

    return (struct window){start, start + guest->length * GRANULE};
}

static char *next_older(const void *address)
{
    return (char *)((uintptr_t)guest_at(address)->next * GRANULE);
}

oct_zone *oct_guest_owner(const void *address)
{
    const struct guest *guest = guest_at(address);

    return guest ? guest->zone : span_at(address)->zone;
}

void oct_guest_each(oct_zone *zone, window_visitor *visit, void *context)
{
    for (char *start = zone->guests; start; start = next_older(start))
        visit(place_of(start), context);
}

/* The array doubles whenever the count reaches a power of two. */
static bool make_room(struct guests *guests)
{
    if (guests->count != 0 && !is_power_of_two(guests->count))
        return true;

    struct guest *array = oct_meta_alloc(max_size(2 * guests->count, 1) * sizeof *array);
    if (!array)
        return false;
    if (guests->of)
        memcpy(array, guests->of, guests->count * sizeof *array);
    oct_meta_free(guests->of);
    guests->of = array;
    return true;
}

/* Makes a guest of what has been taken from the parent, or else gives that back. */
static struct window lend(oct_zone *zone, struct window part)
{
    if (!part.start)
        return part;

    struct guests *guests = guests_of(part.start);
    if (!make_room(guests)) {
        oct_extent_give(tree_parent(zone), part);
        return (struct window){0};
    }

    guests->of[guests->count++] =
        (struct guest){.zone = zone,
                       .next = (uint64_t)(uintptr_t)zone->guests / GRANULE % ((uint64_t)1 << 44),
                       .from = offset_in(part.start, SEGMENT_SIZE) / GRANULE % 1024,
                       .length = window_size(part) / GRANULE % 1024};
    zone->guests = part.start;
    zone->held += window_size(part);
    oct_extent_route(span_at(part.start));
    return part;
}

/* Steps `gap` on to the next in a guest that ends at `end`, or returns false. */
static bool next_gap(struct window *gap, const char *end)
{
    char *at = gap->end;

    while (at < end && *length_at(at) != 0)
        at += oct_extent_block_length(at) * GRANULE;
    if (at >= end)
        return false;
    gap->start = at;
    gap->end = at + oct_marks_next(length_at(at), 0, distance(at, end) / GRANULE) * GRANULE;
    return true;
}

static struct window find_gap(const oct_zone *zone, struct window within, size_t size)
{
    for (char *start = zone->guests; start; start = next_older(start)) {
        const char *end = place_of(start).end;

        for (struct window gap = {.end = start}; next_gap(&gap, end);) {
            struct window part = {higher(gap.start, within.start), lower(gap.end, within.end)};

            if (part.start < part.end && window_size(part) >= size)
                return part;
        }
    }
    return (struct window){0};
}

/* The search takes time by the size of all guests, so a zone soon gives it up. */
static bool is_young(const oct_zone *zone)
{
    return zone->held <= YOUNG_SIZE;
}

struct window oct_guest_take(oct_zone *zone, const struct fit *fit)
{
    oct_zone *parent = tree_parent(zone);
    struct window part = {0};

    if (!zone->policy.borrows || zone->spans || fit->least > LARGEST_GUEST)
        return part;
    if (is_young(zone))
        part = find_gap(zone, (struct window){NULL, (char *)UINTPTR_MAX}, fit->least);
    if (part.start)
        return (struct window){part.start, part.start + min_size(window_size(part), fit->most)};

    size_t step = clamp_size(max_size(zone->held, zone->step), FIRST_GUEST, LARGEST_GUEST);
    struct fit loan = {.least = fit->least,
                       .most = max_size(round_up(step, OCT_SMALLEST_BLOCK), fit->least)};
    bool has_claim = zone->flags & ZONE_CHILD && zone->held + loan.most <= YOUNG_SIZE;
    if (!has_claim && !has_surplus(parent))
        return part;
    if (!zone->guests || parent->held <= mapping_unit())
        oct_bump_close(parent, &parent->cache);
    part = oct_extent_reuse(parent, &loan, true);
    if (!part.start && has_claim)
        part = oct_extent_grow(parent, &loan);
    part = lend(zone, part);
    return (struct window){part.start, part.start + min_size(window_size(part), fit->most)};
}

char *oct_guest_take_in(oct_zone *zone, struct window within, size_t size, bool may_borrow)
{
    oct_zone *parent = tree_parent(zone);

    if (!may_borrow) {
        size_t length = size / GRANULE;

        return within.end <= place_of(within.start - 1).end &&
                       oct_marks_next(length_at(within.start), 0, length) == length
                   ? within.start
                   : NULL;
    }

    char *start = is_young(zone) ? find_gap(zone, within, size).start : NULL;
    if (start)
        return start;
    oct_zone_cache_flush_in(parent, within);
    start = oct_extent_take_in(parent, within, size);
    return start ? lend(zone, (struct window){start, start + size}).start : NULL;
}

/* Returns its place. */
static struct window remove_newest(oct_zone *zone)
{
    struct guests *guests = guests_of(zone->guests);
    struct guest *guest = guest_at(zone->guests);
    struct window place = place_of(zone->guests);

    zone->guests = next_older(place.start);
    zone->held -= window_size(place);
    *guest = guests->of[--guests->count];
    if (guests->count == 0) {
        oct_meta_free(guests->of);
        guests->of = NULL;
        oct_extent_route(span_at(place.start));
    }
    return place;
}

void oct_guest_return_all(oct_zone *zone, bool with_blocks)
{
    while (zone->guests) {
        struct window place = remove_newest(zone);

        if (!with_blocks)
            memset(length_at(place.start), 0, window_size(place) / GRANULE);
        for (struct window gap = {.end = place.start}; next_gap(&gap, place.end);)
            oct_extent_give(tree_parent(zone), gap);
    }
}
