/* Statistics, walks and lists of zones, and the zone of an address. */
#include "kinds.h"

enum {
    BLOCKS = 200
};

struct tally {
    oct_zone *zone;
    size_t blocks, bytes, stop_at;
    bool replace;
};

static int count_block(const struct oct_block *block, void *context)
{
    struct tally *tally = context;
    CHECK(block->zone == tally->zone && block->family == OCT_FAMILY_MALLOC);
    CHECK(owner_of(tally->zone, block->start) == tally->zone);
    CHECK_AT_MOST(block->size, block->footprint);
    tally->bytes += block->footprint;
    if (tally->replace) {
        filled_block(tally->zone, 1 + test_random_size(2000));
        oct_zone_free(tally->zone, block->start);
    }
    return ++tally->blocks == tally->stop_at ? 42 : 0;
}

static void fill_zone(oct_zone *zone)
{
    for (int i = 0; i < BLOCKS; i++)
        filled_block(zone, test_random_size(20000));
}

static void check_walk(oct_zone *zone, enum kind kind)
{
    (void)kind;
    struct tally tally = {.zone = zone};
    CHECK_EQUAL(oct_zone_walk(zone, count_block, &tally), 0);
    CHECK_EQUAL(tally.blocks, 0);

    fill_zone(zone);
    CHECK_EQUAL(oct_zone_walk(zone, count_block, &tally), 0);
    CHECK_EQUAL(tally.blocks, BLOCKS);
    CHECK_EQUAL(stats_of(zone).live_blocks, BLOCKS);
    CHECK_EQUAL(stats_of(zone).live_bytes, tally.bytes);
    CHECK_AT_MOST(tally.bytes, stats_of(zone).held_bytes);

    tally = (struct tally){.zone = zone, .stop_at = 7};
    CHECK_EQUAL(oct_zone_walk(zone, count_block, &tally), 42);
    CHECK_EQUAL(tally.blocks, 7);

    tally = (struct tally){.zone = zone, .replace = true};
    CHECK_EQUAL(oct_zone_walk(zone, count_block, &tally), 0);
    CHECK_EQUAL(tally.blocks, BLOCKS);
}

static void a_walk_agrees_with_the_statistics(void)
{
    for_each_kind(check_walk);
}

static void a_parent_leaves_out_its_childrens_blocks(void)
{
    oct_zone *child = make_zone(CHILD);
    struct tally tally = {.zone = oct_zone_parent(child)};
    filled_block(tally.zone, 10);
    size_t in_heap = heap_stats().live_blocks;
    fill_zone(child);
    oct_zone_walk(tally.zone, count_block, &tally);
    CHECK_EQUAL(tally.blocks, 1);
    CHECK_EQUAL(stats_of(tally.zone).live_blocks, 1);
    CHECK_EQUAL(stats_of(tally.zone).live_bytes, tally.bytes);
    CHECK_EQUAL(heap_stats().live_blocks, in_heap + BLOCKS);
}

static int count_zones_block(const struct oct_block *block, void *context)
{
    struct tally *tally = context;
    tally->blocks += block->zone == tally->zone;
    return 0;
}

static void check_heap_walk(oct_zone *zone, enum kind kind)
{
    size_t in_default = stats_of(NULL).live_blocks;
    fill_zone(zone);
    struct tally tally = {.zone = zone};
    CHECK_EQUAL(oct_walk(count_zones_block, &tally), 0);
    CHECK_EQUAL(tally.blocks, is_in_buffer(kind) ? 0 : BLOCKS);
    CHECK_EQUAL(stats_of(NULL).live_blocks, in_default);
}

static void the_heap_walk_covers_all_zones_but_those_in_buffers(void)
{
    for_each_kind(check_heap_walk);
}

