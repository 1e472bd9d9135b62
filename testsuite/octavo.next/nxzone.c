/* NeXTSTEP's NXZone calls. */
#include "test.h"

#include <Foundation/NSZone.h>
#include <errno.h>
#include <mach.h>
#include <octavo.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zone.h>

static vm_size_t page_size_at_start;

__attribute__((constructor)) static void note_page_size(void)
{
    page_size_at_start = vm_page_size;
}

static size_t live_zones(void)
{
    return oct_zone_list(NULL, 0);
}

static NXZone *new_zone(void)
{
    NXZone *zone = NXCreateZone(vm_page_size, vm_page_size, YES);
    CHECK(zone != NX_NOZONE);
    return zone;
}

static void the_page_size_is_set_before_constructors(void)
{
    test_need_true_pages();
    CHECK_EQUAL(page_size_at_start, sysconf(_SC_PAGESIZE));
    CHECK_EQUAL(round_page(1), vm_page_size);
    CHECK_EQUAL(round_page(vm_page_size), vm_page_size);
    CHECK_EQUAL(trunc_page(2 * vm_page_size - 1), vm_page_size);
}

static void blocks_belong_to_their_zone(void)
{
    NXZone *zones[] = {NXDefaultMallocZone(), new_zone(), NXCreateZone(0, 0, NO),
                       NXCreateChildZone(new_zone(), 0, 0, YES),
                       NXCreateChildZone(NXDefaultMallocZone(), 1, 1, NO)};
    for (size_t z = 0; z < COUNT_OF(zones); z++) {
        for (size_t size = 1; size < 200000; size *= 9) {
            char *block = NXZoneMalloc(zones[z], size);
            CHECK(NXZoneFromPtr(block) == zones[z]);
            CHECK(NXZoneFromPointer(block + size - 1) == zones[z]);
            CHECK_AT_MOST(size, malloc_size(block));
            test_fill(block, size, z);
            block = NXZoneRealloc(zones[z], block, 3 * size);
            CHECK(NXZoneFromPtr(block) == zones[z] && test_is_filled(block, size, z));
            NXZoneFree(zones[z], block);
            CHECK(test_is_zero(NXZoneCalloc(zones[z], 3, size), 3 * size));
        }
        NXZoneFree(zones[z], NULL);
    }
    CHECK(NXZoneFromPtr(NULL) == NX_NOZONE && NXZoneFromPtr(zones) == NX_NOZONE);
    CHECK_EQUAL(NXMallocCheck(), 0);
}

static void size_zero_counts_as_one(void)
{
    NXZone *zone = new_zone();
    char *blocks[] = {NXZoneMalloc(zone, 0), NXZoneCalloc(zone, 0, 5), NXZoneRealloc(zone, NULL, 0),
                      NXZoneRealloc(zone, NXZoneMalloc(zone, 5000), 0)};
    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        CHECK_AT_MOST(1, malloc_size(blocks[i]));
        *blocks[i] = 'x';
        NXZoneFree(zone, blocks[i]);
    }
}

static void the_members_can_be_called(void)
{
    size_t before = live_zones();
    struct _NXZone *zone = new_zone();
    void *block = zone->realloc(zone, zone->malloc(zone, 10), 1000);
    CHECK(NXZoneFromPtr(block) == zone);
    zone->free(zone, block);
    CHECK_EQUAL(malloc_size(block), 0);
    zone->destroy(zone);
    CHECK_EQUAL(live_zones(), before);
}

static void a_null_zone_is_the_default_one(void)
{
    void *block = NXZoneRealloc(NX_NOZONE, NXZoneMalloc(NX_NOZONE, 10), 1000);
    NXDestroyZone(NX_NOZONE);
    NXDestroyZone(NXDefaultMallocZone());
    CHECK(NXZoneFromPtr(block) == NXDefaultMallocZone() && malloc_size(block) >= 1000);
    CHECK(NXZoneFromPtr(NXZoneCalloc(NX_NOZONE, 1, 1)) == NXDefaultMallocZone());
    CHECK(NXCreateChildZone(NX_NOZONE, 0, 0, YES));
    NXZoneFree(NX_NOZONE, block);
}

