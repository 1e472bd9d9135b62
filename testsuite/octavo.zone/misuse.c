/* Bad frees and ended zones: each is caught in both builds, and does no harm. */
#include "kinds.h"

#include <string.h>

static int errors;
static enum oct_error last_error;

static int note_error(enum oct_error error, const void *address)
{
    (void)address;
    errors++;
    last_error = error;
    return 1;
}

static enum oct_error the_one_error(void)
{
    CHECK_EQUAL(errors, 1);
    errors = 0;
    return last_error;
}

static void check_bad_frees(oct_zone *zone, enum kind kind)
{
    if (ignores_frees(kind))
        return;
    /* The first round is in the zone's first segment, and the second beyond it. */
    for (int round = 0; round < 2; round++) {
        for (size_t size = 100; size < 200000; size *= 30) {
            char *block = filled_block(zone, size);
            filled_block(zone, size);
            size_t live = stats_of(zone).live_blocks;
            oct_zone_free(zone, block + 32);
            CHECK_EQUAL(the_one_error(), OCT_ERROR_INVALID_FREE);
            CHECK(!oct_zone_realloc(zone, block + 32, 2 * size));
            CHECK_EQUAL(the_one_error(), OCT_ERROR_INVALID_FREE);
            CHECK(test_is_filled(block, size, size));

            oct_zone_free(zone, block);
            oct_zone_free(zone, block);
            enum oct_error error = the_one_error();
            CHECK(error == OCT_ERROR_DOUBLE_FREE || error == OCT_ERROR_INVALID_FREE);
            CHECK_EQUAL(stats_of(zone).live_blocks, live - 1);
        }
        for (int i = 0; i < 200; i++)
            filled_block(zone, 100);
    }
}

static void a_bad_free_is_caught_and_dropped(void)
{
    oct_set_error_handler(note_error);
    for_each_kind(check_bad_frees);
}

static void an_ended_zone_refuses_every_call(void)
{
    oct_set_error_handler(note_error);
    for (enum kind kind = 0; kind < IN_BUFFER; kind++) {
        oct_zone *zone = make_zone(kind);
        filled_block(zone, 10);
        oct_zone_destroy(zone);
        size_t zones = heap_stats().zones;
        void *block;
        CHECK(!oct_zone_malloc(zone, 10));
        CHECK_EQUAL(the_one_error(), OCT_ERROR_USE_AFTER_FREE);
        CHECK(!oct_zone_calloc(zone, 1, 100000));
        CHECK_EQUAL(the_one_error(), OCT_ERROR_USE_AFTER_FREE);
        CHECK(!oct_zone_malloc_group(zone, 1, NULL, 10, &block));
        CHECK_EQUAL(the_one_error(), OCT_ERROR_USE_AFTER_FREE);
        CHECK(!ZONE_WITH(.parent = zone));
        CHECK_EQUAL(the_one_error(), OCT_ERROR_USE_AFTER_FREE);
        oct_zone_reset(zone);
        CHECK_EQUAL(the_one_error(), OCT_ERROR_USE_AFTER_FREE);
        oct_zone_destroy(zone);
        CHECK_EQUAL(the_one_error(), OCT_ERROR_USE_AFTER_FREE);
        CHECK(oct_zone_merge(zone) != 0);
        CHECK_EQUAL(the_one_error(), OCT_ERROR_USE_AFTER_FREE);
        CHECK_EQUAL(heap_stats().zones, zones);
    }
    CHECK_EQUAL(oct_check_heap(), 0);
}

static void an_ended_zone_stays_ended_until_another_is_created(void)
{
    oct_set_error_handler(note_error);
    oct_zone *others[64], *ended[] = {oct_zone_create(0, 0), ZONE_WITH(.extra = 144)};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        others[i] = oct_zone_create(0, 0);
    char *extra = oct_zone_extra(ended[1], 0), name[300] = "";
    test_fill(extra, 144, 1);
    oct_zone_destroy(ended[0]);
    oct_zone_destroy(ended[1]);

    for (size_t i = 0; i < COUNT_OF(others); i++) {
        oct_zone_set_name(others[i], memset(name, '!', 4 * i));
        filled_block(others[i], 10);
        filled_block(others[i], 10000);
    }
    CHECK(test_is_filled(extra, 144, 1));
    for (size_t i = 0; i < COUNT_OF(ended); i++) {
        CHECK(!oct_zone_malloc(ended[i], 10));
        CHECK_EQUAL(the_one_error(), OCT_ERROR_USE_AFTER_FREE);
    }
}

static void a_block_of_a_destroyed_zone_cannot_be_freed(void)
{
    oct_set_error_handler(note_error);
    for (enum kind kind = 0; kind < IN_BUFFER; kind++) {
        oct_zone *zone = make_zone(kind);
        void *blocks[] = {filled_block(zone, 10), filled_block(zone, 8000),
                          filled_block(zone, 50000)};
        oct_zone_destroy(zone);
        for (size_t i = 0; i < COUNT_OF(blocks); i++) {
            oct_free(blocks[i]);
            the_one_error();
        }
    }
    CHECK_EQUAL(oct_check_heap(), 0);
}

static void freeing_twice_aborts(void)
{
    oct_zone *zone = make_zone(ORDINARY);
    void *block = filled_block(zone, 10);
    filled_block(zone, 10);
    oct_zone_free(zone, block);
    oct_zone_free(zone, block);
}

static void plain_free_of_a_buffers_block_aborts(void)
{
    if (!OCT_OVERRIDE)
        test_unsupported("the system's malloc may be in use, and is asked to judge");
    oct_free(filled_block(make_zone(IN_BUFFER), 10));
}

static void using_a_destroyed_zone_aborts(void)
{
    oct_zone *zone = make_zone(ORDINARY);
    oct_zone_destroy(zone);
    oct_zone_malloc(zone, 10);
}

int main(void)
{
    RUN(a_bad_free_is_caught_and_dropped);
    RUN(an_ended_zone_refuses_every_call);
    RUN(an_ended_zone_stays_ended_until_another_is_created);
    RUN(a_block_of_a_destroyed_zone_cannot_be_freed);
    RUN_ABORTING(freeing_twice_aborts, "octavo: double-free");
    RUN_ABORTING(plain_free_of_a_buffers_block_aborts, "octavo: invalid-free");
    RUN_ABORTING(using_a_destroyed_zone_aborts, "octavo: use-after-free");
}
