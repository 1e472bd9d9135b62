/* Choosing where placed blocks go. */
#include "place.h"

#include "interface.h"
#include "os/os.h"
#include "spot.h"
#include "tenant.h"

static size_t near_size(void)
{
    return min_size(oct_os_page_size(), SEGMENT_SIZE);
}

struct window oct_zones_page_of(const void *address)
{
    char *start = align_down(address, near_size());

    return (struct window){start, start + near_size()};
}

static struct spot spot_between(struct packed *packed, char *start, char *end, size_t length)
{
    size_t from = packed_position(packed, higher(start, packed->base));
    size_t to = min_size(packed_position(packed, end), packed->granules);

    return spot_in(packed, oct_packed_find(packed, from, to, length, false));
}

char *oct_place_beside(const struct block *neighbour, const struct request *request)
{
    struct window page = oct_zones_page_of(neighbour->start);
    struct span *span = neighbour->span;

    if (neighbour->packed) {
        size_t length = extent_length_for(neighbour->zone, request->size);

        if (!zone_admits(neighbour->zone, length * GRANULE))
            return NULL;
        return oct_extent_place(spot_between(neighbour->packed, page.start, page.end, length),
                                length, request);
    }
    if (is_mixed(span) && request->size <= LARGEST_MIXED)
        return oct_mixer_take_in(span, page, granules_for(request->size));
    if (span->shift == 0 || request->size > neighbour->capacity)
        return NULL;
    return oct_tray_take_in(span, page, request);
}

/* The start of a hole of `room` granules within one page of the nursery. */
static struct spot nursery_spot(struct packed *nursery, size_t room)
{
    struct spot spot = {NULL, NOWHERE};

    for (size_t offset = 0; nursery && !spot.packed && offset < SEGMENT_SIZE; offset += near_size())
        spot = spot_between(nursery, nursery->base + offset, nursery->base + offset + near_size(),
                            room);
    return spot;
}

/* A cluster starts only where half a page stays free behind it. */
static struct spot cluster_spot(oct_zone *zone, size_t length)
{
    size_t page = near_size() / GRANULE, room = min_size(length + page / 2, page);
    struct packed *nursery = zone->body ? zone->body->nursery : NULL;
    struct spot spot = nursery_spot(nursery, room);

    if (spot.packed)
        return spot;

    /* A hole of a page and a half has such a place, wherever the pages divide it. */
    spot = oct_spot_binned(zone, min_size(2 * room, MOST_BLOCKS));
    if (!spot.packed)
        return spot;
    zone->body->nursery = spot.packed;
    return nursery_spot(spot.packed, room);
}

char *oct_place_cluster(oct_zone *zone, const struct request *request)
{
    size_t length = extent_length_for(zone, request->size), dirty_bytes;
    bool packs_anyway =
        zone->flags & (ZONE_BUFFER | ZONE_NO_FREE) || (zone->flags & ZONE_CHILD && !zone->body);
    char *start = NULL;

    if (!packs_anyway && length * GRANULE < near_size() && zone_admits(zone, length * GRANULE))
        start = oct_extent_place(cluster_spot(zone, length), length, request);
    return start || zone->flags & ZONE_HOME ? start : oct_tenant_alloc(zone, request, &dirty_bytes);
}

static size_t member_size(const struct group *group, size_t i)
{
    return group->sizes ? group->sizes[i] : group->size;
}

char *oct_place_group(oct_zone *zone, const struct group *group)
{
    size_t total = 0;

    for (size_t i = 0; i < group->count; i++) {
        if (member_size(group, i) > LARGEST_EXTENT)
            return NULL;
        total += extent_length_for(zone, member_size(group, i));
        if (total > LARGEST_EXTENT / GRANULE)
            return NULL;
    }
    if (!zone_admits(zone, total * GRANULE))
        return NULL;

    struct spot spot = oct_spot_any(zone, total);
    if (!spot.packed)
        return NULL;
    oct_extent_take(spot, total);
    for (size_t i = 0; i < group->count; i++) {
        struct request request = {.size = member_size(group, i)};
        size_t length = extent_length_for(zone, request.size);

        if (i > 0)
            packed_divide(spot.packed, spot.position);
        group->blocks[i] = oct_extent_fill(spot, length, &request);
        spot.position += length;
    }
    return group->blocks[0];
}
