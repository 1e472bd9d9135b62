/* OpenStep's NSZone calls, and its calls on pages. */
#include "test.h"

#include <Foundation/NSZone.h>
#include <octavo.h>
#include <unistd.h>
#include <zone.h>

static void blocks_belong_to_their_zone(void)
{
    void *(*volatile not_inlined)(NSZone *, NSUInteger) = NSZoneMalloc;
    NSZone *zones[] = {NULL, NSDefaultMallocZone(), NSCreateZone(NSPageSize(), NSPageSize(), YES),
                       NSCreateZone(0, 0, NO)};
    for (size_t z = 0; z < COUNT_OF(zones); z++) {
        NSZone *owner = zones[z] ? zones[z] : NSDefaultMallocZone();
        void *block = NSZoneMalloc(zones[z], 100);
        test_fill(block, 100, z);
        block = NSZoneRealloc(zones[z], block, 50000);
        CHECK(NSZoneFromPointer(block) == owner && test_is_filled(block, 100, z));
        NSZoneFree(zones[z], block);
        block = NSZoneCalloc(zones[z], 500, 100);
        CHECK(NSZoneFromPtr(block) == owner && test_is_zero(block, 50000));
        CHECK(NSZoneFromPointer(NSZoneRealloc(zones[z], NULL, 10)) == owner);
        CHECK(NSZoneFromPointer(not_inlined(zones[z], 10)) == owner);
        CHECK(!NSZoneMalloc(zones[z], SIZE_MAX) && !NSZoneCalloc(zones[z], SIZE_MAX / 2 + 2, 2));
        CHECK(NSZoneCheck(zones[z]) == YES);
    }
    CHECK(!NSZoneFromPointer(zones) && !NSZoneFromPointer(NULL));
    CHECK(!NSCreateZone(SIZE_MAX, 0, YES));
}

static void an_nszone_is_an_nxzone(void)
{
    NSZone *zone = NSCreateZone(0, 0, YES);
    CHECK(NSZoneFromPointer(NXZoneMalloc((NXZone *)zone, 10)) == zone);
    CHECK((NXZone *)NSDefaultMallocZone() == NXDefaultMallocZone());
}

static void live_blocks_survive_recycling(void)
{
    for (int can_free = NO; can_free <= YES; can_free++) {
        size_t zones = oct_zone_list(NULL, 0);
        NSZone *zone = NSCreateZone(0, 0, can_free);
        void *block = NSZoneMalloc(zone, 100);
        test_fill(block, 100, 1);
        NSRecycleZone(zone);
        NSRecycleZone(NULL);
        NSRecycleZone(NSDefaultMallocZone());
        CHECK_EQUAL(oct_zone_list(NULL, 0), zones);
        CHECK(NSZoneFromPointer(block) == NSDefaultMallocZone() && test_is_filled(block, 100, 1));
        CHECK(NSZoneFromPointer(NSZoneMalloc(zone, 10)) == NSDefaultMallocZone());
    }
}

static void a_recycled_handle_frees_and_resizes_after_newer_zones(void)
{
    NSZone *zone = NSCreateZone(0, 0, YES);
    void *freed = NSZoneMalloc(zone, 100), *grown = NSZoneMalloc(zone, 100);
    test_fill(grown, 100, 1);
    NSRecycleZone(zone);
    /* One of these takes the old handle's place. */
    const struct oct_zone_config config = {.extra = sizeof(NXZone)};
    for (int i = 0; i < 2000; i++)
        test_fill(oct_zone_extra(oct_zone_create_with(&config), 0), config.extra, 2);
    NSZoneFree(zone, freed);
    CHECK_EQUAL(malloc_size(freed), 0);
    grown = NSZoneRealloc(zone, grown, 50000);
    CHECK(NSZoneFromPointer(grown) == NSDefaultMallocZone() && test_is_filled(grown, 100, 1));
}

static char own_block[16];
static int frees, resizes;

static void *own_malloc(NXZone *zone, size_t size)
{
    return zone && size <= sizeof own_block ? own_block : NULL;
}

static void *own_realloc(NXZone *zone, void *block, size_t size)
{
    resizes += block == own_block;
    return own_malloc(zone, size);
}

static void count_free(NXZone *zone, void *block)
{
    frees += zone && block;
}

static void a_programs_own_members_are_called(void)
{
    NXZone own = {.malloc = own_malloc, .realloc = own_realloc, .free = count_free};
    NSZone *zone = (NSZone *)&own;
    NSZoneFree(zone, NSZoneRealloc(zone, NSZoneMalloc(zone, 8), 16));
    CHECK(frees == 1 && resizes == 1);

    /* Also for a block that the zone took from malloc, and for a hook in one of our zones. */
    NSZoneFree(zone, NSZoneMalloc(NULL, 8));
    zone = NSCreateZone(0, 0, YES);
    ((NXZone *)zone)->free = count_free;
    NSZoneFree(zone, NSZoneMalloc(zone, 8));
    CHECK_EQUAL(frees, 3);
}

static void statistics_add_up(void)
{
    NSZone *zone = NSCreateZone(0, 0, YES);
    for (int i = 0; i < 10; i++)
        CHECK(NSZoneMalloc(zone, 1000));
    struct NSZoneStats stats = NSZoneStats(zone);
    CHECK_EQUAL(stats.chunks_used, 10);
    CHECK(stats.bytes_used >= 10000 && stats.bytes_used <= stats.bytes_total);
    CHECK_EQUAL(stats.bytes_free, stats.bytes_total - stats.bytes_used);
}

static void sizes_round_to_pages(void)
{
    test_need_true_pages();
    NSUInteger page = NSPageSize();
    CHECK_EQUAL(page, sysconf(_SC_PAGESIZE));
    CHECK_EQUAL((NSUInteger)1 << NSLogPageSize(), page);
    CHECK_EQUAL(NSRoundUpToMultipleOfPageSize(0), 0);
    CHECK_EQUAL(NSRoundUpToMultipleOfPageSize(page), page);
    CHECK_EQUAL(NSRoundUpToMultipleOfPageSize(page + 1), 2 * page);
    CHECK_EQUAL(NSRoundDownToMultipleOfPageSize(page), page);
    CHECK_EQUAL(NSRoundDownToMultipleOfPageSize(page - 1), 0);
    CHECK(NSRealMemoryAvailable() >= 16 * MIB);
}

static void pages_are_whole_zeroed_and_in_no_zone(void)
{
    test_need_true_pages();
    NSUInteger size = NSPageSize() + 1;
    char *source = NSAllocateMemoryPages(size), *copy = NSAllocateMemoryPages(size);
    CHECK(source && copy && (uintptr_t)source % NSPageSize() == 0);
    CHECK(test_is_zero(source, 2 * NSPageSize()) && !NSZoneFromPointer(source));
    test_fill(source, size, 1);
    NSCopyMemoryPages(source, copy, size);
    NSDeallocateMemoryPages(source, size);
    CHECK(test_is_filled(copy, size, 1) && copy[size] == 0);
    CHECK(!NSAllocateMemoryPages(SIZE_MAX));
}

int main(void)
{
    RUN(blocks_belong_to_their_zone);
    RUN(an_nszone_is_an_nxzone);
    RUN(live_blocks_survive_recycling);
    RUN(a_recycled_handle_frees_and_resizes_after_newer_zones);
    RUN(a_programs_own_members_are_called);
    RUN(statistics_add_up);
    RUN(sizes_round_to_pages);
    RUN(pages_are_whole_zeroed_and_in_no_zone);
}
