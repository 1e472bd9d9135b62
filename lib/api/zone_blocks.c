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

NO_INLINE void *oct_zone_malloc_slow(oct_zone *zone, size_t size)
{
    return is_default_zone(zone) ? oct_malloc(size) : alloc(zone, &(struct request){.size = size});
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

void *oct_zone_calloc(oct_zone *zone, size_t count, size_t size)
{
    if (OCT_CHECKING)
        return alloc(zone, &(struct request){.size = product(count, size), .zeroed = true});

    void *block;

    if (is_default_zone(zone))
        return oct_calloc(count, size);
    size = product(count, size);
    if (FAST_PATH(zone_fast_malloc, zone, size, &block))
        return memset(block, 0, size);
    return alloc(zone, &(struct request){.size = size, .zeroed = true});
}

void *oct_zone_memalign(oct_zone *zone, size_t alignment, size_t size)
{
    if (!is_power_of_two(alignment))
        return invalid_argument();
    return alloc(zone, &(struct request){.size = size, .alignment = alignment});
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

NO_INLINE void oct_zone_free_slow(oct_zone *zone, void *block)
{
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
    if (count > LARGEST_EXTENT / GRANULE)
        return oct_no_memory();
    if (OCT_CHECKING)
        return oct_checked_alloc_group(zone, &(struct group){count, sizes, size, blocks},
                                       THIS_CALL("a group allocation"))
                   ? blocks
                   : NULL;
    return oct_block_alloc_group(zone, &(struct group){count, sizes, size, blocks}) ? blocks : NULL;
}
