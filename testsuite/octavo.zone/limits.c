/* Zones that run out: at a byte limit, at their capacity, and in a caller's buffer. */
#include "kinds.h"

#include <string.h>

enum {
    MOST_BLOCKS = 50000
};

static void *blocks[MOST_BLOCKS];

static size_t exhaust(oct_zone *zone, size_t size)
{
    size_t count = 0;
    errno = 0;
    while ((blocks[count] = oct_zone_malloc(zone, size)))
        CHECK(++count < MOST_BLOCKS);
    CHECK_EQUAL(errno, ENOMEM);
    return count;
}

static void check_limit(oct_zone *zone, enum kind kind)
{
    const size_t limit = 200 * KIB;
    CHECK_EQUAL(oct_zone_set_limit(zone, limit), 0);
    for (size_t size = 24; size < limit / 4; size *= 6) {
        size_t count = exhaust(zone, size);
        size_t live = stats_of(zone).live_bytes;
        CHECK(count > 0);
        CHECK_AT_MOST(live, limit);
        CHECK_AT_MOST(limit, live + 2 * live / count + 64);

        void *pair[2];
        CHECK_FAILS(oct_zone_calloc(zone, 4, size), ENOMEM);
        CHECK_FAILS(oct_zone_memalign(zone, 64, 4 * size), ENOMEM);
        CHECK_FAILS(oct_zone_malloc_near(zone, blocks[0], 4 * size), ENOMEM);
        CHECK_FAILS(oct_zone_malloc_group(zone, 2, NULL, 2 * size, pair), ENOMEM);
        CHECK_FAILS(oct_zone_realloc(zone, blocks[count - 1], 8 * size), ENOMEM);
        if (!is_in_buffer(kind))
            CHECK_FAILS(oct_realloc(blocks[0], 8 * size), ENOMEM);
        CHECK_EQUAL(stats_of(zone).live_bytes, live);

        oct_zone_free(zone, blocks[0]);
        CHECK(ignores_frees(kind) || oct_zone_malloc(zone, size));
        oct_zone_reset(zone);
    }
    CHECK_EQUAL(oct_zone_set_limit(zone, 0), 0);
    CHECK(oct_zone_malloc(zone, 2 * limit));
}

static void every_call_stops_at_the_limit(void)
{
    for_each_kind(check_limit);
}

static void a_limit_can_be_given_at_creation(void)
{
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        oct_zone *zone = make_zone_with(kind, (struct oct_zone_config){.limit = 1000});
        CHECK(exhaust(zone, 40) > 0);
        CHECK_AT_MOST(stats_of(zone).live_bytes, 1000);
    }
}

static void check_lowered_limit(oct_zone *zone, enum kind kind)
{
    (void)kind;
    void *block = filled_block(zone, 5000);
    filled_block(zone, 50);
    CHECK_EQUAL(oct_zone_set_limit(zone, 16), 0);
    CHECK_FAILS(oct_zone_malloc(zone, 50), ENOMEM);
    block = oct_zone_realloc(zone, block, 100);
    CHECK(block && test_is_filled(block, 100, 5000));
}

static void a_limit_below_what_is_live_stops_only_growth(void)
{
    for_each_kind(check_lowered_limit);
}

static void a_child_does_not_count_towards_its_parents_limit(void)
{
    oct_zone *parent = ZONE_WITH(.limit = 1000), *child = ZONE_WITH(.parent = parent);
    for (size_t size = 10; size < MIB; size *= 10)
        filled_block(child, size);
    CHECK(oct_zone_malloc(parent, 500));
}

static void the_default_zone_takes_no_limit(void)
{
    CHECK_EQUAL(oct_zone_set_limit(NULL, MIB), EINVAL);
    CHECK_EQUAL(oct_zone_set_limit(oct_default_zone(), MIB), EINVAL);
}

