/* The zone cache: a free list for each class of length, and a bump region for when that is empty.
 * Blocks that are freed in the order of their addresses may join a trail instead, and so come back
 * as a bump region. The lists are arrays, so a freed block is neither read nor written. Cached
 * memory is in use as far as the extents and ranges know, and is not live, since it has no marks.
 * The caller holds the zone's lock. */
#ifndef OCT_ZONE_CACHE_H
#define OCT_ZONE_CACHE_H

#include "zone.h"

struct cached {
    char *block;
    uint8_t *mark;
};

/* Adjacent blocks that were freed from the lowest up, and are cached as one. All zeros is none. */
struct trail {
    char *start, *end, *limit;
    size_t blocks;
};

/* bottoms[i] <= tops[i] <= ends[i], and all three are NULL where i is no class. */
struct free_lists {
    struct cached *bottoms[MARK_LIMIT], *tops[MARK_LIMIT], *ends[MARK_LIMIT];
    uint64_t in_use[2]; /* the lists that have arrays */
    struct trail trail;
};

/* Refuses every push and pop. */
extern INTERNAL struct free_lists oct_no_lists;

/* A bump pointer is the number of a granule times this, plus the count of blocks that it has
 * passed: so one addition moves it and counts. `bump_end` has the highest count. */
#define BUMP_STEP      ((uint64_t)1 << 16)
#define LARGEST_REGION (256 * KIB)

_Static_assert(2 * LARGEST_REGION / GRANULE < BUMP_STEP, "a region's count cannot overflow");

/* In these two the block gets the mark `class + bias`. */
ALWAYS_INLINE bool zone_cache_pop(struct free_lists *lists, size_t class, size_t bias, void **block)
{
    struct cached *top = lists->tops[class];

    /* The bump path is the fall-through: zone-cycle feels a taken branch, and churn does not. */
    if (LIKELY(top == lists->bottoms[class]))
        return false;
    lists->tops[class] = --top;
    *block = top->block;
    *top->mark = (uint8_t)(class + bias);
    return true;
}

ALWAYS_INLINE bool zone_cache_bump(struct zone_cache *cache, size_t length, size_t class,
                                   size_t bias, void **block)
{
    uint64_t bump = cache->bump, next = bump + length * BUMP_STEP + 1;

    if (UNLIKELY(next > cache->bump_end))
        return false;
    cache->bump = next;

    uintptr_t granule = (uintptr_t)(bump / BUMP_STEP);
    *(uint8_t *)(cache->marks_origin + granule) = (uint8_t)(class + bias);
    *block = (void *)(granule * GRANULE);
    return true;
}

ALWAYS_INLINE bool trail_extend(struct trail *trail, size_t class, char *block, uint8_t *mark)
{
    size_t size = class_length(class) * GRANULE;

    if (UNLIKELY(size - 1 >= distance(block, trail->limit)))
        return false;
    trail->end = block + size;
    trail->blocks++;
    *mark = 0;
    return true;
}

/* Frees a live block, or returns false. `class` is below MARK_LIMIT. */
ALWAYS_INLINE bool zone_cache_push(struct free_lists *lists, size_t class, void *block,
                                   uint8_t *mark)
{
    if (UNLIKELY(block == lists->trail.end))
        return trail_extend(&lists->trail, class, block, mark);

    struct cached *top = lists->tops[class];
    if (UNLIKELY(top == lists->ends[class]))
        return false;
    *top = (struct cached){block, mark};
    lists->tops[class] = top + 1;
    *mark = 0;
    return true;
}

/* What is left of the bump region. */
static inline struct window bump_region(const struct zone_cache *cache)
{
    return (struct window){(char *)((uintptr_t)(cache->bump / BUMP_STEP) * GRANULE),
                           (char *)((uintptr_t)(cache->bump_end / BUMP_STEP) * GRANULE)};
}

