/* Threads that keep meeting at a zone's lock get shards: hidden zones, one for each arena, that
 * allocate in its name under their home's lock. A shard lasts until its zone is reset or ends. A
 * zone with a limit gets none, since a limit needs one count. For the row zone-churn-shared. */
#ifndef OCT_SHARD_H
#define OCT_SHARD_H

#include "tree.h"

struct shards {
    _Atomic(oct_zone *) of[MAX_ARENAS];
    _Atomic(oct_zone *) roomy; /* the zone or a shard that has a surplus of holes, or NULL */
};

ALWAYS_INLINE struct shards *shards_of(oct_zone *zone)
{
    return zone->policy.may_shard ? atomic_load_explicit(&zone->shards, memory_order_acquire)
                                  : NULL;
}

/* This thread's shard of the zone, or else the zone. */
ALWAYS_INLINE oct_zone *this_shard(oct_zone *zone)
{
    struct shards *shards = shards_of(zone);
    oct_zone *shard =
        shards ? atomic_load_explicit(&shards->of[oct_thread.arena], memory_order_acquire) : NULL;

    return shard ? shard : zone;
}

/* This thread had to wait for the zone's lock, and holds it now. It may get a shard. */
void oct_shard_note_contention(oct_zone *zone);

/* Visits the zone, and then its shards. The caller holds the zone's lock. */
void oct_shard_each(oct_zone *zone, zone_visitor *visit, void *context);

/* Call with the locks of the zone and its shards, after its limit has changed. Under a limit the
 * shards pass their blocks to the zone, and refuse to allocate. */
void oct_shard_heed_limit(oct_zone *zone);

/* Destroys or merges each shard. The caller holds the zone's lock, and no other thread is in a call
 * that names it. */
typedef void shard_ender(oct_zone *shard);
void oct_shard_end_each(oct_zone *zone, shard_ender *end);

ALWAYS_INLINE void shards_end(oct_zone *zone, shard_ender *end)
{
    if (UNLIKELY(shards_of(zone)))
        oct_shard_end_each(zone, end);
}

#endif
