/* Looking at the heap: look-ups, walks and statistics. */
#include "test.h"

#include <octavo.h>
#include <string.h>
#include <sys/mman.h>

static struct oct_stats stats_now(void)
{
    struct oct_stats stats;
    oct_get_stats(&stats);
    return stats;
}

static void any_address_in_a_block_finds_it(void)
{
    for (int i = 0; i < 1000; i++) {
        size_t size = 1 + test_random_size(16 * MIB);
        char *start = oct_malloc(size);
        const size_t offsets[] = {0, test_random_below(size), size - 1};
        struct oct_block block;
        for (size_t j = 0; j < COUNT_OF(offsets); j++) {
            CHECK(oct_block_at(start + offsets[j], &block));
            CHECK(block.start == start && block.zone == oct_default_zone());
            CHECK_EQUAL(block.size, oct_malloc_usable_size(start));
        }
        oct_free(start);
        CHECK(!oct_block_at(start, &block));
        CHECK(!oct_block_at(start + size - 1, &block));
    }
}

static void other_addresses_find_nothing(void)
{
    static char global;
    struct oct_block block;
    char *forbidden = mmap(NULL, MIB, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    const void *addresses[] = {NULL, &global, &block, forbidden, (void *)UINTPTR_MAX};
    for (size_t i = 0; i < COUNT_OF(addresses); i++)
        CHECK(!oct_block_at(addresses[i], &block));

    /* Whatever is found for an address that differs from a block's in one bit must hold it. */
    uintptr_t real = (uintptr_t)oct_malloc(100);
    for (uintptr_t bit = 1; bit; bit <<= 1)
        if (oct_block_at((void *)(real ^ bit), &block))
            CHECK((real ^ bit) - (uintptr_t)block.start < block.footprint);
}

static int count_block(const struct oct_block *block, void *total)
{
    struct oct_stats *sum = total;
    sum->live_blocks++;
    sum->live_bytes += block->footprint;
    return 0;
}

static void a_walk_agrees_with_the_statistics(void)
{
    for (int i = 0; i < 5000; i++) {
        void *block = oct_malloc(test_random_size(64 * KIB));
        if (i % 3 == 0)
            oct_free(block);
    }
    struct oct_stats sum = {0};
    CHECK_EQUAL(oct_walk(count_block, &sum), 0);
    CHECK_EQUAL(sum.live_blocks, stats_now().live_blocks);
    CHECK_EQUAL(sum.live_bytes, stats_now().live_bytes);
}

static int stop_at_third(const struct oct_block *block, void *visits)
{
    (void)block;
    return ++*(int *)visits == 3 ? 42 : 0;
}

static void a_visitor_can_stop_the_walk(void)
{
    for (int i = 0; i < 10; i++)
        CHECK(oct_malloc(50));
    int visits = 0;
    CHECK_EQUAL(oct_walk(stop_at_third, &visits), 42);
    CHECK_EQUAL(visits, 3);
}

enum {
    MARKED_SIZE = 700,
    MARK = 7
};

static void *marked_block(void)
{
    void *block = oct_malloc(MARKED_SIZE);
    test_fill(block, MARKED_SIZE, MARK);
    return block;
}

static int replace_marked(const struct oct_block *block, void *replaced)
{
    if (block->size >= MARKED_SIZE && test_is_filled(block->start, MARKED_SIZE, MARK)) {
        marked_block();
        oct_free(block->start);
        ++*(int *)replaced;
    }
    return 0;
}

static void a_visitor_may_allocate_and_free(void)
{
    for (int i = 0; i < 1000; i++)
        marked_block();
    int replaced = 0;
    CHECK_EQUAL(oct_walk(replace_marked, &replaced), 0);
    CHECK_EQUAL(replaced, 1000);
}

static void each_class_counts_its_blocks(void)
{
    static void *blocks[100];
    for (size_t index = 0; index < OCT_CLASS_COUNT; index++) {
        struct oct_class_stats before = stats_now().classes[index];
        CHECK_EQUAL(before.block_size, 16 << index);
        if (before.block_size < OCT_SMALLEST_BLOCK)
            continue;
        for (size_t i = 0; i < COUNT_OF(blocks); i++)
            blocks[i] = oct_malloc(before.block_size / 2 + 1);
        struct oct_class_stats full = stats_now().classes[index];
        CHECK_EQUAL(full.used_blocks, before.used_blocks + COUNT_OF(blocks));
        CHECK_EQUAL((full.used_blocks + full.free_blocks) * full.block_size % OCT_SEGMENT_SIZE, 0);
        for (size_t i = 0; i < COUNT_OF(blocks); i++)
            oct_free(blocks[i]);
        CHECK_EQUAL(stats_now().classes[index].used_blocks, before.used_blocks);
    }
}

static void byte_counts_follow_a_large_block(void)
{
    struct oct_stats before = stats_now();
    void *block = memset(oct_malloc(10 * MIB), 1, 10 * MIB);
    struct oct_stats full = stats_now();
    CHECK_EQUAL(full.large_blocks, before.large_blocks + 1);
    CHECK_AT_MOST(before.large_bytes + 10 * MIB, full.large_bytes);
    CHECK_AT_MOST(full.large_bytes, full.live_bytes);
    CHECK_AT_MOST(full.live_bytes, full.resident_bytes);
    CHECK_AT_MOST(full.resident_bytes, full.peak_bytes);
    CHECK_AT_MOST(full.resident_bytes, full.mapped_bytes);

    oct_free(block);
    oct_malloc_trim(0);
    struct oct_stats after = stats_now();
    CHECK_EQUAL(after.live_bytes, before.live_bytes);
    CHECK_AT_MOST(after.resident_bytes, before.resident_bytes + MIB);
    CHECK_AT_MOST(full.peak_bytes, after.peak_bytes);
    CHECK_AT_MOST(after.peak_bytes, full.peak_bytes + (test_is_checking() ? 64 * KIB : 0));
}

static void the_histogram_shows_holes(void)
{
    enum {
        SEGMENTS = 10,
        BUCKET = 3
    };
    static void *blocks[200];
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        blocks[i] = oct_malloc(SEGMENTS * OCT_SEGMENT_SIZE - 100);
    for (size_t i = 0; i < COUNT_OF(blocks); i += 2)
        oct_free(blocks[i]);
    oct_malloc_trim(0);
    size_t holes = stats_now().free_runs[BUCKET];
    CHECK_AT_MOST(80, holes);
    CHECK_AT_MOST(holes, 120);
}

int main(void)
{
    RUN(any_address_in_a_block_finds_it);
    RUN(other_addresses_find_nothing);
    RUN(a_walk_agrees_with_the_statistics);
    RUN(a_visitor_can_stop_the_walk);
    RUN(a_visitor_may_allocate_and_free);
    RUN(each_class_counts_its_blocks);
    RUN(byte_counts_follow_a_large_block);
    RUN(the_histogram_shows_holes);
}
