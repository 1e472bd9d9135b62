/* What Darwin's programs do to zones that they did not write: hook them, and promote them. */
#include "test.h"

#include <Foundation/NSZone.h>
#include <malloc/malloc.h>
#include <octavo.h>
#include <string.h>
#include <sys/mman.h>
#include <zone.h>

static void *(*unhooked_malloc)(malloc_zone_t *, size_t);
static int calls;

static void *counting_malloc(malloc_zone_t *zone, size_t size)
{
    calls++;
    return unhooked_malloc(zone, size);
}

static void set_malloc(malloc_zone_t *zone, void *(*member)(malloc_zone_t *, size_t))
{
    void *page = (void *)trunc_page(zone);
    CHECK_EQUAL(mprotect(page, vm_page_size, PROT_READ | PROT_WRITE), 0);
    zone->malloc = member;
    CHECK_EQUAL(mprotect(page, vm_page_size, PROT_READ), 0);
}

static malloc_zone_t *zone_of_kind(int kind)
{
    switch (kind) {
    case 0:
        return malloc_create_zone(0, 0);
    case 1:
        return NXCreateZone(0, 0, YES);
    case 2:
        return NXCreateChildZone(NULL, 0, 0, YES);
    case 3:
        return malloc_zone_from_ptr(oct_zone_malloc(oct_zone_create(0, 0), 1));
    default:
        return malloc_default_zone();
    }
}

static void every_call_works_on_a_read_only_table(void)
{
    test_need_true_pages();
    unhooked_malloc = malloc_default_zone()->malloc;
    for (int round = 0; round < 500; round++) {
        malloc_zone_t *zone = zone_of_kind(round % 5);
        CHECK(zone->malloc == unhooked_malloc && !zone->zone_name == (round % 5 != 4));
        set_malloc(zone, counting_malloc);
        calls = 0;
        for (size_t i = 0; i < 100; i++)
            oct_free(malloc_zone_malloc(zone, 10 + i));
        CHECK_EQUAL(calls, 100);
        if (round % 2) {
            malloc_set_zone_name(zone, "hooked");
            CHECK(strcmp(zone->zone_name, "hooked") == 0);
        }
        set_malloc(zone, round % 5 < 3 && round % 3 ? counting_malloc : unhooked_malloc);
        if (zone == malloc_default_zone())
            continue;
        malloc_zone_unregister(zone);
        malloc_zone_register(zone);
        if (round % 7 == 0)
            NSRecycleZone((NSZone *)zone);
        else
            malloc_destroy_zone(zone);
    }
}

static void a_darwin_table_starts_its_page(void)
{
    test_need_true_pages();
    malloc_zone_t *zones[] = {malloc_default_zone(), malloc_default_purgeable_zone(),
                              malloc_create_zone(0, 0)};
    for (size_t i = 0; i < COUNT_OF(zones); i++)
        CHECK_EQUAL(mprotect(zones[i], sizeof *zones[i], PROT_READ), 0);
    CHECK(malloc_zone_malloc(malloc_create_zone(0, 0), 1) && malloc_zone_check(NULL));
}

static void the_pages_of_ended_zones_go_back(void)
{
    static malloc_zone_t *zones[20000];
    test_need_true_pages();
    size_t before = test_resident_bytes();
    for (int round = 0; round < 2; round++) {
        for (size_t i = 0; i < COUNT_OF(zones); i++)
            CHECK(zones[i] = malloc_create_zone(0, 0));
        for (size_t i = 0; i < COUNT_OF(zones); i++) {
            malloc_zone_free(zones[i], NULL);
            malloc_destroy_zone(zones[i]);
        }
    }
    oct_malloc_trim(0);
    CHECK_AT_MOST(test_resident_bytes(), before + COUNT_OF(zones) * vm_page_size / 4);
}

/* Windows and WebAssembly have only so many mappings, and the heap needs them too. */
static void zones_do_not_take_a_mapping_each(void)
{
    struct oct_stats before, after;
    oct_get_stats(&before);
    for (int i = 0; i < 3000; i++)
        CHECK(malloc_create_zone(0, 0));
    oct_get_stats(&after);
    CHECK_AT_MOST(after.system_requests - before.system_requests, 600);
    CHECK(oct_malloc(8 * MIB));
}

static void step_aside(malloc_zone_t *zone)
{
    malloc_zone_unregister(zone);
    malloc_zone_register(zone);
}

static void check_list(const malloc_zone_t *first, unsigned expected)
{
    vm_address_t *zones;
    unsigned count;
    CHECK_EQUAL(malloc_get_all_zones(mach_task_self(), NULL, &zones, &count), KERN_SUCCESS);
    CHECK(zones[0] == (vm_address_t)first && malloc_default_zone() == first);
    CHECK_EQUAL(count, expected);
}

static void the_zone_registered_last_becomes_the_default(void)
{
    malloc_zone_t *standard = malloc_default_zone();
    malloc_zone_t *older = malloc_create_zone(0, 0), *newer = malloc_create_zone(0, 0);
    step_aside(standard);
    check_list(newer, 3);
    CHECK(malloc_zone_from_ptr(malloc_zone_malloc(malloc_default_zone(), 1)) == newer);

    step_aside(older);
    step_aside(newer);
    check_list(older, 3);

    step_aside(standard);
    malloc_zone_unregister(older);
    check_list(standard, 2);
}

static void a_zone_of_the_programs_own_takes_its_turn(void)
{
    malloc_zone_t *standard = malloc_default_zone(), own = {0};
    malloc_default_purgeable_zone();
    malloc_zone_register(&own);
    step_aside(standard);
    check_list(&own, 3);
}

static void the_default_passes_back_when_a_promoted_zone_ends(void)
{
    malloc_zone_t *standard = malloc_default_zone(), *zone = malloc_create_zone(0, 0);
    step_aside(standard);
    malloc_create_zone(0, 0);
    malloc_destroy_zone(zone);
    check_list(standard, 2);

    zone = malloc_create_zone(0, 0);
    step_aside(standard);
    NSRecycleZone((NSZone *)zone);
    check_list(standard, 2);
}

int main(void)
{
    RUN(every_call_works_on_a_read_only_table);
    RUN(a_darwin_table_starts_its_page);
    RUN(the_pages_of_ended_zones_go_back);
    RUN(zones_do_not_take_a_mapping_each);
    RUN(the_zone_registered_last_becomes_the_default);
    RUN(a_zone_of_the_programs_own_takes_its_turn);
    RUN(the_default_passes_back_when_a_promoted_zone_ends);
}
