/* Allocating any block: sending the request to its layer, trying again, and clearing. */
#include "block.h"
#include "contents.h"
#include "core/cache.h"
#include "core/large.h"
#include "heap.h"
#include "os/os.h"

#include <errno.h>
#include <string.h>

void *oct_no_memory(void)
{
    errno = ENOMEM;
    return NULL;
}

static char *plain_small(unsigned shift, bool zeroed, size_t *dirty_bytes)
{
    void *start;
    bool zeros = false;

    if (cache_pop(shift, &start))
        return start;

    /* A block of a page or more may be left untouched, if it comes straight from a new segment. */
    if (!zeroed || class_size(shift) < 4 * KIB ||
        load_relaxed(this_arena()->depots[shift].count) > 0)
        return oct_cache_refill(shift);
    oct_cache_warm_up();
    start = oct_arena_take(shift, &zeros);
    if (zeros)
        *dirty_bytes = 0;
    return start;
}

char *oct_block_take_large(const struct request *request, bool only_dirty, size_t *dirty_bytes)
{
    size_t capacity = large_capacity(request->size);
    struct want want = large_want(capacity, request->alignment, request->growing);
    char *cached = is_small(want.alignment) ? oct_cache_take_large(want.size, capacity) : NULL;

    *dirty_bytes = SIZE_MAX;
    if (cached)
        return cached;
    want.dense = request->growing && capacity >= DENSE_GROWTH;
    want.only_dirty = only_dirty;

    struct span *span = oct_arena_take_large(&want, capacity);
    *dirty_bytes = want.dirty_bytes;
    return span ? span->start : NULL;
}

static char *try_alloc(oct_zone *zone, const struct request *request, size_t *dirty_bytes)
{
    size_t aligned_size = max_size(request->size, request->alignment);

    *dirty_bytes = SIZE_MAX;
    if (is_default_zone(zone))
        return is_small(aligned_size)
                   ? plain_small(binary_class_of(aligned_size), request->zeroed, dirty_bytes)
                   : oct_block_take_large(request, false, dirty_bytes);
    return oct_zones_alloc(zone, request, dirty_bytes);
}

/* After a failure: frees what it can and says to try again, unless the zone itself is full. */
static bool reclaimed(oct_zone *zone, size_t size)
{
    if (!is_default_zone(zone) && oct_zones_is_full(zone, size))
        return false;
    oct_heap_trim(0);
    return true;
}

void *oct_block_alloc(oct_zone *zone, const struct request *request)
{
    size_t dirty_bytes;

    if (UNLIKELY(request->size > LARGEST_REQUEST ||
                 request->alignment > LARGEST_REQUEST - request->size))
        return oct_no_memory();
    if (zone)
        zone = public_zone(zone);

    char *start = try_alloc(zone, request, &dirty_bytes);
    if (UNLIKELY(!start) && reclaimed(zone, request->size))
        start = try_alloc(zone, request, &dirty_bytes);
    if (UNLIKELY(!start))
        return oct_no_memory();
    if (request->zeroed && oct_zones_in_buffer(zone))
        memset(start, 0, dirty_bytes);
    else if (request->zeroed)
        oct_clear(start,
                  is_default_zone(zone) ? min_size(dirty_bytes, request->size) : dirty_bytes);
    return start;
}

/* Beside a plain block of the default zone, there is room only in its segment. */
static void *plain_beside(const struct block *neighbour, size_t size)
{
    struct window page = oct_zones_page_of(neighbour->start);
    struct span *segment = neighbour->span;
    unsigned shift = segment->shift;

    if (shift == 0 || size > neighbour->capacity)
        return NULL;

    void *start = oct_cache_take_in(shift, page);
    return start ? start : oct_slab_take_in(&arena_of(segment)->bins.of[shift], segment, page);
}

void *oct_block_alloc_near(oct_zone *zone, const void *neighbour, size_t size)
{
    struct request request = {.size = size};
    struct block block;
    enum finding finding;
    char *start = NULL;

    if (size > LARGEST_REQUEST)
        return oct_no_memory();
    if (!oct_zones_in_buffer(zone))
        oct_cache_warm_up();
    oct_arena_drain_class(kind_at(neighbour));

    struct lock *lock = oct_block_lock(zone, neighbour, &block, &finding);
    if (finding <= FOUND_INSIDE) {
        zone = public_zone(block.zone);
        start = block.zone ? oct_zones_alloc_beside(&block, &request) : plain_beside(&block, size);
    }
    lock_switch(lock, NULL);
    if (!start)
        start = oct_zones_alloc_cluster(zone, &request);
    return start ? start : oct_block_alloc(zone, &request);
}

void *oct_block_alloc_group(oct_zone *zone, const struct group *group)
{
    void *start = oct_zones_alloc_group(zone, group);

    if (!start && reclaimed(zone, 0))
        start = oct_zones_alloc_group(zone, group);
    return start ? start : oct_no_memory();
}
