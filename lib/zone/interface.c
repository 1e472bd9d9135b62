/* The calls of interface.h that lock a zone, or visit them all. */
#include "base/check_hooks.h"
#include "core/cache.h"
#include "core/large.h"
#include "lane.h"
#include "place.h"
#include "supply.h"
#include "tenant.h"

/* A zone takes its spans from the arena of the calling thread, which gets one with its cache. */
static void warm_up_for(const oct_zone *zone)
{
    if (!zone || !(zone->flags & ZONE_CONTIGUOUS))
        oct_cache_warm_up();
}

static char *alloc_in(oct_zone *zone, const struct request *request, size_t *dirty_bytes)
{
    bool clashed = lock_is_taken(zone->lock);

    lock_acquire(zone->lock);
    if (UNLIKELY(clashed))
        oct_lane_note_clash(zone);

    char *start = oct_tenant_alloc(zone, request, dirty_bytes);
    lock_release(zone->lock);
    return start;
}

char *oct_zones_alloc(oct_zone *zone, const struct request *request, size_t *dirty_bytes)
{
    warm_up_for(zone);

    oct_zone *lane = this_lane(zone);
    char *start = alloc_in(lane, request, dirty_bytes);
    if (!start && lane != zone)
        start = alloc_in(zone, request, dirty_bytes);
    *dirty_bytes = min_size(*dirty_bytes, request->size);
    return start;
}

static bool is_full(oct_zone *zone, size_t size)
{
    return zone->flags & ZONE_CONTIGUOUS || !zone_admits(zone, rounded_size(size));
}

char *oct_zones_alloc_with(const struct block *block, const struct request *request,
                           enum refusal *refusal)
{
    struct block current = *block;
    size_t dirty_bytes;
    char *start = NULL;

    if (block->span) {
        oct_cache_warm_up();
        oct_zones_locate(oct_map_lock_span(block->start), block->start, &current);
    } else {
        lock_acquire(block->zone->lock);
    }
    *refusal = REFUSED_DEFAULT_ZONE;
    if (!is_default_zone(current.zone)) {
        start = oct_tenant_alloc(current.zone, request, &dirty_bytes);
        *refusal =
            !start && is_full(current.zone, request->size) ? REFUSED_ZONE_FULL : REFUSED_NO_MEMORY;
    }
    lock_release(current.zone->lock);
    return start;
}

char *oct_zones_alloc_beside(const struct block *neighbour, const struct request *request)
{
    return oct_place_beside(neighbour, request);
}

char *oct_zones_alloc_cluster(oct_zone *zone, const struct request *request)
{
    zone = is_default_zone(zone) ? this_home() : zone;
    lock_acquire(zone->lock);
    char *start = oct_place_cluster(zone, request);
    lock_release(zone->lock);
    return start;
}

char *oct_zones_alloc_group(oct_zone *zone, const struct group *group)
{
    warm_up_for(zone);
    zone = is_default_zone(zone) ? this_home() : zone;
    lock_acquire(zone->lock);
    char *start = oct_place_group(zone, group);
    if (!start && zone->flags & ZONE_RANGE) {
        oct_tenant_tidy(zone);
        start = oct_place_group(zone, group);
    }
    lock_release(zone->lock);
    return start;
}

bool oct_zones_is_full(oct_zone *zone, size_t size)
{
    lock_acquire(zone->lock);
    bool full = is_full(zone, size);
    lock_release(zone->lock);
    return full;
}

bool oct_zones_in_buffer(const oct_zone *zone)
{
    return zone && zone->flags & ZONE_BUFFER;
}

struct lock *oct_zones_lock_buffer(oct_zone *zone, const void *address, struct block *block,
                                   enum finding *finding)
{
    struct packed *packed = oct_zones_in_buffer(zone) ? packed_of_link(zone->extents) : NULL;

    if (!packed || distance(packed->base, address) >= packed_size(packed))
        return NULL;
    lock_acquire(zone->lock);
    *block = (struct block){0};
    *finding = oct_extent_locate(packed, address, block);
    return zone->lock;
}

bool oct_zones_shrinks_in_place(const struct block *block)
{
    return block->packed != NULL;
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

struct pool_visit {
    void (*visit)(struct pool *pool, void *context);
    void *context;
};

static void visit_range(oct_zone *zone, void *context)
{
    const struct pool_visit *pools = context;

    if (zone->flags & ZONE_RANGE)
        pools->visit(&range_of(zone)->pool, pools->context);
}

void oct_zones_each_pool(void (*visit)(struct pool *pool, void *context), void *context)
{
    oct_lineage_each(visit_range, &(struct pool_visit){visit, context});
}

void oct_zones_each_lock(lock_action *action, void *context)
{
    oct_lineage_each_lock(action, context);
}

static void trim_zone(oct_zone *zone, void *context)
{
    (void)context;
    if (OCT_CHECKING)
        oct_checked_drain_zone(zone);
    if (zone->body) {
        zone_settle(zone);
        oct_supply_drop_reserve(zone);
    }
}

void oct_zones_trim(void)
{
    oct_lineage_drop_relics();
    oct_lineage_each(trim_zone, NULL);
}

void oct_zones_lock(oct_zone *zone)
{
    oct_lane_lock_all(zone);
}

void oct_zones_unlock(oct_zone *zone)
{
    oct_lane_unlock_all(zone);
}