/* An optimised program calls the headers' inline copies, unless it goes through a pointer. */
static void the_librarys_own_functions_do_the_same(void)
{
    void *(*volatile allocate)(NXZone *, size_t) = NXZoneMalloc;
    void (*volatile release)(NXZone *, void *) = NXZoneFree;
    NXZone *zones[] = {NX_NOZONE, new_zone()};
    for (size_t i = 0; i < COUNT_OF(zones); i++) {
        void *block = allocate(zones[i], 10);
        CHECK(NXZoneFromPtr(block) == (zones[i] ? zones[i] : NXDefaultMallocZone()));
        release(zones[i], block);
        CHECK_EQUAL(malloc_size(block), 0);
    }
}

static void a_block_that_must_move_goes_to_the_named_zone(void)
{
    NXZone *from = new_zone(), *to = new_zone();
    void *old = NXZoneMalloc(from, 10);
    CHECK(NXZoneFromPtr(NXZoneRealloc(to, old, 100000)) == to);
    CHECK_EQUAL(malloc_size(old), 0);
}

static void a_zone_that_cannot_free_keeps_contents(void)
{
    NXZone *zone = NXCreateZone(vm_page_size, vm_page_size, NO);
    void *block = NXZoneMalloc(zone, 100);
    test_fill(block, 100, 1);
    NXZoneFree(zone, block);
    vfree(block);
    CHECK(NXZoneCalloc(zone, 1, 100) != block && test_is_filled(block, 100, 1));
}

static void a_merged_childs_blocks_pass_to_the_parent(void)
{
    NXZone *parent = new_zone(), *child = NXCreateChildZone(parent, 128, 128, YES);
    void *block = NXZoneMalloc(child, 100);
    test_fill(block, 100, 1);
    size_t before = live_zones();
    NXMergeZone(child);
    CHECK_EQUAL(live_zones(), before - 1);
    CHECK(NXZoneFromPtr(block) == parent && test_is_filled(block, 100, 1));
    NXDestroyZone(parent);
    CHECK_EQUAL(malloc_size(block), 0);
}

static void failures_return_null(void)
{
    NXZone *child = NXCreateChildZone(new_zone(), 0, 0, YES);
    size_t before = live_zones();
    CHECK(NXCreateChildZone(child, 0, 0, YES) == NX_NOZONE);
    CHECK(NXCreateZone(SIZE_MAX, 0, YES) == NX_NOZONE);
    CHECK(NXCreateZone(0, SIZE_MAX - 100, NO) == NX_NOZONE);
    CHECK_EQUAL(live_zones(), before);
    CHECK(!NXZoneMalloc(child, SIZE_MAX) && errno == ENOMEM);
    CHECK(!NXZoneCalloc(child, SIZE_MAX / 2 + 2, 2));
}

static void named_zones_leak_nothing(void)
{
    struct oct_stats before, after;
    oct_get_stats(&before);
    for (int i = 0; i < 5000; i++) {
        NXZone *zone = new_zone(), *child = NXCreateChildZone(zone, 0, 0, i % 2);
        NXNameZone(zone, "first");
        NXNameZone(zone, "second");
        NXNameZone(child, "child");
        CHECK(NXZoneMalloc(child, 100));
        (i % 3 ? NXDestroyZone : NXMergeZone)(child);
        NXDestroyZone(zone);
    }
    oct_malloc_trim(0);
    oct_get_stats(&after);
    CHECK(after.zones == before.zones && after.live_bytes == before.live_bytes);
    /* Each segment that stays holds a whole page. */
    size_t most = oct_page_size() > OCT_SEGMENT_SIZE ? 2 * MIB : MIB;
    CHECK_AT_MOST(after.resident_bytes, before.resident_bytes + most);
}

static char own_memory[64];
static int own_calls;

static void *own_malloc(NXZone *zone, size_t size)
{
    (void)zone;
    return size <= sizeof own_memory ? memset(own_memory, 0xff, sizeof own_memory) : NULL;
}

static void own_free(NXZone *zone, void *block)
{
    (void)zone;
    own_calls += block == own_memory;
}

static void own_destroy(NXZone *zone)
{
    (void)zone;
    own_calls++;
}

