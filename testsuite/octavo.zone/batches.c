/* Many small blocks that are freed in the order of their making, which a zone joins as they come.
 */
#include "kinds.h"

enum {
    MANY = 80000
};

static char *blocks[MANY];

static void (*check_batches)(oct_zone *zone);

/* An exact zone that is not contiguous takes the slow path, and is left out to save time. */
static void check_one(oct_zone *zone, const struct oct_zone_config *config)
{
    if (config->capacity || !config->flags)
        check_batches(zone);
}

static void for_each_config(void (*check)(oct_zone *zone))
{
    if (oct_good_size(1) > 16)
        test_unsupported("the sizes are for a smallest block of 16 bytes");
    check_batches = check;
    for_each_roomy(check_one);
}

static void make(oct_zone *zone, size_t from, size_t to)
{
    for (size_t i = from; i < to; i++) {
        CHECK((blocks[i] = oct_zone_malloc(zone, 16 + test_random_below(128))));
        test_fill(blocks[i], 16, i);
    }
}

static void drop(oct_zone *zone, size_t from, size_t to)
{
    for (size_t i = from; i < to; i++) {
        CHECK(test_is_filled(blocks[i], 16, i));
        oct_zone_free(zone, blocks[i]);
    }
}

static void check_order(oct_zone *zone)
{
    for (int round = 0; round < 3; round++) {
        make(zone, 0, MANY);
        drop(zone, 0, MANY);
    }
    make(zone, 0, MANY);

    size_t adjacent = 0;
    for (size_t i = 1; i < MANY; i++)
        adjacent += (uintptr_t)blocks[i] - (uintptr_t)blocks[i - 1] <= 160;
    CHECK_AT_MOST(MANY / 10 * 9, adjacent);
}

static void the_next_batch_lies_in_order_too(void)
{
    for_each_config(check_order);
}

static void check_midway(oct_zone *zone)
{
    check_order(zone);
    for (size_t i = 0; i < MANY; i += MANY / 20) {
        size_t last = i + MANY / 20 - 1;
        drop(zone, i, last - 1);
        drop(zone, last, last + 1);
        drop(zone, last - 1, last);
        bad_frees();
        for (size_t k = last - 3; k <= last; k++)
            oct_zone_free(zone, blocks[k]);
        CHECK_EQUAL(bad_frees(), 4);
        CHECK_EQUAL(stats_of(zone).live_blocks, MANY - 1 - last);
        oct_zone_largest(zone, NULL);
        CHECK_EQUAL(oct_zone_check(zone), 0);
    }
    oct_malloc_trim(0);
    CHECK_AT_MOST(stats_of(zone).held_bytes, 256 * KIB);
}

static void figures_and_reports_are_right_midway(void)
{
    for_each_config(check_midway);
}

static void check_reset(oct_zone *zone)
{
    check_order(zone);
    drop(zone, 0, MANY / 2);
    oct_zone_reset(zone);
    CHECK_EQUAL(stats_of(zone).live_bytes, 0);
    check_order(zone);
    drop(zone, 0, MANY / 2);
}

static void a_reset_or_a_merge_may_come_midway(void)
{
    for_each_config(check_reset);

    oct_zone *zone = oct_zone_create(0, 0);
    check_reset(zone);
    CHECK_EQUAL(oct_zone_merge(zone), 0);
    drop(NULL, MANY / 2, MANY);
    CHECK_EQUAL(oct_check_heap(), 0);
}

/* The guess is that the order will last. Here only short stretches keep it, between blocks that
 * stay, and their room must be used again. */
static void check_stretches(oct_zone *zone)
{
    check_order(zone);
    size_t held = stats_of(zone).held_bytes;
    for (int round = 0; round < 20000; round++) {
        size_t from = test_random_below(MANY - 20);
        drop(zone, from, from + 20);
        make(zone, from, from + 20);
    }
    CHECK_AT_MOST(stats_of(zone).held_bytes, held + held / 4);
}

static void short_stretches_in_order_do_not_make_it_grow(void)
{
    for_each_config(check_stretches);
}

int main(void)
{
    RUN(the_next_batch_lies_in_order_too);
    RUN(figures_and_reports_are_right_midway);
    RUN(a_reset_or_a_merge_may_come_midway);
    RUN(short_stretches_in_order_do_not_make_it_grow);
}
