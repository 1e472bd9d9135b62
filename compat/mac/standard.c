/* The application, system and temporary heaps, and finding the heap that a call means. */
#include "standard.h"

#define MIB ((size_t)1 << 20)

#define SMALLEST_HEAP ((size_t)64 << 10)
#define LARGEST_HEAP  (sizeof(void *) > 4 ? (size_t)UINT32_MAX * MASTER_SIZE : (size_t)maxSize)
#define FIRST_PART    ((size_t)256 << 10)
#define LARGEST_FIRST (16 * MIB)
#define DEFAULT_HEAP  (sizeof(void *) > 4 ? 1024 * MIB : 256 * MIB)

static const struct {
    const char *name, *option;
    size_t divisor; /* of the application heap's size, for the default */
    short more_masters;
} standards[STANDARD_HEAPS] = {
    [APPLICATION_HEAP] = {"Mac application", "mac_heap", 1, 64},
    [SYSTEM_HEAP] = {"Mac system", "mac_system_heap", 8, 32},
    [TEMPORARY_HEAP] = {"Mac temporary", "mac_temp_heap", 1, 64},
};

static size_t option(const char *name)
{
    size_t value = 0;
    oct_get_option(name, &value);
    return value;
}

/* Under an address-space limit, the defaults leave nearly half of it to the rest of the program. */
static size_t default_capacity(void)
{
    size_t share = oct_system_address_limit() / (OCT_HAS_PAGING ? 4 : 2);
    return share < DEFAULT_HEAP ? share : DEFAULT_HEAP;
}

static size_t capacity_of(enum heap_name name)
{
    size_t capacity = option(standards[name].option);
    if (capacity == 0) {
        capacity = option(standards[APPLICATION_HEAP].option);
        capacity = (capacity ? capacity : default_capacity()) / standards[name].divisor;
    }
    if (capacity < SMALLEST_HEAP)
        return SMALLEST_HEAP;
    return capacity < LARGEST_HEAP ? capacity : LARGEST_HEAP;
}

/* Without paging a heap comes in parts. A program that has set its size may count on a heap in one
 * piece, so the first part is then as large as any that a Mac program had. */
static size_t first_part(enum heap_name name, size_t capacity)
{
    if (OCT_HAS_PAGING)
        return capacity;

    bool was_sized = option(standards[name].option) || option(standards[APPLICATION_HEAP].option);
    size_t most = was_sized ? LARGEST_FIRST : FIRST_PART;
    return capacity < most ? capacity : most;
}

static struct heap *open_standard(enum heap_name name)
{
    struct oct_zone_config config = {.flags =
                                         OCT_ZONE_EXACT | (option("mac_low") ? OCT_ZONE_LOW : 0),
                                     .capacity = capacity_of(name),
                                     .extra = sizeof(Zone)};
    oct_zone *engine;
    config.start_size = first_part(name, config.capacity);
    bool has_parts = config.start_size < config.capacity;
    config.flags |= has_parts ? OCT_ZONE_PART : 0;
    octm_start_up();
    while (!(engine = oct_zone_create_with(&config))) {
        config.capacity /= has_parts ? 1 : 2;
        config.start_size /= 2;
        if (config.start_size < SMALLEST_HEAP)
            return NULL;
    }
    oct_zone_set_name(engine, standards[name].name);

    struct heap *heap = &octm_heaps[name];
    heap->has_parts = has_parts;
    octm_set_up_heap(heap, oct_zone_extra(engine, sizeof(Zone)), engine,
                     standards[name].more_masters);
    end_zones_in(heap->zone, (size_t)(heap->zone->bkLim - (Ptr)heap->zone), 0);
    octm_add_masters(heap, more_masters(heap));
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
    if (octm_heaps[name].zone)
        return &octm_heaps[name];
    /* Low addresses are scarce, so the heaps claim them in the order of their importance. */
    if (option("mac_low"))
        for (enum heap_name earlier = APPLICATION_HEAP; earlier < name; earlier++)
            if (!octm_heaps[earlier].zone)
                open_standard(earlier);
    return open_standard(name);
}
