/* The native calls on exact zones, in a range of their own and in a caller's buffer. */
#include "test.h"

#include <octavo.h>

#define CAPACITY MIB
#define COUNT    2000

static oct_zone *zone;
static void *blocks[COUNT];
static enum oct_fate fates[COUNT];

static enum oct_fate fate(void *context, unsigned tag)
{
    CHECK(context == blocks);
    return fates[tag];
}

static void moved(void *context, unsigned tag, void *block)
{
    CHECK(context == blocks && fates[tag] != OCT_STAYS);
    blocks[tag] = block;
}

static const struct oct_mover mover = {fate, moved, blocks};

static void in_both_kinds(void (*function)(void))
{
    static char buffer[CAPACITY];
    for (int in_buffer = 0; in_buffer < 2; in_buffer++) {
        zone = oct_zone_create_with(&(struct oct_zone_config){.flags = OCT_ZONE_EXACT,
                                                              .capacity = CAPACITY,
                                                              .buffer = in_buffer ? buffer : NULL,
                                                              .extra = 100});
        CHECK(zone);
        function();
        CHECK_EQUAL(oct_zone_check(zone), 0);
    }
}

static int ignore_report(enum oct_error error, const void *address)
{
    (void)error;
    (void)address;
    return 1;
}

static void keep_notes(void)
{
    for (unsigned tag = 0; tag < 200; tag++) {
        size_t size = test_random_size(100000), room = oct_zone_room(zone);
        unsigned found = 0;
        struct oct_block about;
        char *block = oct_exact_calloc(zone, size, OCT_FAMILY_HANDLE, ~tag);
        CHECK(block && test_is_zero(block, size));
        test_fill(block, size, tag);
        CHECK(oct_exact_size(zone, block, OCT_FAMILY_HANDLE, &found) == size && found == ~tag);
        CHECK(oct_zone_block_at(zone, block + size / 2, &about) && about.start == block);
        CHECK(about.size == size && about.tag == ~tag && about.family == OCT_FAMILY_HANDLE);
        CHECK_EQUAL(oct_zone_room(zone), room - about.footprint);

        char *twin = oct_exact_clone(zone, block);
        CHECK(twin && twin != block && test_is_filled(twin, size, tag));
        CHECK(oct_exact_size(zone, twin, OCT_FAMILY_HANDLE, &found) == size && found == ~tag);
        CHECK(oct_exact_free(zone, block, OCT_FAMILY_HANDLE));
        CHECK(oct_exact_free(zone, twin, OCT_FAMILY_HANDLE));
        CHECK_EQUAL(oct_zone_room(zone), room);
    }
}

static void blocks_keep_their_size_family_and_tag(void)
{
    in_both_kinds(keep_notes);
}

static void refuse_others(void)
{
    char *block = oct_exact_alloc(zone, 100, OCT_FAMILY_POINTER, 0);
    char *freed = oct_exact_alloc(zone, 100, OCT_FAMILY_POINTER, 0);
    void *wrong[] = {NULL,
                     block + 16,
                     freed,
                     oct_exact_alloc(zone, 9, OCT_FAMILY_MASTERS, 0),
                     &zone,
                     oct_malloc(100),
                     oct_zone_end(zone)};
    oct_exact_free(zone, freed, OCT_FAMILY_POINTER);
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        CHECK(oct_exact_size(zone, wrong[i], OCT_FAMILY_POINTER, NULL) == OCT_NO_SIZE);
        CHECK(!oct_exact_resize(zone, wrong[i], OCT_FAMILY_POINTER, 1, 1));
        CHECK(!oct_exact_free(zone, wrong[i], OCT_FAMILY_POINTER));
    }
    CHECK(!oct_exact_clone(zone, block) && !oct_exact_alloc(zone, SIZE_MAX, OCT_FAMILY_HANDLE, 0));
    CHECK(!oct_exact_resize(zone, block, OCT_FAMILY_POINTER, SIZE_MAX, 1));
    CHECK_EQUAL(oct_exact_size(zone, block, OCT_FAMILY_POINTER, NULL), 100);
}

static void other_addresses_are_refused(void)
{
    oct_set_error_handler(ignore_report);
    in_both_kinds(refuse_others);
}

