/* Darwin's introspection of a native zone: enumeration, statistics, checking and printing. */
#include "introspect.h"

#include "handle.h"

#include <limits.h>

struct ranges {
    vm_range_t *items;
    unsigned count, room;
};

static int add_range(const struct oct_block *block, void *context)
{
    struct ranges *ranges = context;
    if (ranges->count == ranges->room) {
        unsigned room = ranges->room ? 2 * ranges->room : 64;
        vm_range_t *items = room ? oct_reallocarray(ranges->items, room, sizeof *items) : NULL;
        if (!items)
            return -1;
        ranges->items = items;
        ranges->room = room;
    }
    ranges->items[ranges->count++] =
        (vm_range_t){(vm_address_t)block->start, at_least_one(block->size)};
    return 0;
}

static int by_address(const void *left, const void *right)
{
    const vm_range_t *a = left, *b = right;
    return (a->address > b->address) - (a->address < b->address);
}

/* Turns blocks into the stretches of whole pages that hold them. */
static void widen_to_regions(struct ranges *ranges)
{
    qsort(ranges->items, ranges->count, sizeof *ranges->items, by_address);
    unsigned regions = 0;
    vm_address_t end = 0;
    for (unsigned i = 0; i < ranges->count; i++) {
        vm_range_t block = ranges->items[i];
        if (trunc_page(block.address) > end)
            ranges->items[regions++].address = trunc_page(block.address);
        end = round_page(block.address + block.size);
        ranges->items[regions - 1].size = end - ranges->items[regions - 1].address;
    }
    ranges->count = regions;
}

/* The recorder runs after the walk, so it may allocate and free. */
static kern_return_t enumerate(task_t task, void *context, unsigned type_mask, vm_address_t zone,
                               memory_reader_t reader, vm_range_recorder_t recorder)
{
    (void)reader;
    struct ranges ranges = {0};
    bool complete = oct_zone_walk(native_of((malloc_zone_t *)zone), add_range, &ranges) == 0;
    if (complete && ranges.count && (type_mask & MALLOC_PTR_IN_USE_RANGE_TYPE))
        recorder(task, context, MALLOC_PTR_IN_USE_RANGE_TYPE, ranges.items, ranges.count);
    if (complete && ranges.count && (type_mask & MALLOC_PTR_REGION_RANGE_TYPE)) {
        widen_to_regions(&ranges);
        recorder(task, context, MALLOC_PTR_REGION_RANGE_TYPE, ranges.items, ranges.count);
    }
    oct_free(ranges.items);
    return complete ? KERN_SUCCESS : KERN_RESOURCE_SHORTAGE;
}

static size_t good_size(malloc_zone_t *zone, size_t size)
{
    return oct_zone_good_size(native_of(zone), size);
}

static boolean_t check(malloc_zone_t *zone)
{
    return oct_zone_check(native_of(zone)) == 0;
}

static void statistics(malloc_zone_t *zone, malloc_statistics_t *result)
{
    struct oct_zone_stats stats;
    oct_zone_get_stats(native_of(zone), &stats);
    *result = (malloc_statistics_t){
        .blocks_in_use = stats.live_blocks < UINT_MAX ? (unsigned)stats.live_blocks : UINT_MAX,
        .size_in_use = stats.live_bytes,
        .max_size_in_use = stats.peak_bytes,
        .size_allocated = stats.held_bytes,
    };
}

static int print_block(const struct oct_block *block, void *context)
{
    (void)context;
    printf("\t%p: %zu bytes\n", block->start, block->size);
    return 0;
}

static void print(malloc_zone_t *zone, boolean_t verbose)
{
    malloc_statistics_t stats;
    statistics(zone, &stats);
    printf("zone %p (%s): %u blocks, %zu bytes in use, %zu held\n", (void *)zone,
           zone->zone_name ? zone->zone_name : "unnamed", stats.blocks_in_use, stats.size_in_use,
           stats.size_allocated);
    if (verbose)
        oct_zone_walk(native_of(zone), print_block, NULL);
}

static void log_nothing(malloc_zone_t *zone, void *address)
{
    (void)zone;
    (void)address;
}

/* The lock members exist for fork, which the allocator sees to itself. */
static void leave_lock(malloc_zone_t *zone)
{
    (void)zone;
}

static boolean_t is_locked(malloc_zone_t *zone)
{
    (void)zone;
    return FALSE;
}

malloc_introspection_t oct_introspection = {
    .enumerator = enumerate,
    .good_size = good_size,
    .check = check,
    .print = print,
    .log = log_nothing,
    .force_lock = leave_lock,
    .force_unlock = leave_lock,
    .statistics = statistics,
    .zone_locked = is_locked,
    .reinit_lock = leave_lock,
};
