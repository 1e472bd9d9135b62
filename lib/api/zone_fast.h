/* The fast paths of allocating and freeing in a zone; see FAST_PATH. In a zone that is profiled,
 * the public calls' first try fails, and their second serves the blocks that are no samples. */
#ifndef OCT_ZONE_FAST_H
#define OCT_ZONE_FAST_H

#include "api.h"
#include "core/cache.h"
#include "core/large.h"
#include "zone/lot.h"
#include "zone/shard.h"

/* What the fast build does when zone_fast_malloc or zone_fast_free has failed. */
void *oct_zone_malloc_slow(oct_zone *zone, size_t size);
void oct_zone_free_slow(oct_zone *zone, void *block);

/* Whether a block may be freed without a word to the profiler. */
ALWAYS_INLINE bool is_no_sample(const void *block)
{
    return !is_profiling() || !may_be_sample(block);
}

ALWAYS_INLINE bool take_cached(oct_zone *zone, size_t fast_size, size_t size, void **block)
{
    size_t length = round_up(size, OCT_SMALLEST_BLOCK) / GRANULE;

    if (LIKELY(size - 1 < fast_size))
        return zone_cache_pop(zone->cache.lists, length, 0, block) ||
               zone_cache_bump(&zone->cache, length, length, 0, block);

    /* Whether a longer block is rounded to its class is for the slow path to say. */
    return size - 1 < LONGEST_CLASS * GRANULE && fast_size != 0 &&
           zone_cache_pop(zone->cache.lists, class_above(length), 0, block);
}

/* Takes a block from the zone cache, or returns false. Only a zone that has marks and no notes may
 * be `forced` to serve while it is watched. */
ALWAYS_INLINE bool zone_cached_malloc(bool locking, oct_zone *zone, bool forced, size_t size,
                                      void **block)
{
    if (locking)
        zone = this_shard(zone);
    if (UNLIKELY(!fast_lock(locking, zone->lock)))
        return false;

    bool done =
        take_cached(zone, forced ? LONGEST_EXACT * GRANULE : zone->policy.fast_size, size, block);
    fast_unlock(locking, zone->lock);
    return done;
}

ALWAYS_INLINE bool zone_fast_malloc(bool locking, oct_zone *zone, size_t size, void **block)
{
    return LIKELY(zone && !(locking && zone->policy.fast_size == 0)) &&
           zone_cached_malloc(locking, zone, false, size, block);
}

ALWAYS_INLINE bool zone_unsampled_malloc(oct_zone *zone, size_t size, void **block)
{
    struct sampler *sampler = &oct_thread.cache->sampler;

    if (!is_profiling() || !zone->policy.bumps || zone->policy.note_size ||
        !sampler_skips(sampler, size) || !FAST_PATH(zone_cached_malloc, zone, true, size, block))
        return false;
    sampler->countdown -= size;
    return true;
}

/* The map names no lists for the extents of a zone that is watched, so they must be `forced`. */
ALWAYS_INLINE bool cache_in_extent(void *address, bool forced)
{
    struct length_table *table = length_table_of(address);
    struct free_lists *lists = UNLIKELY(!table) ? NULL
                               : forced         ? extent_lists(own_span_at(address))
                                                : own_lists_in(table, address);

    return LIKELY(lists) &&
           zone_cache_push(lists, *length_in(table, address), address, length_in(table, address));
}

/* Puts a block of an extent in its zone's cache, or returns false. */
ALWAYS_INLINE bool zone_cached_free(bool locking, void *address, bool forced)
{
    if ((locking || forced) && UNLIKELY(own_kind_at(address) != KIND_EXTENT))
        return false;
    if (!locking)
        return cache_in_extent(address, forced);

    struct span *extent = own_span_at(address);
    struct lock *lock = load_relaxed(extent->lock);
    if (UNLIKELY(!lock || is_seal(lock) || !bias_enter(lock)))
        return false;

    bool done = LIKELY(load_relaxed(extent->lock) == lock) && cache_in_extent(address, forced);
    bias_leave(lock);
    return done;
}

