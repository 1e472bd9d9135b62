/* The public calls that allocate and free in a zone. */
#include "api.h"
#include "fast.h"
#include "zone_fast.h"

ALWAYS_INLINE void *alloc(oct_zone *zone, const struct request *request)
{
    if (OCT_CHECKING)
        return oct_checked_alloc(zone, request, THIS_CALL("a zone allocation"));
    return oct_zone_is_usable(zone) ? oct_block_alloc(zone, request) : NULL;
}

NO_INLINE static void *alloc_plainly(oct_zone *zone, size_t size)
{
    return alloc(zone, &(struct request){.size = size});
}

NO_INLINE void *oct_zone_malloc_slow(oct_zone *zone, size_t size)
{
    void *block = NULL;

    if (is_default_zone(zone))
        return oct_malloc(size);
    return zone_unsampled_malloc(zone, size, &block) ||
                   FAST_PATH(zone_lot_malloc, zone, size, &block)
               ? block
               : alloc_plainly(zone, size);
}

void *oct_zone_malloc(oct_zone *zone, size_t size)
{
    if (OCT_CHECKING)
        return alloc(zone, &(struct request){.size = size});

    void *block;

    return LIKELY(FAST_PATH(zone_fast_malloc, zone, size, &block))
               ? block
               : oct_zone_malloc_slow(zone, size);
}

/* The usable size of what zone_fast_malloc gives. */
static size_t cached_size(size_t size)
{
    return class_length(class_above(round_up(size, OCT_SMALLEST_BLOCK) / GRANULE)) * GRANULE;
}

NO_INLINE static void *calloc_slow(oct_zone *zone, size_t size)
{
    void *block = NULL;

    if (zone_unsampled_malloc(zone, size, &block))
        return memset(block, 0, cached_size(size));
    return alloc(zone, &(struct request){.size = size, .zeroed = true});
}

void *oct_zone_calloc(oct_zone *zone, size_t count, size_t size)
{
    if (OCT_CHECKING)
        return alloc(zone, &(struct request){.size = product(count, size), .zeroed = true});

    void *block;

    if (is_default_zone(zone))
        return oct_calloc(count, size);
    size = product(count, size);
    if (FAST_PATH(zone_fast_malloc, zone, size, &block))
        return memset(block, 0, cached_size(size));
    return calloc_slow(zone, size);
}

void *oct_zone_memalign(oct_zone *zone, size_t alignment, size_t size)
{
    if (!is_power_of_two(alignment))
        return invalid_argument();

    void *block;

    if (!OCT_CHECKING && LIKELY(alignment <= GRANULE))
        return LIKELY(FAST_PATH(zone_fast_malloc, zone, size, &block))
                   ? block
                   : oct_zone_malloc_slow(zone, size);
    return alloc(zone, &(struct request){.size = size, .alignment = alignment});
}

size_t oct_zone_good_size(oct_zone *zone, size_t size)
{
    if (OCT_CHECKING || size > LARGEST_REQUEST || is_default_zone(zone) ||
        !oct_zone_is_usable(zone))
        return oct_good_size(size);
    return oct_zones_good_size(zone, size);
}

void *oct_zone_realloc(oct_zone *zone, void *block, size_t size)
{
    if (!block)
        return oct_zone_malloc(zone, size);
    if (OCT_CHECKING)
        return oct_checked_zone_realloc(public_zone(zone), block, max_size(size, 1),
                                        THIS_CALL("a zone's realloc"));
    return oct_zone_is_usable(zone) ? oct_realloc_into(public_zone(zone), block, max_size(size, 1))
                                    : NULL;
}

/* In place, unless most of the block would go to waste. */
ALWAYS_INLINE bool stays(oct_zone *zone, void *address, size_t size)
{
    if (OCT_CHECKING)
        return !oct_zones_in_buffer(zone) &&
               oct_checked_resize_in_place(address, size, THIS_CALL("a zone's realloc"));

    struct block block;

    return oct_block_find(zone, address, &block) == FOUND_LIVE &&
           (size > block.capacity || stays_put(size, block.capacity) ||
            oct_zones_shrinks_in_place(&block)) &&
           oct_block_resize(&block, size, true);
}

/* A small block may be aligned beyond its class by luck. Samples have other luck than the rest, so
 * the profile would be biased if it kept them in place. */
static bool must_ignore_luck(const struct oct_block *block, size_t alignment)
{
    return is_profiling() && is_default_zone(block->zone) && is_small(block->size) &&
           block->size % alignment != 0;
}

void *oct_zone_realloc_aligned(oct_zone *zone, void *block, size_t alignment, size_t size)
{
    struct oct_block old;
    int saved_errno = errno;

    if (!block || !is_power_of_two(alignment))
        return oct_zone_memalign(zone, alignment, size);
    if (!oct_zone_is_usable(zone))
        return NULL;

    /* oct_zone_realloc deals with what is no block of ours. */
    if (alignment <= GRANULE ||
        !(oct_zone_block_at(zone, block, &old) || oct_block_at(block, &old)) || old.start != block)
        return oct_zone_realloc(zone, block, size);

    bool is_aligned = offset_in(block, alignment) == 0;
    size = max_size(size, 1);
    if (is_aligned && !must_ignore_luck(&old, alignment) && stays(zone, block, size))
        return block;

    struct request request = {
        .size = size, .alignment = alignment, .growing = is_step_up(old.size, size)};
    void *moved = alloc(zone, &request);
    if (!moved && !(is_aligned && size <= old.size))
        return NULL;
    errno = saved_errno;
    if (!moved)
        return block;
    memcpy(moved, block, min_size(size, old.size));
    oct_zone_free(zone, block);
    return moved;
}

NO_INLINE void oct_zone_free_slow(oct_zone *zone, void *block)
{
    bool done = is_no_sample(block) &&
                (zone && zone->policy.fast_range
                     ? FAST_PATH(range_fast_free, zone, &zone->cache, 0, block) ||
                           FAST_PATH(range_lot_free, zone, 0, block)
                     : zone_unsampled_free(block) || FAST_PATH(span_lot_free, block));

    if (!done)
        free_unchecked(block, zone);
}

void oct_zone_free(oct_zone *zone, void *block)
{
    if (OCT_CHECKING)
        oct_checked_zone_free(zone, block, THIS_CALL("a zone's free"));
    else if (UNLIKELY(!FAST_PATH(zone_fast_free, block)))
        oct_zone_free_slow(zone, block);
}

void *oct_zone_malloc_near(oct_zone *zone, const void *neighbour, size_t size)
{
    if (OCT_CHECKING)
        return oct_checked_alloc_near(zone, neighbour, size, THIS_CALL("a placed allocation"));
    return oct_zone_is_usable(zone) ? oct_block_alloc_near(zone, neighbour, size) : NULL;
}

void **oct_zone_malloc_group(oct_zone *zone, size_t count, const size_t *sizes, size_t size,
                             void **blocks)
{
    if (!oct_zone_is_usable(zone))
        return NULL;
    if (count == 0)
        return blocks;
    if (!blocks)
        return invalid_argument();
    if (count > LARGEST_GROUP / GRANULE)
        return oct_no_memory();
    if (OCT_CHECKING)
        return oct_checked_alloc_group(zone, &(struct group){count, sizes, size, blocks},
                                       THIS_CALL("a group allocation"))
                   ? blocks
                   : NULL;
    return oct_block_alloc_group(zone, &(struct group){count, sizes, size, blocks}) ? blocks : NULL;
}
