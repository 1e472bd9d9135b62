/* Darwin's statistics, enumeration and printing. */
#include "test.h"

#include <malloc/malloc.h>
#include <octavo.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

enum {
    BLOCKS = 300
};

static void *blocks[BLOCKS];

static malloc_zone_t *filled_zone(void)
{
    malloc_zone_t *zone = malloc_create_zone(0, 0);
    for (size_t i = 0; i < BLOCKS; i++)
        blocks[i] = malloc_zone_malloc(zone, 100 * (i + 1));
    return zone;
}

static void statistics_count_one_zone_or_all(void)
{
    malloc_statistics_t before, own, all, later;
    malloc_zone_statistics(NULL, &before);
    malloc_zone_t *zone = filled_zone();
    malloc_zone_statistics(zone, &own);
    malloc_zone_statistics(NULL, &all);
    CHECK_EQUAL(own.blocks_in_use, BLOCKS);
    CHECK(own.size_in_use >= 50 * BLOCKS * BLOCKS && own.size_in_use <= own.size_allocated);
    CHECK_EQUAL(all.blocks_in_use, before.blocks_in_use + BLOCKS);
    CHECK_EQUAL(all.size_in_use, before.size_in_use + own.size_in_use);

    struct mstats totals = mstats();
    CHECK(totals.chunks_used == all.blocks_in_use && totals.bytes_used == all.size_in_use);
    CHECK(totals.chunks_free == 0 && totals.bytes_free == totals.bytes_total - totals.bytes_used);

    malloc_zone_batch_free(zone, blocks, BLOCKS);
    malloc_zone_statistics(zone, &later);
    CHECK(later.size_in_use == 0 && later.max_size_in_use == own.size_in_use);
    CHECK(malloc_zone_check(zone) && malloc_zone_check(NULL));
}

static void pressure_relief_gives_back_free_memory(void)
{
    malloc_zone_t *zone = filled_zone();
    for (size_t i = 0; i < BLOCKS; i++)
        memset(blocks[i], 1, 100 * (i + 1));
    malloc_destroy_zone(zone);
    size_t first = malloc_zone_pressure_relief(malloc_default_zone(), MIB);
    CHECK_AT_MOST(MIB, first);
    CHECK_AT_MOST(4 * MIB, first + malloc_zone_pressure_relief(NULL, 0));
    CHECK_EQUAL(malloc_zone_pressure_relief(NULL, 0), 0);
}

static int times_listed(const malloc_zone_t *zone)
{
    vm_address_t *zones;
    unsigned count;
    CHECK_EQUAL(malloc_get_all_zones(mach_task_self(), NULL, &zones, &count), KERN_SUCCESS);
    CHECK(zones[0] == (vm_address_t)malloc_default_zone());
    int times = 0;
    for (unsigned i = 0; i < count; i++)
        times += zones[i] == (vm_address_t)zone;
    return times;
}

static void each_registered_zone_is_listed_once(void)
{
    malloc_zone_t *zones[200];
    for (size_t i = 0; i < COUNT_OF(zones); i++)
        zones[i] = malloc_create_zone(0, 0);
    malloc_destroy_zone(zones[0]);
    malloc_zone_unregister(zones[1]);
    malloc_zone_unregister(zones[2]);
    malloc_zone_register(zones[2]);
    for (size_t i = 0; i < COUNT_OF(zones); i++)
        CHECK_EQUAL(times_listed(zones[i]), i >= 2);
    CHECK(malloc_zone_from_ptr(malloc_zone_malloc(zones[1], 10)) == zones[1]);
    CHECK_EQUAL(times_listed(malloc_default_zone()), 1);
    CHECK_EQUAL(times_listed(malloc_zone_from_ptr(oct_zone_malloc(oct_zone_create(0, 0), 1))), 1);
}

static atomic_int stopping;