static void a_programs_own_zone_needs_four_members(void)
{
    NXZone zone = {.malloc = own_malloc, .free = own_free, .destroy = own_destroy};
    CHECK(NXZoneCalloc(&zone, 4, 8) == own_memory && test_is_zero(own_memory, 32));
    CHECK(!NXZoneCalloc(&zone, 4, 100) && !NXZoneCalloc(&zone, SIZE_MAX / 2 + 2, 2));
    CHECK(NXCreateChildZone(&zone, 0, 0, YES) == NX_NOZONE);
    NXZoneFree(&zone, NXZoneMalloc(&zone, 1));
    NXDestroyZone(&zone);
    CHECK_EQUAL(own_calls, 2);
}

static const void *described;

static void describe(void)
{
    NXZonePtrInfo(described);
}

static void pointer_info_gives_block_and_zone(void)
{
    NXZone *zone = new_zone();
    char name[] = "letters", expected[200];
    NXNameZone(zone, name);
    name[0] = 'b';
    char *block = NXZoneMalloc(zone, 100);
    described = block + 50;
    snprintf(expected, sizeof expected, "block %p, size %zu, in use, zone %p (letters)\n",
             (void *)block, malloc_size(block), (void *)zone);
    CHECK(strcmp(test_stdout_of(describe), expected) == 0);
    CHECK(NXZoneMalloc(zone, 100));
    NXZoneFree(zone, block);
    CHECK(strstr(test_stdout_of(describe), ", free, zone"));
    described = name;
    CHECK(strcmp(test_stdout_of(describe), "ptr not in heap\n") == 0);
}

static void the_lesser_calls_work(void)
{
    if (test_is_under_tsan())
        test_unsupported("ThreadSanitizer has a cfree of its own");
    malloc_singlethreaded();
    CHECK_EQUAL(mstats(), 1);
    CHECK_AT_MOST(100, malloc_good_size(100));
    void *first = NXZoneMalloc(NULL, 10), *second = NXZoneMalloc(new_zone(), 10);
    vfree(first);
    cfree(second);
    CHECK_EQUAL(malloc_size(first) + malloc_size(second), 0);
    vfree(malloc(10));
    cfree(calloc(1, 10));
}

static void using_a_destroyed_zone_aborts(void)
{
    NXZone *zone = new_zone();
    NXDestroyZone(zone);
    NXZoneMalloc(zone, 10);
}

static void merging_a_zone_that_is_no_child_aborts(void)
{
    NXMergeZone(new_zone());
}

static int last_code = -1;

static void note_code(int code)
{
    last_code = code;
}

static void a_merge_past_the_parents_limit_changes_nothing(void)
{
    NXZone *parent = NXCreateZone(0, 0, YES), *child = NXCreateChildZone(parent, 0, 0, YES);
    void *block = NXZoneMalloc(child, 50000);
    oct_zone_set_limit(oct_zone_of(NXZoneMalloc(parent, 1)), 10000);
    malloc_error(note_code);
    NXMergeZone(child);
    CHECK(last_code == 0 && NXZoneFromPtr(block) == child);
    NSRecycleZone((NSZone *)child);
    CHECK(NXZoneFromPtr(NXZoneMalloc(child, 1)) == child);
}

int main(void)
{
    RUN(the_page_size_is_set_before_constructors);
    RUN(blocks_belong_to_their_zone);
    RUN(size_zero_counts_as_one);
    RUN(the_members_can_be_called);
    RUN(a_null_zone_is_the_default_one);
    RUN(the_librarys_own_functions_do_the_same);
    RUN(a_block_that_must_move_goes_to_the_named_zone);
    RUN(a_zone_that_cannot_free_keeps_contents);
    RUN(a_merged_childs_blocks_pass_to_the_parent);
    RUN(failures_return_null);
    RUN(named_zones_leak_nothing);
    RUN(a_programs_own_zone_needs_four_members);
    RUN(pointer_info_gives_block_and_zone);
    RUN(the_lesser_calls_work);
    RUN_ABORTING(using_a_destroyed_zone_aborts, "octavo: use-after-free");
    RUN(a_merge_past_the_parents_limit_changes_nothing);
    RUN_ABORTING(merging_a_zone_that_is_no_child_aborts, "not a child");
}
