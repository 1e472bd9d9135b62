/* Opening, visiting and ending a zone's shards. */
#include "shard.h"

#include "core/meta.h"
#include "interface.h"
#include "space.h"

#define CONTENTION_PER_SHARD 16

static void open_shard(oct_zone *zone)
{
    struct shards *shards = shards_of(zone);

    if (!shards && !(shards = oct_meta_calloc(sizeof *shards)))
        return;
    atomic_store(&zone->shards, shards);
    if (!atomic_load(&shards->of[oct_thread.arena]))
        atomic_store(&shards->of[oct_thread.arena], oct_tree_create_shard(zone));
}

/* A zone that has no body yet is better off on one page. */
void oct_shard_note_contention(oct_zone *zone)
{
    if (zone->policy.may_shard && zone->limit == SIZE_MAX && zone->body &&
        ++zone->body->contention % CONTENTION_PER_SHARD == 0)
        open_shard(zone);
}

void oct_shard_advertise(oct_zone *zone, bool has_room)
{
    struct shards *shards = shards_of(zone->flags & ZONE_SHARD ? zone->parent : zone);

    if (shards && (load_relaxed(shards->roomy) == zone) != has_room)
        atomic_store(&shards->roomy, has_room ? zone : NULL);
}

/* In the order of their locks. */
static void each_shard(oct_zone *zone, zone_visitor *visit, void *context)
{
    struct shards *shards = shards_of(zone);

    for (size_t arena = 0; shards && arena < MAX_ARENAS; arena++)
        if (load_relaxed(shards->of[arena]))
            visit(load_relaxed(shards->of[arena]), context);
}

void oct_shard_each(oct_zone *zone, zone_visitor *visit, void *context)
{
    visit(zone, context);
    each_shard(zone, visit, context);
}

static void lock(oct_zone *zone, void *context)
{
    (void)context;
    lock_acquire(zone->lock);
}

static void unlock(oct_zone *zone, void *context)
{
    (void)context;
    lock_release(zone->lock);
}

void oct_zones_lock(oct_zone *zone)
{
    oct_shard_each(zone, lock, NULL);
}

void oct_zones_unlock(oct_zone *zone)
{
    each_shard(zone, unlock, NULL);
    unlock(zone, NULL);
}

/* The shard's record stays, for another thread may be about to try it. */
static void heed_limit(oct_zone *shard, void *context)
{
    (void)context;
    shard->limit = shard->parent->limit == SIZE_MAX ? SIZE_MAX : 0;
    if (shard->limit == 0)
        oct_tree_bequeath(shard, shard->parent);
}

void oct_shard_heed_limit(oct_zone *zone)
{
    each_shard(zone, heed_limit, NULL);
}

static void end_shard(oct_zone *shard, void *end)
{
    (*(shard_ender **)end)(shard);
}

void oct_shard_end_each(oct_zone *zone, shard_ender *end)
{
    struct shards *shards = shards_of(zone);

    each_shard(zone, end_shard, (void *)&end);
    store_relaxed(zone->shards, NULL);
    oct_meta_free(shards);
}