static void *make_and_destroy_zones(void *unused)
{
    char name[300] = "";
    while (!stopping) {
        malloc_zone_t *zones[] = {malloc_create_zone(0, 0), malloc_create_zone(0, 0)};
        malloc_destroy_zone(zones[0]);
        malloc_set_zone_name(zones[1], memset(name, '!', test_random_below(sizeof name)));
        CHECK(malloc_zone_malloc(zones[1], 10));
        malloc_destroy_zone(zones[1]);
    }
    return unused;
}

static void zones_are_listed_while_others_come_and_go(void)
{
    malloc_zone_t *zone = malloc_create_zone(0, 0);
    pthread_t thread;
    CHECK_EQUAL(pthread_create(&thread, NULL, make_and_destroy_zones, NULL), 0);
    for (int i = 0; i < 5000; i++)
        CHECK_EQUAL(times_listed(zone), 1);
    stopping = true;
    pthread_join(thread, NULL);
}

struct sightings {
    int in_use[BLOCKS], in_region[BLOCKS];
};

static void record(task_t task, void *context, unsigned type, vm_range_t *ranges, unsigned count)
{
    struct sightings *seen = context;
    CHECK(task == mach_task_self());
    for (vm_range_t *range = ranges; range < ranges + count; range++) {
        if (type == MALLOC_PTR_IN_USE_RANGE_TYPE)
            CHECK_EQUAL(malloc_size((void *)range->address), range->size);
        else
            CHECK(type == MALLOC_PTR_REGION_RANGE_TYPE && range->address % vm_page_size == 0);
        for (size_t i = 0; i < BLOCKS; i++) {
            vm_address_t start = (vm_address_t)blocks[i];
            if (start >= range->address && start + 100 * (i + 1) <= range->address + range->size)
                (type == MALLOC_PTR_IN_USE_RANGE_TYPE ? seen->in_use : seen->in_region)[i]++;
        }
    }
}

static void the_enumerator_reports_blocks_and_regions(void)
{
    malloc_zone_t *zone = filled_zone();
    for (unsigned mask = 0; mask < 8; mask++) {
        struct sightings seen = {0};
        CHECK_EQUAL(zone->introspect->enumerator(mach_task_self(), &seen, mask, (vm_address_t)zone,
                                                 NULL, record),
                    KERN_SUCCESS);
        for (size_t i = 0; i < BLOCKS; i++) {
            CHECK_EQUAL(seen.in_use[i], (mask & MALLOC_PTR_IN_USE_RANGE_TYPE) != 0);
            CHECK_EQUAL(seen.in_region[i], (mask & MALLOC_PTR_REGION_RANGE_TYPE) != 0);
        }
    }
}

static void print_everything(void)
{
    malloc_zone_print(NULL, FALSE);
    malloc_zone_print(malloc_zone_from_ptr(blocks[0]), TRUE);
    malloc_zone_print_ptr_info(blocks[0]);
    malloc_zone_print_ptr_info(blocks);
    malloc_zone_log(NULL, blocks[0]);
}

static void printing_names_zones_and_blocks(void)
{
    malloc_set_zone_name(filled_zone(), "100%s");
    char line[100];
    snprintf(line, sizeof line, "\t%p: %zu bytes\n", blocks[9], malloc_size(blocks[9]));
    const char *output = test_stdout_of(print_everything);
    CHECK(strstr(output, "(DefaultMallocZone)") && strstr(output, "(100%s): 300 blocks"));
    CHECK(strstr(output, line));
    CHECK(strstr(output, "in registered zone") && strstr(output, "not in heap"));
}

int main(void)
{
    RUN(statistics_count_one_zone_or_all);
    RUN(pressure_relief_gives_back_free_memory);
    RUN(each_registered_zone_is_listed_once);
    RUN(zones_are_listed_while_others_come_and_go);
    RUN(the_enumerator_reports_blocks_and_regions);
    RUN(printing_names_zones_and_blocks);
}
