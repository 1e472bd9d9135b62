/* Darwin's calls that look at one zone or at all. "All" is the native heap taken whole, which is
 * safe while other threads destroy zones, and then each custom zone. */
#include "handle.h"
#include "host.h"
#include "registry.h"

#include <limits.h>

static void add_statistics(malloc_zone_t *zone, void *context)
{
    malloc_statistics_t *sum = context;
    malloc_statistics_t own = {0};
    if (INTROSPECTION(zone, statistics))
        zone->introspect->statistics(zone, &own);
    sum->blocks_in_use += own.blocks_in_use;
    sum->size_in_use += own.size_in_use;
    sum->max_size_in_use += own.max_size_in_use;
    sum->size_allocated += own.size_allocated;
}

void malloc_zone_statistics(malloc_zone_t *zone, malloc_statistics_t *stats)
{
    *stats = (malloc_statistics_t){0};
    if (zone) {
        add_statistics(zone, stats);
        return;
    }
    struct oct_stats heap;
    oct_get_stats(&heap);
    stats->blocks_in_use = heap.live_blocks < UINT_MAX ? (unsigned)heap.live_blocks : UINT_MAX;
    stats->size_in_use = heap.live_bytes;
    stats->max_size_in_use = heap.peak_bytes;
    stats->size_allocated = heap.resident_bytes;
    oct_registry_visit(add_statistics, stats);
}

struct mstats oct_darwin_mstats(void)
{
    malloc_statistics_t all;
    malloc_zone_statistics(NULL, &all);
    size_t total = all.size_allocated > all.size_in_use ? all.size_allocated : all.size_in_use;
    return (struct mstats){
        .bytes_total = total,
        .chunks_used = all.blocks_in_use,
        .bytes_used = all.size_in_use,
        .bytes_free = total - all.size_in_use,
    };
}

struct relief {
    size_t goal, released;
};

static void relieve(malloc_zone_t *zone, void *context)
{
    struct relief *relief = context;
    if (!MEMBER_SINCE(zone, 8, pressure_relief))
        return;
    if (relief->goal == 0)
        relief->released += zone->pressure_relief(zone, 0);
    else if (relief->released < relief->goal)
        relief->released += zone->pressure_relief(zone, relief->goal - relief->released);
}

size_t malloc_zone_pressure_relief(malloc_zone_t *zone, size_t goal)
{
    struct relief relief = {.goal = goal};
    relieve(or_default(zone), &relief);
    if (!zone)
        oct_registry_visit(relieve, &relief);
    return relief.released;
}

static void check_zone(malloc_zone_t *zone, void *context)
{
    bool *sound = context;
    if (INTROSPECTION(zone, check) && !zone->introspect->check(zone))
        *sound = false;
}

boolean_t malloc_zone_check(malloc_zone_t *zone)
{
    bool sound = zone || oct_check_heap() == 0;
    if (zone)
        check_zone(zone, &sound);
    else
        oct_registry_visit(check_zone, &sound);
    return sound;
}

static void log_address(malloc_zone_t *zone, void *address)
{
    if (INTROSPECTION(zone, log))
        zone->introspect->log(zone, address);
}

void malloc_zone_log(malloc_zone_t *zone, void *address)
{
    if (zone)
        log_address(zone, address);
    else
        oct_registry_visit(log_address, address);
}

void malloc_zone_print(malloc_zone_t *zone, boolean_t verbose)
{
    if (zone) {
        if (INTROSPECTION(zone, print))
            zone->introspect->print(zone, verbose);
        return;
    }
    size_t count;
    vm_address_t *zones = oct_registry_list(&count);
    for (size_t i = 0; zones && i < count; i++)
        malloc_zone_print((malloc_zone_t *)zones[i], verbose);
    oct_free(zones);
}

void malloc_zone_print_ptr_info(void *block)
{
    const malloc_zone_t *zone = malloc_zone_from_ptr(block);
    if (zone)
        printf("ptr %p in registered zone %p\n", block, (const void *)zone);
    else
        printf("ptr %p not in heap\n", block);
}

/* The list is good until the thread's next call. */
kern_return_t malloc_get_all_zones(task_t task, memory_reader_t reader, vm_address_t **zones,
                                   unsigned *count)
{
    (void)task;
    (void)reader;
    size_t length;
    vm_address_t *list = oct_registry_list(&length);
    if (!list || !oct_host_keep_for_thread(list)) {
        oct_free(list);
        return KERN_RESOURCE_SHORTAGE;
    }
    *zones = list;
    *count = (unsigned)length;
    return KERN_SUCCESS;
}
