/* Free memory serves any size again, and goes back to the system unasked. */
#include "test.h"

#include <octavo-system.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>

struct batch {
    void **blocks;
    size_t count;
};

/* The list of blocks is mapped apart, so that it does not count as heap. */
static struct batch touch(size_t total, size_t size)
{
    if (test_is_checking())
        test_unsupported("checking has a footprint of its own");
    struct batch batch = {NULL, total / size};
    batch.blocks = mmap(NULL, batch.count * sizeof(void *), PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(batch.blocks != MAP_FAILED);
    for (size_t i = 0; i < batch.count; i++) {
        char *block = batch.blocks[i] = oct_malloc(size);
        CHECK(block);
        for (size_t offset = 0; offset < size; offset += 4 * KIB)
            block[offset] = 1;
    }
    return batch;
}

static void release(struct batch batch)
{
    for (size_t i = 0; i < batch.count; i++)
        oct_free(batch.blocks[i]);
    munmap(batch.blocks, batch.count * sizeof(void *));
}

static void check_gibibyte(size_t size, bool at_random)
{
    size_t before = test_resident_bytes();
    struct batch batch = touch(GIB, size);
    CHECK_AT_MOST(before + 1000 * MIB, test_resident_bytes());
    if (at_random)
        test_shuffle(batch.blocks, batch.count);
    release(batch);

    /* Scattered survivors keep their pages, and those of the gibibyte's descriptors. */
    bool large_pages = oct_page_size() > 8 * KIB;
    CHECK_AT_MOST(test_resident_bytes(), before + (!at_random ? 48 : large_pages ? 96 : 56) * MIB);
    oct_malloc_trim(0);
    CHECK_AT_MOST(test_resident_bytes(), before + (large_pages ? 8 : 2) * MIB);
}

static void a_gibibyte_of_small_blocks_in_order(void)
{
    check_gibibyte(64, false);
}

static void a_gibibyte_of_small_blocks_at_random(void)
{
    check_gibibyte(256, true);
}

static void a_gibibyte_of_large_blocks_in_order(void)
{
    check_gibibyte(MIB, false);
}

static void a_gibibyte_of_large_blocks_at_random(void)
{
    check_gibibyte(40 * KIB, true);
}

static void a_gibibyte_in_one_block(void)
{
    check_gibibyte(GIB, false);
}

/* With classes=fine, each slab keeps one block. The pages around it go, and come back into use. */
static void a_survivor_pins_only_its_own_pages(void)
{
    if (oct_page_size() > 8 * KIB)
        test_unsupported("every page this large has a survivor");

    const size_t size = 1200, apart = 32, before = test_resident_bytes();
    struct batch batch = touch(128 * MIB, size);

    for (int round = 0; round < 2; round++) {
        for (size_t i = 0; i < batch.count; i++)
            test_fill(batch.blocks[i], size, i);
        for (size_t i = 0; i < batch.count; i++)
            if (i % apart != 0)
                oct_free(batch.blocks[i]);
        CHECK_AT_MOST(test_resident_bytes(), before + batch.count / apart * 8 * KIB + 48 * MIB);
        for (size_t i = 0; i < batch.count; i++)
            if (i % apart != 0)
                CHECK(batch.blocks[i] = oct_malloc(size));
            else
                CHECK(test_is_filled(batch.blocks[i], size, i));
    }
    CHECK_EQUAL(oct_check_heap(), 0);
}

static void check_peak_is_at_most(size_t bytes)
{
    struct oct_stats stats;
    oct_get_stats(&stats);
    CHECK_AT_MOST(stats.peak_bytes, bytes);
}

static void empty_segments_serve_any_size(void)
{
    const size_t sizes[] = {256, 4096, 512, 96 * KIB, 2048, MIB, 1024};
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        release(touch(32 * MIB, sizes[i]));
    check_peak_is_at_most(48 * MIB);
}

/* The checking build keeps the head of each freed one for a while. */
static void very_large_blocks_come_and_go_in_bounded_memory(void)
{
    void *blocks[4] = {NULL};
    for (size_t i = 0; i < 5000; i++) {
        void **place = &blocks[test_random_below(COUNT_OF(blocks))];
        oct_free(*place);
        CHECK(*place = oct_malloc(MIB + test_random_below(3 * MIB)));
    }
    check_peak_is_at_most(48 * MIB);
}

/* Whole blocks then wait in the thread's cache. */
static void cycle_large_blocks(void)
{
    CHECK_EQUAL(oct_set_option("retain", "400M"), 0);
    for (int round = 0; round < 4; round++)
        release(touch(160 * MIB, 40 * KIB));
}

static void waiting_large_blocks_serve_larger_ones(void)
{
    cycle_large_blocks();
    touch(100 * MIB, 4 * MIB);
    check_peak_is_at_most(200 * MIB);
}

static void waiting_large_blocks_serve_very_large_ones(void)
{
    if (!OCT_PURGE_ZEROES)
        test_unsupported("purged pages count until the system takes them");
    if (sizeof(void *) < 8)
        test_unsupported("a 32-bit pool's mappings are too small for these, unless they adjoin");
    cycle_large_blocks();
    touch(100 * MIB, 20 * MIB);
    check_peak_is_at_most(200 * MIB);
}

static void waiting_large_blocks_serve_a_zone(void)
{
    cycle_large_blocks();
    oct_zone *zone = oct_zone_create(0, 0);
    for (size_t i = 0; i < 100 * MIB / KIB; i++)
        CHECK(oct_zone_malloc(zone, KIB));
    check_peak_is_at_most(200 * MIB);
}

static void waiting_large_blocks_go_back_when_more_is_freed(void)
{
    size_t before = test_resident_bytes();
    for (int round = 0; round < 4; round++)
        release(touch(20 * MIB, 40 * KIB));
    release(touch(GIB, 40 * KIB));
    CHECK_AT_MOST(test_resident_bytes(), before + 48 * MIB);
}

static void a_trim_spares_live_neighbours(void)
{
    static void *blocks[512];
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        test_fill(blocks[i] = oct_malloc(8000), 8000, i);
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        if (i % 2 || i % 64 > 20)
            blocks[i] = oct_realloc(blocks[i], 0);
    CHECK_EQUAL(oct_malloc_trim(0), 1);
    CHECK_EQUAL(oct_malloc_trim(0), 0);
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        CHECK(!blocks[i] || test_is_filled(blocks[i], 8000, i));
}

#define WORKERS 48

static pthread_barrier_t meeting;

static void *work_then_idle(void *size)
{
    pthread_barrier_wait(&meeting);
    pthread_barrier_wait(&meeting);
    struct batch batch = touch(8 * MIB, *(size_t *)size);
    test_shuffle(batch.blocks, batch.count);
    pthread_barrier_wait(&meeting);
    release(batch);
    pthread_barrier_wait(&meeting);
    pthread_barrier_wait(&meeting); /* never met */
    return NULL;
}

/* What the threads cost before their first call is the system's: a megabyte each, under Wine. */
static void check_idle_threads(size_t size, size_t most)
{
    pthread_t thread;
    pthread_barrier_init(&meeting, NULL, WORKERS + 1);
    for (size_t i = 0; i < WORKERS; i++)
        CHECK_EQUAL(pthread_create(&thread, NULL, work_then_idle, &size), 0);
    pthread_barrier_wait(&meeting);
    size_t before = test_resident_bytes();
    pthread_barrier_wait(&meeting);
    pthread_barrier_wait(&meeting);
    pthread_barrier_wait(&meeting);
    oct_malloc_trim(0);
    CHECK_AT_MOST(test_resident_bytes(), before + most);
}

static void idle_threads_keep_little_between_them(void)
{
    check_idle_threads(64 * KIB, 40 * MIB);
}

/* Each holds a whole page. */
static void idle_threads_pin_few_segments(void)
{
    check_idle_threads(64, (oct_page_size() > 8 * KIB ? 80 : 40) * MIB);
}

static void a_shrunken_block_gives_back_its_tail(void)
{
    size_t before = test_resident_bytes();
    CHECK(oct_realloc(touch(64 * MIB, 64 * MIB).blocks[0], 40 * MIB));
    oct_malloc_trim(0);
    CHECK_AT_MOST(test_resident_bytes(), before + 44 * MIB);
}

/* These two would go wrong by asking for huge pages. */
static void a_block_that_leaps_in_size_may_stay_sparse(void)
{
    const size_t first_sizes[] = {16, 64 * KIB, 4 * MIB};
    if (test_is_checking())
        test_unsupported("checking has a footprint of its own");
    size_t before = test_resident_bytes();
    for (size_t i = 0; i < COUNT_OF(first_sizes); i++) {
        char *block = oct_realloc(oct_malloc(first_sizes[i]), 128 * MIB);
        CHECK(block);
        for (size_t offset = 0; offset < 128 * MIB; offset += 2 * MIB)
            block[offset] = 1;
    }
    CHECK_AT_MOST(test_resident_bytes(), before + 12 * MIB);
}

static void widely_aligned_blocks_cost_their_own_pages(void)
{
    touch(8 * MIB, 4 * KIB);
    size_t before = test_resident_bytes();
    for (size_t i = 0; i < 100; i++)
        memset(oct_aligned_alloc(2 * MIB, 100), 1, 100);
    CHECK_AT_MOST(test_resident_bytes(), before + 12 * MIB);
}

static size_t mapped_bytes(void)
{
    struct oct_stats stats;
    oct_get_stats(&stats);
    return stats.mapped_bytes;
}

static void ever_larger_blocks_leave_no_trail_of_address_space(void)
{
    for (size_t size = 128 * MIB; size < 240 * MIB; size += 4 * MIB) {
        void *block = oct_malloc(size);
        CHECK(block);
        oct_free(block);
    }
    CHECK_AT_MOST(mapped_bytes(), 600 * MIB);
}

static void needs_remapping(void)
{
    if (!OCT_HAS_REMAP)
        test_unsupported("this system cannot move pages");
}

static void a_very_large_block_grows_with_little_spare_room(void)
{
    needs_remapping();
    if (test_is_checking())
        test_unsupported("checking has a footprint of its own");
    void *block = oct_malloc(256 * MIB);
    CHECK(block && oct_realloc(block, 300 * MIB));
    oct_malloc_trim(0);
    CHECK_AT_MOST(mapped_bytes(), 400 * MIB);
}

/* A copy would touch every page. */
static void a_block_doubles_to_a_gibibyte_without_being_copied(void)
{
    needs_remapping();
    size_t before = test_resident_bytes();
    char *block = touch(MIB, MIB).blocks[0];
    for (size_t size = 2 * MIB; size <= GIB; size *= 2)
        CHECK((block = oct_realloc(block, size)) && *block == 1);
    CHECK_AT_MOST(test_resident_bytes(), before + 12 * MIB);
}

int main(void)
{
    RUN(a_gibibyte_of_small_blocks_in_order);
    RUN(a_gibibyte_of_small_blocks_at_random);
    RUN(a_gibibyte_of_large_blocks_in_order);
    RUN(a_gibibyte_of_large_blocks_at_random);
    RUN(a_gibibyte_in_one_block);
    RUN(a_survivor_pins_only_its_own_pages);
    RUN(empty_segments_serve_any_size);
    RUN(very_large_blocks_come_and_go_in_bounded_memory);
    RUN(waiting_large_blocks_serve_larger_ones);
    RUN(waiting_large_blocks_serve_very_large_ones);
    RUN(waiting_large_blocks_serve_a_zone);
    RUN(waiting_large_blocks_go_back_when_more_is_freed);
    RUN(a_trim_spares_live_neighbours);
    RUN(idle_threads_keep_little_between_them);
    RUN(idle_threads_pin_few_segments);
    RUN(a_shrunken_block_gives_back_its_tail);
    RUN(a_block_that_leaps_in_size_may_stay_sparse);
    RUN(widely_aligned_blocks_cost_their_own_pages);
    RUN(ever_larger_blocks_leave_no_trail_of_address_space);
    RUN(a_block_doubles_to_a_gibibyte_without_being_copied);
    RUN(a_very_large_block_grows_with_little_spare_room);
}
