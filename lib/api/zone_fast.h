/* The fast paths of allocating and freeing in a zone; see FAST_PATH. */
#ifndef OCT_ZONE_FAST_H
#define OCT_ZONE_FAST_H

#include "api.h"
#include "zone/lane.h"

/* What the fast build does when zone_fast_malloc or zone_fast_free has failed. */
void *oct_zone_malloc_slow(oct_zone *zone, size_t size);
void oct_zone_free_slow(oct_zone *zone, void *block);

#define SLOW_KINDS (ZONE_HOME | ZONE_EXACT | ZONE_BUFFER)

/* Whatever a mixer has at hand may be handed out, so the zone's kind is not tested first. */
ALWAYS_INLINE bool take_at_hand(oct_zone *zone, size_t size, void **block)
{
    struct slots taken;

    if (ZONES_MIX && LIKELY(size - 1 < LARGEST_MIXED) && LIKELY(zone->body) &&
        LIKELY(mixer_take(&zone->body->mixer, (size + GRANULE - 1) / GRANULE, block)))
        return true;
    if (UNLIKELY(zone->flags & SLOW_KINDS || !is_small(size)))
        return false;
    if (zone->body &&
        tray_take(zone_tray(zone, binary_class_of(size), false), binary_class_of(size), &taken)) {
        *block = taken.block;
        return true;
    }
    return zone->extents && (zone->flags & (ZONE_CHILD | ZONE_NO_FREE)) != ZONE_CHILD &&
           tenant_from_frontier(zone, size, block);
}

/* Takes a small block that is at hand or at a frontier, or returns false. */
ALWAYS_INLINE bool zone_fast_malloc(bool locking, oct_zone *zone, size_t size, void **block)
{
    if (UNLIKELY(!zone || (locking && zone->flags & SLOW_KINDS)))
        return false;
    if (locking)
        zone = this_lane(zone);
    if (UNLIKELY(!fast_lock(locking, zone->lock)))
        return false;

    bool done = take_at_hand(zone, size, block);
    fast_unlock(locking, zone->lock);
    return done;
}

ALWAYS_INLINE bool stash_in_mixer(void *address)
{
    struct length_table *table = ZONES_MIX ? length_table_of(address) : NULL;

    return LIKELY(table) && mixer_stash(table, address);
}

ALWAYS_INLINE bool stash_in_tray(void *address)
{
    struct slots slot;

    if (UNLIKELY(own_kind_at(address) != KIND_ZONE_SLAB))
        return false;

    struct span *segment = own_span_at(address);
    return LIKELY(!segment->notes) && segment_slot(segment, address, false, &slot) &&
           tray_stash(segment->tray, slot, false);
}

/* A no-free zone has no stashes, so its blocks are left to the slow path. */
ALWAYS_INLINE bool zone_fast_free(bool locking, void *address)
{
    if (!locking)
        return LIKELY(stash_in_mixer(address)) || stash_in_tray(address);

    size_t kind = own_kind_at(address);
    if (UNLIKELY(kind != KIND_MIXED && kind != KIND_ZONE_SLAB))
        return false;

    struct span *segment = own_span_at(address);
    struct lock *guard = load_relaxed(segment->lock);
    if (UNLIKELY(!guard || is_seal(guard) || !bias_enter(guard)))
        return false;

    bool done = LIKELY(load_relaxed(segment->lock) == guard) &&
                (kind == KIND_MIXED ? stash_in_mixer(address) : stash_in_tray(address));
    bias_leave(guard);
    return done;
}

#endif
