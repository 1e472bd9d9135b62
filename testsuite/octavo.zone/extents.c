/* Blocks of up to 1K in a zone that has outgrown its first extent. */
#include "kinds.h"

#include <stdlib.h>
#include <sys/mman.h>

enum {
    MANY = 60000,
    LARGEST_EXACT = 1024,
    SLACK = 40 * OCT_SEGMENT_SIZE /* what a zone may keep with no live block */
};

static void *blocks[MANY];
static size_t sizes[MANY];

static size_t rounded(size_t size)
{
    return size == 0 ? 16 : (size + 15) / 16 * 16;
}

static oct_zone *outgrown(oct_zone *zone)
{
    needs_fast_layout();
    if (oct_good_size(1) > 16)
        test_unsupported("cache-aligned zones keep to classes");
    while (stats_of(zone).held_bytes <= OCT_SEGMENT_SIZE)
        CHECK(oct_zone_malloc(zone, 16));
    return zone;
}

static oct_zone *new_zone(void)
{
    return outgrown(make_zone(ORDINARY));
}

/* Returns the bytes that the blocks take. */
static size_t fill(oct_zone *zone, size_t count, size_t least, size_t most)
{
    size_t bytes = 0;
    for (size_t i = 0; i < count; i++) {
        sizes[i] = least + test_random_size(most - least);
        blocks[i] = filled_block(zone, sizes[i]);
        bytes += rounded(sizes[i]);
    }
    return bytes;
}

static void free_every(size_t step, size_t count)
{
    for (size_t i = 0; i < count; i += step)
        oct_free(blocks[i]);
}

/* As held_bytes, without the reserve for growth. */
static size_t bytes_in_use(oct_zone *zone)
{
    oct_malloc_trim(0);
    return stats_of(zone).held_bytes;
}

static void blocks_are_rounded_to_16_and_lie_in_order(void)
{
    oct_zone *zone = new_zone();
    size_t before = stats_of(zone).live_bytes, bytes = fill(zone, MANY, 1, 300), adjacent = 0;
    for (size_t i = 0; i < MANY; i++) {
        CHECK_EQUAL(oct_malloc_usable_size(blocks[i]), rounded(sizes[i]));
        adjacent += i > 0 && (char *)blocks[i - 1] + rounded(sizes[i - 1]) == blocks[i];
    }
    CHECK_AT_MOST(MANY / 100 * 99, adjacent);

    struct oct_zone_stats stats = stats_of(zone);
    CHECK_EQUAL(stats.live_bytes, before + bytes);
    CHECK_EQUAL(stats.peak_bytes, stats.live_bytes);
    CHECK_AT_MOST(bytes_in_use(zone), bytes + bytes / 50 + 2 * oct_page_size());
}

static void every_byte_leads_to_its_block(void)
{
    oct_zone *zone = new_zone();
    size_t count = test_scaled(6000), across_segments = 0;
    fill(zone, count, 16, LARGEST_EXACT);
    free_every(3, count);
    for (size_t i = 0; i < count; i++) {
        char *block = blocks[i];
        across_segments += (uintptr_t)block % OCT_SEGMENT_SIZE + sizes[i] > OCT_SEGMENT_SIZE;
        for (size_t offset = 0; offset < sizes[i]; offset += 15) {
            struct oct_block found;
            CHECK_EQUAL(oct_block_at(block + offset, &found), i % 3 != 0);
            CHECK(i % 3 == 0 || (found.start == block && found.size == rounded(sizes[i])));
        }
    }
    CHECK(across_segments > 0);
}

static int errors;

static int count_error(enum oct_error error, const void *address)
{
    (void)address;
    errors += error == OCT_ERROR_DOUBLE_FREE || error == OCT_ERROR_INVALID_FREE;
    return 1;
}

static void check_refused(void *address)
{
    errors = 0;
    oct_free(address);
    CHECK(!oct_realloc(address, 1));
    CHECK_EQUAL(errors, 2);
}

