/* A heap of records for each arena. */
#include "record.h"

#include "base/thread.h"
#include "segment.h"

#include <string.h>

/* A rack keeps its empty segments while it has no more than this free. */
#define SLACK      (2 * SEGMENT_SIZE)
#define ZONE_SLACK MIB

static struct record_heap {
    struct pool pool;
    struct racks racks, zone_racks;
} heaps[MAX_ARENAS];

static void *take_small(struct record_heap *heap, unsigned shift, bool for_zone)
{
    struct rack *rack = &(for_zone ? &heap->zone_racks : &heap->racks)->of[shift];

    if (!rack->open) {
        struct span *fresh = oct_pool_take(&heap->pool, &(struct want){.size = SEGMENT_SIZE});

        if (!fresh)
            return NULL;
        oct_segment_open(rack, fresh, shift);
        fresh->holds_zones = for_zone;
        span_publish(fresh, KIND_RECORDS, &heap->pool.lock);
    }

    struct span *segment = span_of_link(rack->open);
    return segment_block(segment, segment_take(rack, segment));
}

static void *take_large(struct pool *pool, size_t size)
{
    struct span *span = oct_pool_take(pool, &(struct want){.size = rounded_size(size)});

    if (!span)
        return NULL;
    span_publish(span, KIND_RECORDS, &pool->lock);
    return span->start;
}

static void *take(size_t size, bool for_zone)
{
    struct record_heap *heap = &heaps[oct_thread.arena];

    if (size > LARGEST_REQUEST)
        return NULL;
    lock_acquire(&heap->pool.lock);
    heap->pool.density.frugal = true;
    void *record =
        is_small(size) ? take_small(heap, class_of(size), for_zone) : take_large(&heap->pool, size);
    lock_release(&heap->pool.lock);
    return record;
}

void *oct_record_alloc(size_t size)
{
    return take(size, false);
}

void *oct_record_alloc_zone(size_t size)
{
    return take(size, true);
}

void *oct_record_calloc(size_t size)
{
    void *record = oct_record_alloc(size);

    return record ? memset(record, 0, size) : NULL;
}

/* Returns whether the segment is to go. */
static bool give_small(struct record_heap *heap, struct span *segment, const void *record)
{
    struct rack *rack =
        &(segment->holds_zones ? &heap->zone_racks : &heap->racks)->of[segment->shift];

    segment_give(rack, segment, block_index(record, segment->shift));
    if (segment->used > 0 ||
        rack_free_bytes(rack, segment->shift) <= (segment->holds_zones ? ZONE_SLACK : SLACK))
        return false;
    segment_close(rack, segment);
    return true;
}

void oct_record_free(void *record)
{
    if (!record)
        return;

    struct span *span = span_at(record);
    struct record_heap *heap = CONTAINER_OF(span->pool, struct record_heap, pool);
    lock_acquire(&heap->pool.lock);
    if (span->shift == 0 || give_small(heap, span, record)) {
        oct_pool_give(span);
        resident_relax(&heap->pool);
    }
    lock_release(&heap->pool.lock);
}

struct pool *oct_record_pool(unsigned arena)
{
    return &heaps[arena].pool;
}
