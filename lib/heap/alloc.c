/* Allocating any block: sending the request to its layer, trying again, and clearing. */
#include "base/profile_hooks.h"
#include "block.h"
#include "contents.h"
#include "core/cache.h"
#include "core/small.h"
#include "heap.h"
#include "os/os.h"

#include <errno.h>
#include <string.h>

void *oct_no_memory(void)
{
    errno = ENOMEM;
    return NULL;
}

static char *take_small(unsigned size_class)
{
    void *start;

    return cache_pop(size_class, &start) ? start : oct_cache_refill(size_class);
}

char *oct_block_take_large(const struct request *request, bool only_dirty, size_t *dirty_bytes)
{
    size_t capacity = fitted_capacity(request->size);
    struct want want = large_want(capacity, request->alignment, request->growing);

    want.only_dirty = only_dirty;

    char *start = oct_cache_take_large(&want, capacity);
    *dirty_bytes = min_size(want.dirty_bytes, capacity);
    return start;
}

/* The first `*dirty_bytes` of the block's usable ones may be other than zero. A binary class aligns
 * its blocks to their size, and leaves one that is growing the room to do so. */
static char *try_alloc(oct_zone *zone, const struct request *request, size_t *dirty_bytes)
{
    size_t size = max_size(request->size, request->alignment);

    if (!is_default_zone(zone))
        return oct_zones_alloc(zone, request, dirty_bytes);
    if (!is_small(size)) {
        char *start = OCT_HAS_PAGING ? NULL : oct_block_take_large(request, true, dirty_bytes);

        if (!OCT_HAS_PAGING && !start)
            oct_heap_before_growth(size);
        return start ? start : oct_block_take_large(request, false, dirty_bytes);
    }

    unsigned size_class =
        request->alignment > GRANULE || request->growing ? binary_class_of(size) : class_of(size);
    *dirty_bytes = oct_classes[size_class].size;

    char *sample = is_profiling() ? oct_profile_alloc_small(request->size, size_class) : NULL;
    return sample ? sample : take_small(size_class);
}

/* After a failure: frees what it can and says to try again, unless that cannot help. */
static bool reclaimed(oct_zone *zone, size_t size)
{
    if ((!is_default_zone(zone) && oct_zones_is_full(zone, size)) || oct_heap_is_hopeless(size))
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
    if (UNLIKELY(!start) && reclaimed(zone, max_size(request->size, request->alignment)))
        start = try_alloc(zone, request, &dirty_bytes);
    if (is_profiling() && is_default_zone(zone) && (!start || kind_at(start) == KIND_LARGE))
        oct_profile_allocated(NULL, start, request->size);
    if (UNLIKELY(!start))
        return oct_no_memory();
    if (request->zeroed && oct_zones_in_buffer(zone))
        memset(start, 0, dirty_bytes);
    else if (request->zeroed)
        oct_clear(start, dirty_bytes);
    return start;
}

/* Beside a small block of the default zone, there is room only in its slab. */
static void *plain_beside(const struct block *neighbour, size_t size)
{
    struct window page = oct_zones_page_of(neighbour->start);
    unsigned kind = kind_at(neighbour->start);

    if (!is_small_class(kind) || size > neighbour->capacity)
        return NULL;

    void *start = oct_magazine_take_in(&oct_thread.cache->magazines[kind], page);
    return start ? start : oct_small_take_in(neighbour->span, page);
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

    unsigned kind = kind_at(neighbour);
    if (is_small_class(kind))
        oct_small_drain(this_arena(), kind);

    struct lock *lock = oct_block_lock(zone, neighbour, &block, &finding);
    if (finding <= FOUND_INSIDE) {
        zone = public_zone(block.zone);
        start = block.zone ? oct_zones_alloc_beside(&block, &request) : plain_beside(&block, size);
    }
    lock_switch(lock, NULL);

    char *sample = is_profiling() && start && !block.zone
                       ? oct_profile_alloc_small(size, kind_at(start))
                       : NULL;
    if (sample) {
        oct_block_free(NULL, start);
        return sample;
    }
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
