/* A heap of metadata for each arena. */
#include "meta.h"

#include "base/thread.h"
#include "page/purge.h"
#include "slab.h"

#include <string.h>

/* A bin keeps its empty slabs while it has no more than this free. */
#define SLACK      (2 * SEGMENT_SIZE)
#define ZONE_SLACK MIB

#define KEPT_DIRTY (512 * KIB)

static struct meta_heap {
    struct pool pool;
    struct bins bins, zone_bins;
} heaps[MAX_ARENAS];

static void *take_small(struct meta_heap *heap, unsigned shift, bool for_zone)
{
    struct bin *bin = &(for_zone ? &heap->zone_bins : &heap->bins)->of[shift];

    if (!bin->open) {
        struct span *fresh =
            oct_pool_take(&heap->pool, &(struct want){.size = SEGMENT_SIZE, .is_metadata = true});

        if (!fresh)
            return NULL;
        oct_slab_open(bin, fresh, shift);
        fresh->holds_zones = for_zone;
        span_publish(fresh, KIND_META, &heap->pool.lock);
    }

    struct span *slab = span_of_link(bin->open);
    return slab_block(slab, slab_take(bin, slab));
}

static void *take_large(struct pool *pool, size_t size)
{
    struct span *span =
        oct_pool_take(pool, &(struct want){.size = rounded_size(size), .is_metadata = true});

    if (!span)
        return NULL;
    span_publish(span, KIND_META, &pool->lock);
    return span->start;
}

static void *take(size_t size, bool for_zone)
{
    struct meta_heap *heap = &heaps[oct_thread.arena];

    if (size > LARGEST_REQUEST)
        return NULL;
    lock_acquire(&heap->pool.lock);
    void *record = is_small(size) ? take_small(heap, binary_class_of(size), for_zone)
                                  : take_large(&heap->pool, size);
    lock_release(&heap->pool.lock);
    return record;
}

void *oct_meta_alloc(size_t size)
{
    return take(size, false);
}

void *oct_meta_alloc_zone(size_t size)
{
    return take(size, true);
}

void *oct_meta_calloc(size_t size)
{
    void *record = oct_meta_alloc(size);

    return record ? memset(record, 0, size) : NULL;
}

/* Returns whether the slab is to go. */
static bool give_small(struct meta_heap *heap, struct span *slab, const void *record)
{
    struct bin *bin = &(slab->holds_zones ? &heap->zone_bins : &heap->bins)->of[slab->shift];

    slab_give(bin, slab, block_index(record, slab->shift));
    if (slab->used > 0 ||
        bin_free_bytes(bin, slab->shift) <= (slab->holds_zones ? ZONE_SLACK : SLACK))
        return false;
    slab_close(bin, slab);
    return true;
}

void oct_meta_free(void *record)
{
    if (!record)
        return;

    struct span *span = span_at(record);
    struct meta_heap *heap = CONTAINER_OF(span->pool, struct meta_heap, pool);
    lock_acquire(&heap->pool.lock);
    if (span->shift == 0 || give_small(heap, span, record)) {
        oct_pool_give(span);
        if (pool_idle(&heap->pool) > KEPT_DIRTY + pool_used(&heap->pool) / 4)
            oct_purge(&heap->pool, RUN_DIRTY, KEPT_DIRTY / 2);
    }
    lock_release(&heap->pool.lock);
}

struct pool *oct_meta_pool(unsigned arena)
{
    return &heaps[arena].pool;
}