static void check_capacity(oct_zone *zone, enum kind kind)
{
    if (!is_contiguous(kind))
        return;
    char *end = oct_zone_end(zone);
    size_t range = test_is_checking() && !is_in_buffer(kind) ? 4 * CAPACITY : CAPACITY;
    for (size_t size = 256; size <= 64 * KIB; size *= 16) {
        size_t count = exhaust(zone, size);
        CHECK_AT_MOST(CAPACITY / (test_is_checking() ? 4 : 2), count * size);
        for (size_t i = 0; i < count; i++)
            CHECK((char *)blocks[i] >= end - range && (char *)blocks[i] + size <= end);
        if (ignores_frees(kind)) {
            oct_zone_reset(zone);
            continue;
        }
        test_shuffle(blocks, count);
        for (size_t i = 0; i < count; i++)
            oct_zone_free(zone, blocks[i]);
    }
    CHECK(oct_zone_malloc(zone, CAPACITY / 4 * 3));
}

static void a_contiguous_zone_fills_its_range_and_no_more(void)
{
    for_each_kind(check_capacity);
}

static void untouched_capacity_costs_nothing(void)
{
    oct_zone_destroy(ZONE_WITH(.capacity = MIB));
    size_t before = test_resident_bytes();
    filled_block(ZONE_WITH(.capacity = 256 * MIB), 100);
    CHECK_AT_MOST(test_resident_bytes(), before + 4 * MIB);
}

static void churn_within(oct_zone *zone, const char *start, size_t capacity)
{
    void *live[40] = {0};
    for (int step = 0; step < 1000; step++) {
        void **slot = &live[test_random_below(COUNT_OF(live))];
        size_t size = test_random_size(capacity / 4);
        if (step % 3 == 0) {
            oct_zone_free(zone, *slot);
            *slot = NULL;
        }
        char *block = oct_zone_realloc(zone, *slot, size);
        if (block) {
            CHECK(block >= start && block + size <= start + capacity);
            *slot = memset(block, 0xff, size);
        }
    }
    CHECK_EQUAL(oct_zone_check(zone), 0);
}

static void a_zone_in_a_buffer_touches_no_other_memory(void)
{
    enum {
        MARGIN = 256
    };
    static char memory[64 * KIB];
    struct oct_stats before = heap_stats();
    for (size_t offset = MARGIN; offset < MARGIN + 17; offset++) {
        size_t capacity = 2048 + test_random_size(60000);
        char *start = memory + offset;
        test_fill(memory, sizeof memory, 1);
        test_fill(start + capacity, MARGIN, 2);
        oct_zone *zone = ZONE_WITH(.buffer = start, .capacity = capacity,
                                   .flags = offset % 2 ? OCT_ZONE_EXACT : 0);
        CHECK((char *)zone >= start && (char *)zone < start + capacity);
        CHECK_EQUAL(oct_zone_set_name(zone, "in a buffer"), 0);
        churn_within(zone, start, capacity);
        CHECK(test_is_filled(memory, offset, 1) && test_is_filled(start + capacity, MARGIN, 2));
    }
    struct oct_stats after = heap_stats();
    CHECK_EQUAL(after.zones, before.zones);
    CHECK_EQUAL(after.live_bytes, before.live_bytes);
    if (!test_is_checking())
        CHECK_EQUAL(after.system_requests, before.system_requests);
    CHECK_EQUAL(oct_check_heap(), 0);
}

static void the_buffer_may_be_a_block_of_the_heap(void)
{
    char *buffer = oct_malloc(50000);
    oct_zone *zone = ZONE_WITH(.buffer = buffer, .capacity = 50000);
    churn_within(zone, buffer, 50000);
    oct_free(buffer);
    CHECK_EQUAL(oct_check_heap(), 0);
}

int main(void)
{
    RUN(every_call_stops_at_the_limit);
    RUN(a_limit_can_be_given_at_creation);
    RUN(a_limit_below_what_is_live_stops_only_growth);
    RUN(a_child_does_not_count_towards_its_parents_limit);
    RUN(the_default_zone_takes_no_limit);
    RUN(a_contiguous_zone_fills_its_range_and_no_more);
    RUN(untouched_capacity_costs_nothing);
    RUN(a_zone_in_a_buffer_touches_no_other_memory);
    RUN(the_buffer_may_be_a_block_of_the_heap);
}
