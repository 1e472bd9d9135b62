/* Room that is used again, and memory that follows the program. */
#include "kinds.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

enum {
    MANY = 100000
};

static void *blocks[MANY];

static void needs_small_pages(void)
{
    needs_fast_layout();
    TEST_NEED_PAGES_UP_TO(4096);
}

/* Builds in a zone, keeps one result and merges, over and over. Malloc would hold 64 bytes each. */
static void check_merge_loop(oct_zone *parent, size_t most_scratch)
{
    needs_small_pages();
    size_t rounds = test_scaled(MANY) * 40 / most_scratch, before = stats_of(parent).held_bytes;
    for (size_t i = 0; i < rounds; i++) {
        oct_zone *zone = ZONE_WITH(.parent = parent);
        size_t scratch = most_scratch - test_random_below(most_scratch / 4);
        for (size_t k = 0; k < scratch; k++)
            CHECK((blocks[k] = oct_zone_malloc(zone, 100)));
        filled_block(zone, 48);
        for (size_t k = 0; k < scratch; k++)
            oct_free(blocks[k]);
        CHECK_EQUAL(oct_zone_merge(zone), 0);
    }
    CHECK_AT_MOST(stats_of(parent).held_bytes, before + 2 * 64 * rounds + 400 * KIB);
    CHECK_EQUAL(oct_check_heap(), 0);
}

static void merges_into_the_default_zone_hold_little(void)
{
    check_merge_loop(NULL, 40);
}

static void merges_into_a_parent_hold_little(void)
{
    check_merge_loop(oct_zone_create(0, 0), 40);
}

static void so_do_merges_of_larger_zones(void)
{
    check_merge_loop(NULL, 400);
}

/* The program on which borrowing guesses worst: a zone that starts in merged room, and lasts. */
static void a_zone_that_borrowed_can_churn_and_end(void)
{
    check_merge_loop(NULL, 400);
    size_t before = stats_of(NULL).held_bytes;
    oct_zone *zone = oct_zone_create(0, 0);
    memset(blocks, 0, sizeof blocks);
    for (size_t i = test_scaled(300000); i > 0; i--) {
        void **slot = &blocks[test_random_below(500)];
        oct_zone_free(zone, *slot);
        *slot = filled_block(zone, test_random_size(500));
        CHECK(oct_zone_of(*slot) == zone);
    }
    CHECK_AT_MOST(stats_of(zone).held_bytes, 2 * MIB);
    oct_zone_destroy(zone);
    CHECK_AT_MOST(stats_of(NULL).held_bytes, before);
    CHECK_EQUAL(oct_check_heap(), 0);
}

static void a_merge_past_the_parents_limit_changes_nothing(void)
{
    oct_zone *parent = ZONE_WITH(.limit = 10000), *child = ZONE_WITH(.parent = parent);
    void *own = filled_block(parent, 6000), *block = filled_block(child, 6000);
    CHECK_EQUAL(oct_zone_merge(child), ENOMEM);
    CHECK(oct_zone_of(block) == child && test_is_filled(block, 6000, 6000));
    CHECK_EQUAL(stats_of(parent).live_blocks, 1);
    oct_free(own);
    CHECK_EQUAL(oct_zone_merge(child), 0);
    CHECK(oct_zone_of(block) == parent);
}

static void a_zone_that_is_limited_late_uses_its_holes(void)
{
    needs_small_pages();
    oct_zone *zone = oct_zone_create(0, 0);
    for (size_t i = 0; i < MANY; i++)
        blocks[i] = filled_block(zone, 100);
    struct oct_zone_stats full = stats_of(zone);
    CHECK_EQUAL(oct_zone_set_limit(zone, full.live_bytes), 0);
    for (size_t i = 0; i < MANY; i += 2)
        oct_free(blocks[i]);
    for (size_t i = 0; i < MANY; i += 2)
        filled_block(zone, 100);
    CHECK_AT_MOST(stats_of(zone).held_bytes, full.held_bytes);
}

static oct_zone *shared;

static void *fill_half(void *half)
{
    for (size_t i = 0; i < MANY / 2; i++)
        ((void **)half)[i] = filled_block(shared, 256);
    return NULL;
}

/* Whether the threads got shards depends on their timing. The bound holds either way. */
static void one_thread_uses_the_holes_that_another_left(void)
{
    needs_small_pages();
    pthread_t thread;
    shared = oct_zone_create(0, 0);
    CHECK_EQUAL(pthread_create(&thread, NULL, fill_half, blocks), 0);
    fill_half(blocks + MANY / 2);
    CHECK_EQUAL(pthread_join(thread, NULL), 0);

    size_t held = stats_of(shared).held_bytes;
    for (size_t i = 0; i < MANY; i++)
        if (i % 8 != 0)
            oct_free(blocks[i]);
    for (size_t i = 0; i < MANY / 8 * 7; i++)
        filled_block(shared, 256);
    CHECK_AT_MOST(stats_of(shared).held_bytes, held + held / 4);
}

