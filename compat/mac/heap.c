/* The application, system and temporary heaps, and finding the heap that a call means. */
#include "heap.h"

#include <sys/resource.h>

#define MIB ((size_t)1 << 20)

#define SMALLEST_HEAP ((size_t)64 << 10)
#define LARGEST_HEAP  (sizeof(void *) > 4 ? (size_t)UINT32_MAX * MASTER_SIZE : (size_t)maxSize)
#define DEFAULT_HEAP  (sizeof(void *) > 4 ? 1024 * MIB : 256 * MIB)

static const struct {
    const char *name, *option;
    size_t divisor; /* of the default size */
    short more_masters;
} standards[STANDARD_HEAPS] = {
    [APPLICATION_HEAP] = {"Mac application", "mac_heap", 1, 64},
    [SYSTEM_HEAP] = {"Mac system", "mac_system_heap", 8, 32},
    [TEMPORARY_HEAP] = {"Mac temporary", "mac_temp_heap", 1, 64},
};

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
    heap->base = (char *)zone - (uintptr_t)zone % MASTER_SIZE;
    heap->span = (size_t)(end - heap->base);
}

/* Under an address-space limit, the defaults leave nearly half of it to the rest of the program. */
static size_t capacity_of(enum heap_name name)
{
    size_t capacity = 0;
    oct_get_option(standards[name].option, &capacity);
    if (capacity == 0) {
        struct rlimit limit;
        capacity = DEFAULT_HEAP;
        if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur / 4 < capacity)
            capacity = (size_t)(limit.rlim_cur / 4);
        capacity /= standards[name].divisor;
    }
    if (capacity < SMALLEST_HEAP)
        return SMALLEST_HEAP;
    return capacity < LARGEST_HEAP ? capacity : LARGEST_HEAP;
}

static struct heap *open_standard(enum heap_name name)
{
    struct oct_zone_config config = {
        .flags = OCT_ZONE_EXACT, .capacity = capacity_of(name), .extra = sizeof(Zone)};
    oct_zone *engine;
    octm_start_up();
    while (!(engine = oct_zone_create_with(&config))) {
        config.capacity /= 2;
        if (config.capacity < SMALLEST_HEAP)
            return NULL;
    }
    oct_zone_set_name(engine, standards[name].name);

    struct heap *heap = &octm_heaps[name];
    octm_set_up_heap(heap, oct_zone_extra(engine, sizeof(Zone)), engine,
                     standards[name].more_masters);
    end_zones_in(heap->base, heap->span, 0);
    octm_update_plain();
    return heap;
}

/* When the current zone has ended, the application zone takes its place. */
static struct heap *current_heap(void)
{
    struct heap *heap = octm_heap_of_zone(octm_thread.zone);
    if (!heap) {
        heap = octm_heap(APPLICATION_HEAP);
        octm_thread.zone = APPLICATION->zone;
    }
    return heap;
}

struct heap *octm_heap(enum heap_name name)
{
    if (name == CURRENT_HEAP)
        return current_heap();
    return octm_heaps[name].zone ? &octm_heaps[name] : open_standard(name);
}

struct heap *octm_heap_of(const void *address)
{
    struct heap *heap = octm_buffer_count ? octm_buffer_of(address) : NULL;
    for (size_t i = 0; !heap && i < STANDARD_HEAPS; i++)
        if (heap_spans(&octm_heaps[i], address))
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
