/* Placement: blocks near one another, and groups. */
#include "alloc.h"
#include "core/cache.h"
#include "interface.h"
#include "os/os.h"

static size_t near_size(void)
{
    return min_size(oct_os_page_size(), SEGMENT_SIZE);
}

struct window oct_zones_page_of(const void *address)
{
    char *start = align_down(address, near_size());

    return (struct window){start, start + near_size()};
}

/* Counts granules that have been taken, if any, and makes a block of them. */
static char *enter(oct_zone *zone, char *start, size_t length, const struct request *request)
{
    if (!start)
        return NULL;
    zone->charge += length * GRANULE;
    zone->blocks++;
    return block_begin(zone, start, length, request);
}

char *oct_zones_alloc_beside(const struct block *neighbour, const struct request *request)
{
    oct_zone *zone = neighbour->zone;
    struct window page = oct_zones_page_of(neighbour->start), region = bump_region(&zone->cache);
    size_t length = length_for(zone, request->size), size = length * GRANULE;

    if (size >= near_size() || !oct_zones_shrinks_in_place(neighbour))
        return NULL;
    if (window_size(region) >= size && distance(page.start, region.start) <= near_size() - size)
        return block_begin(zone, oct_zone_alloc_granules(zone, length), length, request);
    if (!zone_admits(zone, size))
        return NULL;
    if (!range_of(zone) && is_borrowed(zone, neighbour->start)) {
        oct_bump_close(zone, &zone->cache);
        return enter(zone, oct_guest_take_in(zone, page, size, true), length, request);
    }

    char *start = space_take_in(zone, page, size);
    if (!start) {
        oct_zone_cache_flush_in(zone, page);
        start = space_take_in(zone, page, size);
    }
    return enter(zone, start, length, request);
}

/* Takes `size` bytes at the start of a hole of `room` within one page of the nursery. */
static char *take_from_nursery(oct_zone *zone, size_t size, size_t room)
{
    struct span *nursery = zone->body->nursery;
    char *start = NULL;

    for (size_t offset = 0; nursery && !start && offset < SEGMENT_SIZE; offset += near_size())
        start = oct_extent_take_in(zone, oct_zones_page_of(nursery->start + offset), room);
    if (start) {
        oct_extent_give(zone, (struct window){start + size, start + room});
        oct_extent_withhold(nursery);
    }
    return start;
}

/* A cluster starts only where half a page stays free behind it. Its extent is withheld from other
 * allocations until something in it is freed. */
static char *start_cluster(oct_zone *zone, size_t size)
{
    size_t room = min_size(size + near_size() / 2, near_size());
    char *start = take_from_nursery(zone, size, room);

    if (start)
        return start;

    /* Twice the room has such a place, wherever the pages divide it. */
    struct fit fit = {.least = min_size(2 * room, SEGMENT_SIZE)};
    fit.most = fit.least;

    struct window hole = oct_extent_reuse(zone, &fit, true);
    if (!hole.start && !(hole = oct_extent_grow(zone, &fit)).start)
        return NULL;

    char *next_page = oct_zones_page_of(hole.start).end;
    start = distance(hole.start, next_page) >= room ? hole.start : next_page;
    oct_extent_give(zone, (struct window){hole.start, start});
    oct_extent_give(zone, (struct window){start + size, hole.end});
    zone->body->nursery = span_at(start);
    oct_extent_withhold(zone->body->nursery);
    return start;
}

char *oct_zones_alloc_cluster(oct_zone *zone, const struct request *request)
{
    zone = is_default_zone(zone) ? this_home() : zone;
    lock_acquire(zone->lock);

    size_t length = length_for(zone, request->size), size = length * GRANULE;
    bool packs_anyway = zone->flags & (ZONE_CONTIGUOUS | ZONE_NO_FREE) ||
                        (zone->flags & ZONE_CHILD && !zone->spans);
    char *start = NULL;
    if (!packs_anyway && size < near_size() && zone_admits(zone, size) && oct_zone_make_body(zone))
        start = enter(zone, start_cluster(zone, size), length, request);
    lock_release(zone->lock);
    return start;
}

static size_t member_size(const struct group *group, size_t i)
{
    return group->sizes ? group->sizes[i] : group->size;
}

static char *place_group(oct_zone *zone, const struct group *group)
{
    size_t total = 0;

    for (size_t i = 0; i < group->count; i++) {
        if (member_size(group, i) > LARGEST_GROUP)
            return NULL;
        total += length_for(zone, member_size(group, i));
        if (total > LARGEST_GROUP / GRANULE)
            return NULL;
    }

    char *start = oct_zone_alloc_granules(zone, total);
    if (!start)
        return NULL;
    zone->blocks += group->count - 1;
    for (size_t i = 0; i < group->count; i++) {
        struct request request = {.size = member_size(group, i)};
        size_t length = length_for(zone, request.size);

        group->blocks[i] = block_begin(zone, start, length, &request);
        start += length * GRANULE;
    }
    return group->blocks[0];
}

char *oct_zones_alloc_group(oct_zone *zone, const struct group *group)
{
    if (!oct_zones_in_buffer(zone))
        oct_cache_warm_up();
    zone = is_default_zone(zone) ? this_home() : zone;
    lock_acquire(zone->lock);
    char *start = place_group(zone, group);
    lock_release(zone->lock);
    return start;
}