static void a_start_size_makes_nothing_resident(void)
{
    needs_small_pages();
    size_t before = test_resident_bytes();
    for (int i = 0; i < 5000; i++)
        filled_block(oct_zone_create(256 * KIB, MIB), 100);
    CHECK_AT_MOST(test_resident_bytes(), before + 5000 * 7 * KIB + 8 * MIB);
}

static void check_cut(oct_zone *zone, enum kind kind)
{
    for (size_t size = KIB; size <= MIB && !ignores_frees(kind); size *= 2) {
        void *block = filled_block(zone, size);
        size_t before = stats_of(zone).live_bytes;
        block = oct_zone_realloc(zone, block, size / 2 - 16);
        CHECK(block && test_is_filled(block, size / 2 - 16, size));
        CHECK_AT_MOST(stats_of(zone).live_bytes, before - size / 2);
        oct_zone_free(zone, block);
    }
}

static void realloc_to_under_half_gives_the_rest_back(void)
{
    needs_fast_layout();
    for_each_kind(check_cut);
}

static void an_emptied_contiguous_zone_gives_its_memory_back(void)
{
    needs_small_pages();
    oct_zone *zone = ZONE_WITH(.capacity = 256 * MIB);
    size_t before = test_resident_bytes();
    for (size_t i = 0; i < MANY; i++)
        blocks[i] = filled_block(zone, 2000);
    test_shuffle(blocks, MANY);
    for (size_t i = 0; i < MANY; i++)
        oct_zone_free(zone, blocks[i]);
    CHECK_AT_MOST(test_resident_bytes(), before + 48 * MIB);
    oct_malloc_trim(0);
    CHECK_AT_MOST(test_resident_bytes(), before + 4 * MIB);
}

static size_t count_mappings(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    size_t lines = 0;
    if (!maps)
        test_unsupported("there is no /proc");
    for (int c; (c = getc(maps)) != EOF;)
        lines += c == '\n';
    fclose(maps);
    return lines;
}

static void small_contiguous_zones_share_mappings(void)
{
    size_t before = count_mappings();
    for (size_t i = 0; i < 2000; i++)
        CHECK((blocks[i] = ZONE_WITH(.capacity = 64 * KIB)));
    for (size_t i = 0; i < 2000; i += 2)
        oct_zone_destroy(blocks[i]);
    CHECK_AT_MOST(count_mappings(), before + 100);
}

static _Atomic(void *) handed_over;

/* Leaves NULL in place of each block, once it has grown it and found where it went. */
static void *grow_what_is_handed_over(void *parent)
{
    for (void *block; (block = atomic_load(&handed_over)) != &handed_over;) {
        if (!block) {
            sched_yield();
            continue;
        }
        for (size_t size = 64; size <= 16 * KIB; size *= 2)
            CHECK((block = oct_realloc(block, size)));
        blocks[0] = block;
        atomic_store(&handed_over, NULL);
    }
    return parent;
}

static void realloc_during_a_merge_ends_in_the_heir(void)
{
    pthread_t thread;
    CHECK_EQUAL(pthread_create(&thread, NULL, grow_what_is_handed_over, NULL), 0);
    for (size_t round = test_scaled(3000); round > 0; round--) {
        oct_zone *zone = oct_zone_create(0, 0);
        atomic_store(&handed_over, filled_block(zone, 32));
        for (size_t wait = test_random_below(2000); wait > 0 && atomic_load(&handed_over); wait--)
            continue;
        CHECK_EQUAL(oct_zone_merge(zone), 0);
        oct_zone *stranger = oct_zone_create(0, 0);
        while (atomic_load(&handed_over))
            sched_yield();
        CHECK(oct_zone_of(blocks[0]) == oct_default_zone() && test_is_filled(blocks[0], 32, 32));
        oct_free(blocks[0]);
        oct_zone_destroy(stranger);
    }
    atomic_store(&handed_over, (void *)&handed_over);
    CHECK_EQUAL(pthread_join(thread, NULL), 0);
}

int main(void)
{
    RUN(merges_into_the_default_zone_hold_little);
    RUN(merges_into_a_parent_hold_little);
    RUN(so_do_merges_of_larger_zones);
    RUN(a_zone_that_borrowed_can_churn_and_end);
    RUN(a_merge_past_the_parents_limit_changes_nothing);
    RUN(a_zone_that_is_limited_late_uses_its_holes);
    RUN(one_thread_uses_the_holes_that_another_left);
    RUN(a_start_size_makes_nothing_resident);
    RUN(realloc_to_under_half_gives_the_rest_back);
    RUN(an_emptied_contiguous_zone_gives_its_memory_back);
    RUN(small_contiguous_zones_share_mappings);
    RUN(realloc_during_a_merge_ends_in_the_heir);
}