static void place_and_resize(void)
{
    char *pointer = oct_exact_alloc(zone, 100, OCT_FAMILY_POINTER, 0);
    char *handle = oct_exact_alloc(zone, 100, OCT_FAMILY_HANDLE, 5);
    char *extra = oct_zone_extra(zone, 0), *end = oct_zone_end(zone);
    CHECK(extra + 100 <= pointer && pointer < extra + CAPACITY / 8);
    CHECK(end - (end - extra) / 8 < handle && handle + 100 <= end);

    unsigned tag = 0;
    test_fill(handle, 100, 1);
    CHECK(end - handle > 200000 || !oct_exact_resize(zone, handle, OCT_FAMILY_HANDLE, 200000, 0));
    CHECK((handle = oct_exact_resize(zone, handle, OCT_FAMILY_HANDLE, 200000, 1)));
    CHECK(oct_exact_resize(zone, handle, OCT_FAMILY_HANDLE, 50, 1) == handle);
    CHECK(oct_exact_size(zone, handle, OCT_FAMILY_HANDLE, &tag) == 50 && tag == 5);
    CHECK(test_is_filled(handle, 50, 1) && oct_zone_room(zone) > CAPACITY / 10 * 9);
}

static void handles_lie_high_and_move_only_if_allowed(void)
{
    in_both_kinds(place_and_resize);
}

/* Fills the zone with handles, frees half and gives the rest their fates. Returns how many. */
static unsigned fragment(size_t *sizes)
{
    unsigned count = 0;
    for (; count < COUNT; count++) {
        sizes[count] = test_random_size(30000);
        if (!(blocks[count] = oct_exact_alloc(zone, sizes[count], OCT_FAMILY_HANDLE, count)))
            break;
        test_fill(blocks[count], sizes[count], count);
    }
    for (unsigned tag = 0; tag < count; tag++) {
        fates[tag] = test_random_below(4) ? OCT_MOVES : OCT_GOES;
        if (test_random_below(40) == 0)
            fates[tag] = OCT_STAYS;
        if (test_random_below(2) && oct_exact_free(zone, blocks[tag], OCT_FAMILY_HANDLE))
            blocks[tag] = NULL;
    }
    return count;
}

static void forecast_and_compact(void)
{
    static size_t sizes[COUNT];
    for (int round = 0; round < 10; round++) {
        unsigned count = fragment(sizes);
        size_t before = oct_zone_largest(zone, NULL), forecast = oct_zone_largest(zone, &mover);
        CHECK(before == oct_zone_largest(zone, NULL) && before <= forecast);
        for (unsigned tag = 0; tag < count; tag++)
            if (fates[tag] == OCT_GOES && blocks[tag] &&
                oct_exact_free(zone, blocks[tag], OCT_FAMILY_HANDLE))
                blocks[tag] = NULL;

        CHECK(!oct_zone_compact(zone, &mover, CAPACITY, NULL));
        CHECK(oct_zone_compact(zone, &mover, forecast, NULL));
        oct_zone_compact(zone, &mover, OCT_NO_SIZE, NULL);
        CHECK_EQUAL(oct_zone_largest(zone, NULL), forecast);
        CHECK(!oct_exact_alloc(zone, forecast + 1, OCT_FAMILY_POINTER, 0));
        CHECK(oct_exact_alloc(zone, forecast, OCT_FAMILY_POINTER, 0));
        for (unsigned tag = 0; tag < count; tag++)
            CHECK(!blocks[tag] || test_is_filled(blocks[tag], sizes[tag], tag));
        CHECK_EQUAL(oct_zone_check(zone), 0);
        oct_zone_reset(zone);
    }
}

static void compaction_does_what_was_forecast(void)
{
    in_both_kinds(forecast_and_compact);
}

static void make_room(void)
{
    for (unsigned tag = 0; tag < 3; tag++) {
        fates[tag] = OCT_MOVES;
        blocks[tag] = oct_exact_alloc(zone, CAPACITY / 4, OCT_FAMILY_HANDLE, tag);
        test_fill(blocks[tag], CAPACITY / 4, tag);
    }
    /* The checking build gives a mapped zone more addresses than its capacity, for red zones. */
    if ((char *)oct_zone_end(zone) - (char *)oct_zone_extra(zone, 0) <= (ptrdiff_t)CAPACITY)
        CHECK(!oct_exact_resize(zone, blocks[1], OCT_FAMILY_HANDLE, CAPACITY / 5 * 2, 1));
    CHECK(oct_zone_compact(zone, &mover, CAPACITY / 5 * 2, blocks[1]));
    CHECK((blocks[1] = oct_exact_resize(zone, blocks[1], OCT_FAMILY_HANDLE, CAPACITY / 5 * 2, 1)));
    for (unsigned tag = 0; tag < 3; tag++)
        CHECK(test_is_filled(blocks[tag], CAPACITY / 4, tag));
}

static void compaction_makes_room_beside_a_growing_block(void)
{
    in_both_kinds(make_room);
}

int main(void)
{
    RUN(blocks_keep_their_size_family_and_tag);
    RUN(other_addresses_are_refused);
    RUN(handles_lie_high_and_move_only_if_allowed);
    RUN(compaction_does_what_was_forecast);
    RUN(compaction_makes_room_beside_a_growing_block);
    return 0;
}