/* Makes granules that have been taken the bump region, which is closed. `marks` are theirs. */
static inline void bump_open(oct_zone *zone, struct zone_cache *cache, struct window region,
                             const uint8_t *marks)
{
    uintptr_t granule = (uintptr_t)region.start / GRANULE;

    cache->bump = granule * BUMP_STEP;
    cache->bump_end = (granule + window_size(region) / GRANULE + 1) * BUMP_STEP - 1;
    cache->marks_origin = (uintptr_t)marks - granule;
    zone->charge += window_size(region);
}

/* Closes the bump region. The first makes a hole of what is left, and the second returns it. */
void oct_bump_close(oct_zone *zone, struct zone_cache *cache);
struct window oct_bump_detach(oct_zone *zone, struct zone_cache *cache);

/* Makes room for a block that zone_cache_push has refused, if the budget allows. If not, it flushes
 * the lists. */
bool oct_zone_cache_admit(oct_zone *zone, struct zone_cache *cache, size_t class, char *block);

/* Fills a list from holes in the extents, if the budget allows. For the row zone-halves-l. */
void oct_zone_cache_stock(oct_zone *zone, size_t class);

/* Call when the zone has shrunk: flushes the lists if they are now over the budget. */
void oct_zone_cache_review(oct_zone *zone);

/* Call when the zone has had to search for `bytes`, for a block of that length in granules. */
void oct_zone_cache_note_miss(oct_zone *zone, size_t length, size_t bytes);

/* Flushes the lists if they hold so much that the zone should not grow. Returns whether it did.
 * Without it a zone holds four times as much in the test drifting_sizes_do_not_pile_up. */
bool oct_zone_cache_yield(oct_zone *zone);

/* Makes holes of all that is cached, or of at least what reaches into a window. The first returns
 * whether there was any. */
bool oct_zone_cache_flush(oct_zone *zone);
void oct_zone_cache_flush_in(oct_zone *zone, struct window window);

/* Leaves the zone with no cache and no grant, as if nothing had been cached. */
void oct_zone_cache_forget(oct_zone *zone);

/* Visits each cached block and trail, and what is left of each bump region and lot. */
typedef void window_visitor(struct window window, void *context);
void oct_zone_cache_each(oct_zone *zone, window_visitor *visit, void *context);

/* Whether a holder with this grant may keep `bytes` of free memory resident, `earned` of them on
 * account of its live blocks. Adjusts the grant. */
bool oct_zone_may_keep(size_t *granted, size_t bytes, size_t earned);

/* ---- trail.c ---- */

static inline size_t trail_size(const struct trail *trail)
{
    return distance(trail->start, trail->end);
}

/* Starts an empty trail of up to `most` bytes, at the start or the end of a live block. */
void oct_trail_open(const oct_zone *zone, struct trail *trail, char *block, size_t offset,
                    size_t most);

bool oct_trail_has_paid(const oct_zone *zone, const struct trail *trail);

/* Visits each piece that it has in a range, or else the whole. */
void oct_trail_each(const oct_zone *zone, const struct trail *trail, window_visitor *visit,
                    void *context);

/* Makes a hole of it. */
void oct_trail_close(oct_zone *zone, struct trail *trail);

/* ---- The accounts ---- */

struct live {
    size_t blocks, bytes;
};

struct live oct_zone_live(oct_zone *zone);
size_t oct_zone_peak(oct_zone *zone);

/* How much more the limit and the capacity allow to be charged. */
size_t oct_zone_credit(const oct_zone *zone);

/* What a zone takes its credit for, when it decides how much speed may cost (beside-host on wasm).
 */
static inline size_t zone_leeway(const oct_zone *zone)
{
    return zone->flags & ZONE_PART ? 16 * min_size(oct_zone_credit(zone), SIZE_MAX / 16)
                                   : oct_zone_credit(zone);
}

/* Whether they leave room for `bytes` more, if need be after a flush. */
static inline bool zone_admits(oct_zone *zone, size_t bytes)
{
    return bytes <= oct_zone_credit(zone) ||
           (oct_zone_cache_flush(zone) && bytes <= oct_zone_credit(zone));
}

static inline void zone_refund(oct_zone *zone, size_t bytes)
{
    if (zone->charge > zone->earlier_peak)
        zone->earlier_peak = oct_zone_peak(zone);
    zone->charge -= bytes;
}

#endif