ALWAYS_INLINE bool zone_fast_free(bool locking, void *address)
{
    return zone_cached_free(locking, address, false);
}

ALWAYS_INLINE bool zone_unsampled_free(void *address)
{
    return is_profiling() && !may_be_sample(address) && FAST_PATH(zone_cached_free, address, true);
}

/* The class of the live block of a mapped range that starts at `address` and has that bias in its
 * mark, or 0. */
ALWAYS_INLINE size_t class_in_range(const struct range *range, const void *address, size_t bias,
                                    uint8_t **mark)
{
    size_t position = block_number((const void *)distance(range->base, address), MIN_SHIFT);

    if (UNLIKELY(position >= range->pieces.granules))
        return 0;
    *mark = range->marks + position;
    return LIKELY(**mark - bias <= LENGTH_CLASSES) ? **mark - bias : 0;
}

/* Puts such a block in one of the range's caches, or returns false. */
ALWAYS_INLINE bool range_fast_free(bool locking, oct_zone *zone, struct zone_cache *cache,
                                   size_t bias, void *address)
{
    uint8_t *mark = NULL;

    if (UNLIKELY(!fast_lock(locking, zone->lock)))
        return false;

    const struct range *first = zone->range;
    size_t class = class_in_range(likely_range(zone, address), address, bias, &mark);
    size_t length = class_length(class);
    bool done = LIKELY(class != 0) && zone_cache_push(cache->lists, class, address, mark);
    if (LIKELY(done))
        range_remove_live(first, address, length);
    fast_unlock(locking, zone->lock);
    return done;
}

/* Makes a block in a vacant lot of a zone that has no notes, or returns false. */
ALWAYS_INLINE bool zone_lot_malloc(bool locking, oct_zone *zone, size_t size, void **block)
{
    if (zone->policy.fast_size == 0 || size - SEGMENT_SIZE - 1 >= LARGEST_LOT - SEGMENT_SIZE)
        return false;
    if (locking)
        zone = this_shard(zone);
    if (UNLIKELY(!fast_lock(locking, zone->lock)))
        return false;
    if (!lots_of(zone))
        *block = NULL;
    else if (!range_of(zone))
        *block = lot_occupy(zone, false, large_capacity(size), OCT_FAMILY_MALLOC);
    else
        *block = size > SMALLEST_LOT
                     ? lot_occupy(zone, true, round_up(size, OCT_SMALLEST_BLOCK), OCT_FAMILY_MALLOC)
                     : NULL;
    fast_unlock(locking, zone->lock);
    return *block;
}

/* These free a block that stays in its lot, or return false. */
ALWAYS_INLINE bool span_lot_free(bool locking, void *address)
{
    if (own_kind_at(address) != KIND_ZONE_LARGE)
        return false;

    struct span *span = own_span_at(address);
    struct lock *lock = load_relaxed(span->lock);
    if (locking && UNLIKELY(!lock || is_seal(lock) || !bias_enter(lock)))
        return false;

    oct_zone *zone = !locking || load_relaxed(span->lock) == lock ? span->zone : NULL;
    struct lot *lot = zone ? lot_numbered(lots_of(zone), span->used, address) : NULL;
    bool done = lot && lot->used > 0 && lot_vacate(zone, lot, NULL);
    fast_unlock(locking, lock);
    return done;
}

ALWAYS_INLINE bool range_lot_free(bool locking, oct_zone *zone, size_t bias, void *address)
{
    if (UNLIKELY(!fast_lock(locking, zone->lock)))
        return false;

    const struct range *range = likely_range(zone, address);
    uint8_t *mark =
        range_holds(range, address) ? range->marks + range_position(range, address) : NULL;
    struct lot *lot = mark && *mark == MARK_LONG + bias
                          ? lot_numbered(zone->body->lots, *lot_number_in(range, address), address)
                          : NULL;
    bool done = lot && lot_vacate(zone, lot, mark);
    fast_unlock(locking, zone->lock);
    return done;
}

#endif
