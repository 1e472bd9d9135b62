/* NeXTSTEP's malloc_debug, malloc_error and NXMallocCheck. */
#include "test.h"

#include <errno.h>
#include <octavo.h>
#include <string.h>
#include <unistd.h>
#include <zone.h>

enum {
    NO_CODE = -1
};

static int last_code = NO_CODE;

static void note_code(int code)
{
    last_code = code;
}

static int take_code(void)
{
    int code = last_code;
    last_code = NO_CODE;
    return code;
}

static void free_twice(void)
{
    void *block = NXZoneMalloc(NULL, 100);
    NXZoneFree(NULL, block);
    NXZoneFree(NULL, block);
}

/* Overruns a block in an exact zone, the one kind that keeps a record behind its blocks in the fast
 * build too. */
static void damage_the_heap(void)
{
    oct_zone *zone = oct_zone_create_with(&(struct oct_zone_config){.flags = OCT_ZONE_EXACT});
    struct oct_block block;
    CHECK(oct_block_at(oct_zone_malloc(zone, 40), &block));
    for (size_t i = block.size; i < block.footprint; i++)
        ((volatile char *)block.start)[i] = 0x7f;
}

static void settings_return_the_previous_ones(void)
{
    CHECK_EQUAL(malloc_debug(6), 1);
    CHECK_EQUAL(malloc_debug(0), 6);
    void (*standard)(int) = malloc_error(note_code);
    CHECK(standard && malloc_error(standard) == note_code);
    CHECK(malloc_error(NULL) == standard && malloc_error(note_code) == standard);
}

static void the_handler_gets_each_code(void)
{
    malloc_error(note_code);
    NXZone *zone = NXCreateZone(0, 0, YES);
    CHECK(!NXZoneMalloc(zone, SIZE_MAX) && errno == ENOMEM);
    CHECK_EQUAL(take_code(), 0);
    CHECK(!NXZoneCalloc(zone, SIZE_MAX / 2, 4));
    CHECK_EQUAL(take_code(), 0);
    free_twice();
    CHECK_EQUAL(take_code(), 3);
    NXZoneFree(zone, &zone);
    CHECK_EQUAL(take_code(), 5);

    void *block = NXZoneMalloc(zone, 10);
    CHECK_EQUAL(take_code(), NO_CODE);
    NXMergeZone(zone);
    CHECK_EQUAL(take_code(), 6);
    CHECK(NXZoneFromPtr(block) == zone);
    NXMergeZone(NX_NOZONE);
    CHECK_EQUAL(take_code(), 6);
    NXDestroyZone(zone);
    CHECK(!NXZoneMalloc(zone, 10));
    CHECK_EQUAL(take_code(), 6);
    NXDestroyZone(zone);
    CHECK_EQUAL(take_code(), 6);
    CHECK_EQUAL(NXMallocCheck(), 0);
}

static void a_double_free_aborts_until_a_level_is_chosen(void)
{
    malloc_error(malloc_error(note_code));
    free_twice();
}

static void bit_4_chooses_whether_double_frees_are_reported(void)
{
    malloc_debug(1);
    CHECK(strcmp(test_stderr_of(free_twice), "") == 0);
    malloc_debug(4);
    CHECK(strstr(test_stderr_of(free_twice), "octavo: double-free"));
    malloc_error(note_code);
    free_twice();
    CHECK_EQUAL(take_code(), 3);
    CHECK_EQUAL(NXMallocCheck(), 0);
}

static void the_standard_handler_aborts_on_a_bad_pointer(void)
{
    void (*standard)(int) = malloc_error(note_code);
    errno = 0;
    standard(0);
    standard(3);
    CHECK_EQUAL(errno, ENOMEM);
    standard(5);
}

static void needs_readable_freed_blocks(void)
{
    if (test_is_checking())
        test_unsupported("the checking build poisons freed blocks");
}

static void the_last_freed_block_stays_readable(void)
{
    needs_readable_freed_blocks();
    NXZone *zones[] = {NULL, NXCreateZone(0, 0, YES), NXCreateChildZone(NULL, 0, 0, YES)};
    for (size_t z = 0; z < COUNT_OF(zones); z++) {
        void *blocks[300];
        for (size_t i = 0; i < COUNT_OF(blocks); i++)
            test_fill(blocks[i] = NXZoneMalloc(zones[z], 24), 24, 1);
        test_shuffle(blocks, COUNT_OF(blocks));
        for (size_t i = 0; i < COUNT_OF(blocks); i++) {
            NXZoneFree(zones[z], blocks[i]);
            CHECK(test_is_filled(blocks[i], 24, 1));
        }
    }
}

static void bit_2_zeroes_freed_blocks(void)
{
    needs_readable_freed_blocks();
    malloc_debug(2);
    NXZone *keeping = NXCreateZone(0, 0, NO);
    void *freed = NXZoneMalloc(NULL, 200), *kept = NXZoneMalloc(keeping, 200);
    test_fill(freed, 200, 1);
    test_fill(kept, 200, 1);
    NXZoneFree(NULL, freed);
    NXZoneFree(NULL, kept);
    CHECK(test_is_zero(freed, 200) && test_is_filled(kept, 200, 1));
}

static void bits_8_and_16_check_the_heap(void)
{
    malloc_debug(8 | 16);
    malloc_error(note_code);
    NXZoneFree(NULL, NXZoneMalloc(NULL, 10));
    CHECK_EQUAL(take_code(), NO_CODE);
    damage_the_heap();
    for (int level = 0; level <= 16; level += 8) {
        malloc_debug(level);
        void *block = NXZoneMalloc(NULL, 10);
        CHECK_EQUAL(take_code(), level ? 4 : NO_CODE);
        NXZoneFree(NULL, block);
        CHECK_EQUAL(take_code(), level ? 4 : NO_CODE);
    }
    _exit(0); /* before the checking build's last look at the heap */
}

static void damage_aborts_with_no_handler(void)
{
    malloc_debug(8);
    damage_the_heap();
    NXZoneMalloc(NULL, 10);
}

static void expect_damage(void)
{
    CHECK_EQUAL(NXMallocCheck(), 1);
}

static void the_check_finds_damage(void)
{
    damage_the_heap();
    CHECK(strstr(test_stdout_of(expect_damage), "NXMallocCheck: the heap is damaged"));
    _exit(0);
}

int main(void)
{
    RUN(settings_return_the_previous_ones);
    RUN(the_handler_gets_each_code);
    RUN_ABORTING(a_double_free_aborts_until_a_level_is_chosen, "octavo: double-free");
    RUN(bit_4_chooses_whether_double_frees_are_reported);
    RUN_ABORTING(the_standard_handler_aborts_on_a_bad_pointer, "malloc error 5");
    RUN(the_last_freed_block_stays_readable);
    RUN(bit_2_zeroes_freed_blocks);
    RUN(bits_8_and_16_check_the_heap);
    RUN_ABORTING(damage_aborts_with_no_handler, "octavo: corrupt");
    RUN(the_check_finds_damage);
}
