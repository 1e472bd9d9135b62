/* The calls of interface.h that choose and lock a zone, or visit them all. */
#include "interface.h"

#include "alloc.h"
#include "base/check_hooks.h"
#include "core/arena.h"
#include "core/cache.h"
#include "core/large.h"
#include "shard.h"

static char *alloc_in(oct_zone *zone, const struct request *request, size_t *dirty_bytes)
{
    bool contended = lock_is_taken(zone->lock);

    lock_acquire(zone->lock);
    if (UNLIKELY(contended))
        oct_shard_note_contention(zone);

    char *start = oct_zone_alloc_block(zone, request, dirty_bytes);
    lock_release(zone->lock);
    return start;
}

static void advertise_surplus(oct_zone *shard, void *context)
{
    (void)context;
    if (has_surplus(shard))
        oct_shard_advertise(shard, true);
}

/* Uses the holes of a shard that has too many, until they are few or too short. Only one shard is
 * advertised at a time, so one that has run out passes the turn on. */
static char *alloc_in_roomy(oct_zone *roomy, const struct request *request, size_t *dirty_bytes)
{
    lock_acquire(roomy->lock);
    size_t held = roomy->held;
    char *start = oct_zone_alloc_block(roomy, request, dirty_bytes);
    bool has_run_out = !has_surplus(roomy);
    if (roomy->held > held || has_run_out)
        oct_shard_advertise(roomy, false);
    lock_release(roomy->lock);
    if (has_run_out) {
        oct_zone *zone = public_zone(roomy);

        oct_zones_lock(zone);
        oct_shard_each(zone, advertise_surplus, NULL);
        oct_zones_unlock(zone);
    }
    return start;
}

char *oct_zones_alloc(oct_zone *zone, const struct request *request, size_t *dirty_bytes)
{
    /* A zone takes its spans from the arena of the calling thread, which gets one with its cache.
     */
    if (!oct_zones_in_buffer(zone))
        oct_cache_warm_up();

    struct shards *shards = shards_of(zone);
    char *start = NULL;
    if (UNLIKELY(shards)) {
        oct_zone *shard = this_shard(zone), *roomy = atomic_load(&shards->roomy);

        if (roomy && !is_large_request(zone, request))
            start = alloc_in_roomy(roomy, request, dirty_bytes);
        if (!start && shard != zone)
            start = alloc_in(shard, request, dirty_bytes);
    }
    return start ? start : alloc_in(zone, request, dirty_bytes);
}

static bool is_full(oct_zone *zone, size_t size)
{
    if (has_parts(zone))
        return size >= min_size(parts_of(zone)->unclaimed, oct_zone_credit(zone));
    if (zone->flags & ZONE_CONTIGUOUS)
        return zone->flags & ZONE_BUFFER || oct_resident_allows(size + 2 * mapping_unit());
    return !zone_admits(zone,
                        is_small(size) ? length_for(zone, size) * GRANULE : large_capacity(size));
}

bool oct_zones_is_full(oct_zone *zone, size_t size)
{
    lock_acquire(zone->lock);
    bool full = is_full(zone, size);
    lock_release(zone->lock);
    return full;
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
        start = oct_zone_alloc_block(current.zone, request, &dirty_bytes);
        *refusal =
            !start && is_full(current.zone, request->size) ? REFUSED_ZONE_FULL : REFUSED_NO_MEMORY;
    }
    lock_release(current.zone->lock);
    return start;
}

size_t oct_zones_good_size(oct_zone *zone, size_t size)
{
    struct request request = {.size = size};

    if (zone->policy.note_size)
        return size;
    if (is_large_request(zone, &request))
        return large_capacity(size);
    lock_acquire(zone->lock);
    size_t length = oct_zone_preferred_length(zone, &request);
    lock_release(zone->lock);
    return length * GRANULE;
}

size_t oct_zones_capacity(const oct_zone *zone)
{
    return zone->flags & ZONE_RANGE ? mapped_of(zone->range)->capacity : SIZE_MAX;
}

bool oct_zones_in_buffer(const oct_zone *zone)
{
    return zone && zone->flags & ZONE_BUFFER;
}

/* A mapped range is in the map too, but this way is quicker. */
struct lock *oct_zones_lock_buffer(oct_zone *zone, const void *address, struct block *block,
                                   enum finding *finding)
{
    const struct range *range = range_of(zone);

    if (!range || (!has_parts(zone) && !range_holds(range, address)))
        return NULL;
    lock_acquire(zone->lock);
    if (!range_holds(range_at(zone, address), address))
        return lock_switch(zone->lock, NULL);
    *finding = oct_contiguous_locate(zone, address, block);
    return zone->lock;
}

void oct_zones_each_lock(lock_action *action, void *context)
{
    oct_tree_each_lock(action, context);
    oct_record_each_lock(action, context);
}

static void trim_zone(oct_zone *zone, void *context)
{
    (void)context;
    if (OCT_CHECKING)
        oct_checked_drain_zone(zone);
    oct_zone_cache_flush(zone);
    if (zone->body)
        zone->body->bonus = zone->body->spilled = 0;
    if (has_parts(zone))
        oct_parts_end_empty(zone);
    else if (zone->flags & ZONE_RANGE)
        oct_mapped_purge(zone);
}

void oct_zones_trim(void)
{
    for (unsigned arena = 0; arena < load_relaxed(oct_arena_count); arena++) {
        struct home *home = home_of(arena);

        if (home->cached)
            oct_tree_drop_cached(home->cached);
        home->cached = NULL;
    }
    oct_tree_each(trim_zone, NULL);
}