static void each_bad_free_is_caught_at_once(void)
{
    oct_zone *zone = new_zone();
    fill(zone, 1000, 32, 200);
    oct_set_error_handler(count_error);
    check_refused((char *)blocks[999] + rounded(sizes[999]));
    free_every(2, 1000);

    /* The freed blocks are cached in the first round, and holes after the trim. */
    for (int round = 0; round < 2; round++) {
        size_t live = stats_of(zone).live_blocks;
        for (size_t i = 0; i < 1000; i += 2) {
            check_refused(blocks[i]);
            check_refused((char *)blocks[i + 1] + 1);
            check_refused((char *)blocks[i + 1] + 16);
        }
        CHECK_EQUAL(stats_of(zone).live_blocks, live);
        CHECK_EQUAL(oct_zone_check(zone), 0);
        oct_malloc_trim(0);
    }
    oct_zone_reset(zone);
    check_refused(blocks[501]);
}

static void freed_blocks_are_neither_read_nor_written(void)
{
    oct_zone *zone = new_zone();
    fill(zone, 4000, 16, 500);
    free_every(2, 4000);
    for (size_t i = 0; i < 4000; i += 2) {
        CHECK(test_is_filled(blocks[i], sizes[i], sizes[i]));
        test_fill(blocks[i], sizes[i], 0);
    }
    for (size_t i = 0; i < 4000; i += 2)
        blocks[i] = filled_block(zone, sizes[i]);
    for (size_t i = 0; i < 4000; i++)
        CHECK(test_is_filled(blocks[i], sizes[i], sizes[i]));
    CHECK_EQUAL(oct_zone_check(zone), 0);
}

static void freeing_in_any_order_gives_the_segments_back(void)
{
    TEST_NEED_PAGES_UP_TO(OCT_SEGMENT_SIZE);
    for (int shuffled = 0; shuffled < 2; shuffled++) {
        oct_zone *zone = new_zone();
        fill(zone, MANY, 8, LARGEST_EXACT);
        if (shuffled)
            test_shuffle(blocks, MANY);
        free_every(1, MANY);
        CHECK_AT_MOST(stats_of(zone).held_bytes, SLACK + 512 * KIB);
        CHECK_AT_MOST(bytes_in_use(zone), 2 * OCT_SEGMENT_SIZE);
    }
}

static void freeing_the_older_half_gives_most_of_it_back(void)
{
    oct_zone *zone = new_zone();
    size_t bytes = fill(zone, MANY, 900, LARGEST_EXACT);
    free_every(1, MANY / 2);
    CHECK_AT_MOST(stats_of(zone).held_bytes, bytes / 2 + 6 * MIB);
}

static void holes_serve_other_sizes(void)
{
    oct_zone *zone = new_zone();
    size_t bytes = fill(zone, MANY, 256, 256);
    free_every(2, MANY);
    for (size_t taken = 0; taken < bytes / 2; taken += 64)
        CHECK(oct_zone_malloc(zone, 64));
    CHECK_AT_MOST(stats_of(zone).held_bytes, bytes + bytes / 3);
}

static void short_holes_outlast_a_search_for_long_ones(void)
{
    oct_zone *zone = new_zone();
    fill(zone, MANY, 48, 48);
    free_every(2, MANY);
    CHECK_EQUAL(oct_zone_check(zone), 0);
    for (int i = 0; i < 100; i++)
        filled_block(zone, LARGEST_EXACT);

    size_t before = bytes_in_use(zone);
    fill(zone, MANY / 2, 48, 48);
    CHECK_AT_MOST(bytes_in_use(zone), before + 2 * oct_page_size());
}

static void short_holes_are_used_between_larger_requests(void)
{
    oct_zone *zone = new_zone();
    fill(zone, MANY, 48, 48);
    free_every(2, MANY);

    size_t before = bytes_in_use(zone), larger = 0;
    for (size_t i = 0; i < MANY / 2; i++) {
        filled_block(zone, 48);
        if (i % 20 == 0)
            larger += oct_malloc_usable_size(filled_block(zone, 64 + test_random_size(900)));
    }
    CHECK_AT_MOST(bytes_in_use(zone), before + larger + MANY / 2 * 48 / 3);
}

