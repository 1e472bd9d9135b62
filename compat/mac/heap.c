/* The records of heaps: finding one, and keeping its Zone up to date. */
#include "heap.h"

struct heap octm_heaps[STANDARD_HEAPS];
atomic_bool octm_plain;

void octm_update_plain(void)
{
    bool plain = APPLICATION->zone && !octm_buffer_count && !octm_checking;
    atomic_store_explicit(&octm_plain, plain, memory_order_release);
}

void octm_set_up_heap(struct heap *heap, THz zone, oct_zone *engine, short more_masters)
{
    char *end = oct_zone_end(engine);
    *zone = (Zone){.bkLim = end,
                   .moreMast = more_masters,
                   .heapType = k32BitHeap | kNewStyleHeap,
                   .sparePtr = (Ptr)heap};
    heap->zone = zone;
    heap->engine = engine;
    heap->base =
        heap->has_parts ? (char *)MASTER_SIZE : (char *)zone - (uintptr_t)zone % MASTER_SIZE;
    heap->span = (uintptr_t)end - (uintptr_t)heap->base;
    heap->capacity = oct_zone_room(engine);
    heap->is_profiled = oct_zone_is_profiled(engine);

    /* Long steps serve set-size-buffers and append-documents, but FreeMem counts them as used. */
    heap->growth_step = OCT_SEGMENT_SIZE;
    while (heap->growth_step < LONGEST_GROWTH_STEP && heap->growth_step <= heap->capacity / 1024)
        heap->growth_step *= 2;
}

char *octm_heap_end(struct heap *heap)
{
    char *end = !OCT_HAS_PAGING && heap->has_parts ? oct_zone_end(heap->engine) : NULL;
    if (end && !heap_spans(heap, end - 1)) {
        heap->span = (uintptr_t)end - (uintptr_t)heap->base;
        heap->zone->bkLim = end;
    }
    return heap->base + heap->span;
}

static bool heap_holds(const struct heap *heap, const void *address)
{
    return !OCT_HAS_PAGING && heap->has_parts ? oct_zone_of(address) == heap->engine
                                              : heap_spans(heap, address);
}

struct heap *octm_heap_of(const void *address)
{
    struct heap *heap = octm_buffer_count ? octm_buffer_of(address) : NULL;
    for (size_t i = 0; !heap && i < STANDARD_HEAPS; i++)
        if (heap_holds(&octm_heaps[i], address))
            heap = &octm_heaps[i];
    return heap;
}

struct heap *octm_heap_of_zone(THz zone)
{
    /* A zone's first byte counts as its host's, since it may be the start of a block there. */
    struct heap *heap = octm_heap_of((const void *)((uintptr_t)zone + 1));
    return heap && heap->zone == zone ? heap : NULL;
}

Size octm_free_bytes(struct heap *heap)
{
    return as_figure(oct_zone_room(heap->engine) + heap->retired_bytes);
}

void octm_publish_free_bytes(struct heap *heap)
{
    lock();
    heap->zone->zcbFree = octm_free_bytes(heap);
    octm_heap_end(heap);
    unlock();
}

THz octm_expose(struct heap *heap)
{
    if (!heap)
        return NULL;
    if (!heap->exposed) {
        heap->exposed = true;
        octm_publish_free_bytes(heap);
    }
    return heap->zone;
}