static void check_peak(oct_zone *zone, enum kind kind)
{
    (void)kind;
    fill_zone(zone);
    void *block = filled_block(zone, 100000);
    size_t live = stats_of(zone).live_bytes, peak = stats_of(zone).peak_bytes;
    CHECK_AT_MOST(live, peak);
    CHECK_AT_MOST(peak, live + OCT_CLASS_COUNT * OCT_SEGMENT_SIZE); /* free blocks at hand */
    oct_zone_free(zone, block);
    CHECK_EQUAL(stats_of(zone).peak_bytes, peak);
    oct_zone_reset(zone);
    CHECK_EQUAL(stats_of(zone).peak_bytes, peak);
}

static void the_peak_outlasts_frees(void)
{
    for_each_kind(check_peak);
}

static void check_block_at(oct_zone *zone, enum kind kind)
{
    for (size_t size = 1; size < 300000; size = size * 3 + 2) {
        char *start = filled_block(zone, size);
        struct oct_block block;
        const size_t offsets[] = {0, size / 2, size - 1};
        for (size_t i = 0; i < COUNT_OF(offsets); i++) {
            CHECK(oct_zone_block_at(zone, start + offsets[i], &block));
            CHECK(block.start == start && block.zone == zone && block.size >= size);
            CHECK(!is_exact(kind) || block.size == size);
            CHECK_EQUAL(oct_block_at(start + offsets[i], &block), !is_in_buffer(kind));
        }
        oct_zone_free(zone, start);
        CHECK_EQUAL(oct_zone_block_at(zone, start, &block), ignores_frees(kind));
        CHECK(!oct_zone_block_at(zone, filled_block(NULL, size), &block));
    }
}

static void any_address_in_a_live_block_finds_it(void)
{
    for_each_kind(check_block_at);
}

static void check_wild_addresses(oct_zone *zone, enum kind kind)
{
    (void)kind;
    static char in_data;
    struct oct_block block;
    const void *foreign[] = {NULL, &in_data, &block, (void *)16, (void *)UINTPTR_MAX};
    for (size_t i = 0; i < COUNT_OF(foreign); i++)
        CHECK(!oct_zone_of(foreign[i]) && !oct_zone_block_at(zone, foreign[i], &block));

    fill_zone(zone);
    uintptr_t near = (uintptr_t)filled_block(zone, 10);
    for (int i = 0; i < 20000; i++) {
        size_t distance = test_random_size(i % 2 ? SIZE_MAX - 1 : MIB);
        char *address = (char *)(i % 4 < 2 ? near + distance : near - distance);
        oct_zone *holder = oct_zone_of(address);
        if (oct_block_at(address, &block))
            CHECK(block.zone == holder);
        if (oct_zone_block_at(zone, address, &block))
            CHECK_AT_MOST((size_t)(address - (char *)block.start), block.footprint);
    }
}

static void look_ups_are_safe_on_any_address(void)
{
    for_each_kind(check_wild_addresses);
}

static void the_list_has_each_live_zone_once(void)
{
    oct_zone *made[KIND_COUNT], *listed[3 * KIND_COUNT] = {0};
    for (enum kind kind = 0; kind < KIND_COUNT; kind++)
        made[kind] = make_zone(kind);
    oct_zone_destroy(made[EXACT]);

    size_t count = oct_zone_list(NULL, 0);
    CHECK_EQUAL(count, heap_stats().zones);
    CHECK_EQUAL(oct_zone_list(listed, 2), count);
    CHECK(listed[0] == oct_default_zone() && listed[1] && !listed[2]);
    CHECK_EQUAL(oct_zone_list(listed, COUNT_OF(listed)), count);
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        int times = 0;
        for (size_t i = 0; i < count; i++)
            times += listed[i] == made[kind];
        CHECK_EQUAL(times, kind != EXACT && !is_in_buffer(kind));
    }
}

int main(void)
{
    RUN(a_walk_agrees_with_the_statistics);
    RUN(a_parent_leaves_out_its_childrens_blocks);
    RUN(the_heap_walk_covers_all_zones_but_those_in_buffers);
    RUN(the_peak_outlasts_frees);
    RUN(any_address_in_a_live_block_finds_it);
    RUN(look_ups_are_safe_on_any_address);
    RUN(the_list_has_each_live_zone_once);
}