static void drifting_sizes_do_not_pile_up(void)
{
    oct_zone *zone = new_zone();
    for (size_t size = 16; size <= LARGEST_EXACT; size += 16) {
        fill(zone, 200, size, size);
        free_every(1, 200);
        CHECK_AT_MOST(stats_of(zone).held_bytes, 2 * SLACK);
    }
}

static void a_growing_block_seldom_moves(void)
{
    char *block = oct_zone_malloc(new_zone(), 1);
    int moves = 0;
    for (size_t size = 2; size <= LARGEST_EXACT; size++) {
        char *grown = oct_realloc(block, size);
        moves += grown != block;
        block = grown;
    }
    CHECK_AT_MOST(moves, 6);
}

static void a_larger_block_fits_beside_a_small_one(void)
{
    oct_zone *zone = new_zone();
    for (int round = 0; round < 2; round++) {
        size_t count = round == 0 ? 600 : 6000, first = count / 2;
        fill(zone, count, 32, 32);
        while ((uintptr_t)blocks[first] % 4096 >= 32)
            first++;
        for (size_t i = 0; i < count; i++)
            if (i > first && (round > 0 || i < first + 20))
                oct_free(blocks[i]);
        CHECK(oct_zone_malloc_near(NULL, blocks[first], 600) == blocks[first + 1]);
        CHECK_EQUAL(oct_zone_check(zone), 0);
        oct_zone_reset(zone);
        outgrown(zone);
    }

    char *last = filled_block(zone, 16);
    CHECK(oct_zone_malloc_near(NULL, last, 200) == last + 16);
}

static void a_no_free_heir_ignores_frees(void)
{
    oct_zone *parent = make_zone(NO_FREE), *child = outgrown(ZONE_WITH(.parent = parent));
    fill(child, 2000, 16, 200);
    oct_free(blocks[0]);
    CHECK_EQUAL(oct_zone_merge(child), 0);

    size_t live = stats_of(parent).live_blocks;
    for (size_t i = 1; i < 2000; i++)
        oct_free(blocks[i]);
    CHECK_EQUAL(stats_of(parent).live_blocks, live);
    CHECK_EQUAL(oct_zone_check(parent), 0);
}

static void a_limit_that_comes_late_holds(void)
{
    oct_zone *zone = new_zone();
    fill(zone, 2000, 16, 200);

    size_t limit = stats_of(zone).live_bytes + 1000;
    CHECK_EQUAL(oct_zone_set_limit(zone, limit), 0);
    free_every(2, 2000);
    while (oct_zone_malloc(zone, 16))
        continue;
    CHECK_EQUAL(stats_of(zone).live_bytes, limit / 16 * 16);
}

static void the_records_of_a_destroyed_zone_are_given_back(void)
{
    size_t before = test_resident_bytes();
    oct_zone *zone = new_zone();
    for (size_t bytes = 0; bytes < 128 * MIB; bytes += LARGEST_EXACT)
        CHECK(oct_zone_malloc(zone, LARGEST_EXACT));
    oct_zone_destroy(zone);
    oct_malloc_trim(0);

    /* The lengths came to 8M, in 32 tables whose first and last pages may stay. */
    CHECK_AT_MOST(test_resident_bytes(), before + MIB + 64 * oct_page_size());
}

/* Tables of lengths cover 4M each, and are hashed by their addresses modulo this. */
#define CHAIN_PERIOD (UINT64_C(32) << 30)

static bool tables_collide(const void *a, const void *b)
{
    uint64_t apart = ((uintptr_t)a / (4 * MIB) - (uint64_t)(uintptr_t)b / (4 * MIB)) * 4 * MIB;
    return apart != 0 && apart % CHAIN_PERIOD == 0;
}

/* Linux maps downward, so the heap goes on below the gap. */
static void far_apart_blocks_are_told_apart(void)
{
    oct_zone *zone = new_zone();
    fill(zone, MANY / 3, 1000, 1000);

    uint64_t gap = CHAIN_PERIOD - 64 * MIB;
    if (gap > SIZE_MAX || mmap(NULL, (size_t)gap, PROT_NONE,
                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0) == MAP_FAILED)
        test_unsupported("the address space is too small");

    void *lowest = blocks[0], *rival = lowest;
    for (size_t i = 0; i < MANY / 3; i++)
        lowest = (uintptr_t)blocks[i] < (uintptr_t)lowest ? blocks[i] : lowest;
    for (size_t tries = 0; !tables_collide(lowest, rival); tries++) {
        if (tries == 300000)
            test_unsupported("the system placed the memory elsewhere");
        rival = oct_zone_malloc(zone, 900);
    }
    CHECK_EQUAL(oct_malloc_usable_size(rival), rounded(900));
    for (size_t i = 0; i < MANY / 3; i++)
        CHECK_EQUAL(oct_malloc_usable_size(blocks[i]), rounded(1000));
    free_every(1, MANY / 3);
    CHECK_EQUAL(oct_zone_check(zone), 0);
}

static int add_footprint(const struct oct_block *block, void *total)
{
    struct oct_block found;
    CHECK(oct_block_at(block->start, &found) && found.size == block->size);
    *(size_t *)total += block->footprint;
    return 0;
}

/* Frees a random share of the blocks, and replaces some with sizes from a random range. */
static void run_phase(oct_zone *zone, size_t count)
{
    size_t least = test_random_size(LARGEST_EXACT), most = least + test_random_size(300);
    size_t freed = test_random_below(11), replaced = test_random_below(11);
    for (size_t i = 0; i < count; i++) {
        if (blocks[i] && test_random_below(10) < freed) {
            CHECK(test_is_filled(blocks[i], sizes[i], i));
            oct_zone_free(zone, blocks[i]);
            blocks[i] = NULL;
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (blocks[i] || test_random_below(10) >= replaced)
            continue;
        sizes[i] = least + test_random_below(most - least + 1);
        blocks[i] = test_random_below(50)
                        ? oct_zone_malloc(zone, sizes[i])
                        : oct_zone_malloc_near(zone, blocks[test_random_below(count)], sizes[i]);
        test_fill(blocks[i], sizes[i], i);
    }
}

static void random_phases_agree_with_a_model(void)
{
    oct_zone *zone = make_zone(ORDINARY);
    size_t count = test_scaled(12000), peak = 0;
    for (int phase = 0; phase < 80; phase++) {
        size_t live = 0, bytes = 0, walked = 0;
        run_phase(zone, count);
        for (size_t i = 0; i < count; i++) {
            live += blocks[i] != NULL;
            bytes += oct_malloc_usable_size(blocks[i]);
        }

        struct oct_zone_stats stats = stats_of(zone);
        peak = stats.live_bytes > peak ? stats.live_bytes : peak;
        CHECK_EQUAL(oct_zone_walk(zone, add_footprint, &walked), 0);
        CHECK(test_is_checking() || bytes == stats.live_bytes);
        CHECK_EQUAL(stats.live_blocks, live);
        CHECK_EQUAL(stats.live_bytes, walked);
        CHECK_AT_MOST(peak, stats.peak_bytes);
        CHECK(phase % 8 != 7 || oct_zone_check(zone) == 0);
    }
}

int main(void)
{
    RUN(blocks_are_rounded_to_16_and_lie_in_order);
    RUN(every_byte_leads_to_its_block);
    RUN(each_bad_free_is_caught_at_once);
    RUN(freed_blocks_are_neither_read_nor_written);
    RUN(freeing_in_any_order_gives_the_segments_back);
    RUN(freeing_the_older_half_gives_most_of_it_back);
    RUN(holes_serve_other_sizes);
    RUN(short_holes_outlast_a_search_for_long_ones);
    RUN(short_holes_are_used_between_larger_requests);
    RUN(drifting_sizes_do_not_pile_up);
    RUN(a_growing_block_seldom_moves);
    RUN(a_larger_block_fits_beside_a_small_one);
    RUN(a_no_free_heir_ignores_frees);
    RUN(a_limit_that_comes_late_holds);
    RUN(the_records_of_a_destroyed_zone_are_given_back);
    RUN(far_apart_blocks_are_told_apart);
    RUN(random_phases_agree_with_a_model);
}
