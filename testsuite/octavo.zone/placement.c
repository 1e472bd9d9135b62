/* Allocating near a block, and in groups. */
#include "kinds.h"

/* The most that a header, rounding and guards may put between two members of a group. */
#define GAP (test_is_checking() ? 128 : 48)

static void check_cluster(oct_zone *zone)
{
    static const size_t sizes[] = {500, 8, 100, 40, 700, 16, 300};
    for (int cluster = 0; cluster < 20; cluster++) {
        char *first = oct_zone_malloc_near(zone, NULL, 24);
        CHECK(owner_of(zone, first) == zone);
        for (size_t i = 0; i < COUNT_OF(sizes); i++) {
            char *block = oct_zone_malloc_near(NULL, first, sizes[i]);
            CHECK(owner_of(zone, block) == zone);
            CHECK_EQUAL(page_of(block), page_of(first));
            CHECK_EQUAL(page_of(block + sizes[i] - 1), page_of(first));
        }
    }
}

static void a_cluster_of_mixed_sizes_shares_a_page(void)
{
    check_cluster(oct_default_zone());
    check_cluster(make_zone(ORDINARY));
}

static void a_cluster_keeps_its_room_while_others_allocate(void)
{
    oct_zone *zones[] = {oct_default_zone(), make_zone(ORDINARY)};
    for (size_t z = 0; z < COUNT_OF(zones); z++) {
        void *first[8];
        for (size_t i = 0; i < COUNT_OF(first); i++)
            first[i] = oct_zone_malloc_near(zones[z], NULL, 32);
        for (int i = 0; i < 2000; i++)
            filled_block(zones[z], test_random_size(300));
        for (size_t i = 0; i < COUNT_OF(first); i++)
            CHECK_EQUAL(page_of(oct_zone_malloc_near(NULL, first[i], 200)), page_of(first[i]));
    }
}

static void a_hole_beside_the_neighbour_is_used(void)
{
    needs_fast_layout();
    oct_zone *zones[] = {oct_default_zone(), make_zone(ORDINARY)};
    for (size_t z = 0; z < COUNT_OF(zones); z++) {
        void *blocks[2000];
        for (size_t i = 0; i < COUNT_OF(blocks); i++)
            blocks[i] = filled_block(zones[z], 256);
        for (size_t i = 0; i < COUNT_OF(blocks); i += 2)
            oct_free(blocks[i]);
        for (size_t i = 101; i < COUNT_OF(blocks) - 100; i += 100) {
            void *block = oct_zone_malloc_near(NULL, blocks[i], i % 200 == 1 ? 256 : 20);
            CHECK_EQUAL(page_of(block), page_of(blocks[i]));
        }
    }
}

static void any_size_fits_beside_a_zones_first_block(void)
{
    void *first = filled_block(make_zone(ORDINARY), 16);
    CHECK_EQUAL(page_of(oct_zone_malloc_near(NULL, first, 2000)), page_of(first));
    first = filled_block(make_zone(CHILD), 16);
    CHECK_EQUAL(page_of(oct_zone_malloc_near(NULL, first, 1000)), page_of(first));
}

static void check_neighbours_zone(oct_zone *zone, enum kind kind)
{
    oct_zone *named = is_in_buffer(kind) ? zone : oct_zone_create(0, 0);
    for (size_t size = 0; size < 100000; size = size * 4 + 10) {
        char *neighbour = filled_block(zone, size);
        for (size_t wanted = 0; wanted < 100000; wanted = wanted * 9 + 30) {
            void *block = oct_zone_malloc_near(named, neighbour + size / 2, wanted);
            CHECK(owner_of(zone, block) == zone);
            test_fill(block, wanted, 1);
        }
        CHECK(test_is_filled(neighbour, size, size));
    }
}

static void a_near_block_is_of_its_neighbours_zone(void)
{
    for_each_kind(check_neighbours_zone);
}

static void a_foreign_or_freed_neighbour_is_only_a_poor_hint(void)
{
    oct_zone *zone = make_zone(ORDINARY);
    CHECK(oct_zone_of(oct_zone_malloc_near(zone, &zone, 10)) == zone);
    for (size_t size = 10; size < MIB; size *= 10) {
        void *freed = filled_block(zone, size);
        oct_free(freed);
        CHECK(owner_of(zone, oct_zone_malloc_near(zone, freed, 10)) == zone);
    }
    CHECK_EQUAL(oct_check_heap(), 0);
}

static void a_chain_of_near_blocks_is_dense(void)
{
    needs_fast_layout();
    void *block = NULL;
    size_t bytes = 0, page_changes = 0;
    for (int i = 0; i < 20000; i++) {
        size_t size = 16 + test_random_size(400);
        void *next = oct_zone_malloc_near(NULL, block, size);
        page_changes += page_of(next) != page_of(block);
        bytes += size;
        block = next;
    }
    CHECK_AT_MOST(page_changes, 2 * bytes / 4096);
}

static void check_group(oct_zone *zone, size_t count, const size_t *sizes, size_t size)
{
    static void *blocks[3000];
    size_t before = stats_of(zone).live_blocks;
    CHECK(oct_zone_malloc_group(zone, count, sizes, size, blocks) == blocks);
    CHECK_EQUAL(stats_of(zone).live_blocks, before + count);
    for (size_t i = 0; i < count; i++) {
        char *block = blocks[i];
        size_t own = sizes ? sizes[i] : size;
        CHECK(owner_of(zone, block) == zone && (uintptr_t)block % 16 == 0);
        test_fill(block, own, i);
        if (i + 1 < count) {
            CHECK(block < (char *)blocks[i + 1] && block + own <= (char *)blocks[i + 1]);
            CHECK_AT_MOST((char *)blocks[i + 1] - (block + own), GAP);
        }
    }
    for (size_t i = 0; i < count; i += 3)
        oct_zone_free(zone, blocks[i]);
    for (size_t i = 1; i < count; i += 3)
        blocks[i] = oct_zone_realloc(zone, blocks[i], 2 * (sizes ? sizes[i] : size) + 50);
    for (size_t i = 0; i < count; i++) {
        if (i % 3 == 0)
            continue;
        CHECK(test_is_filled(blocks[i], sizes ? sizes[i] : size, i));
        oct_zone_free(zone, blocks[i]);
    }
}

static void check_groups(oct_zone *zone, enum kind kind)
{
    static const size_t small[] = {24, 0, 1000, 1, 16, 300}, large[] = {10, 70000, 5, 9000, 200000};
    size_t before = stats_of(zone).live_blocks;
    check_group(zone, COUNT_OF(small), small, 0);
    check_group(zone, COUNT_OF(large), large, 0);
    check_group(zone, 3000, NULL, 40);
    check_group(zone, 1, NULL, 40);
    check_group(zone, 0, NULL, 40);
    CHECK(ignores_frees(kind) || stats_of(zone).live_blocks == before);
}

static void a_group_is_adjacent_and_its_members_independent(void)
{
    check_groups(oct_default_zone(), ORDINARY);
    for_each_kind(check_groups);
}

static void check_failed_group(oct_zone *zone, enum kind kind)
{
    (void)kind;
    const size_t wrapping[] = {100, SIZE_MAX - 99, 100};
    void *blocks[4];
    size_t before = stats_of(zone).live_blocks;
    CHECK_FAILS(oct_zone_malloc_group(zone, 3, wrapping, 0, blocks), ENOMEM);
    CHECK_FAILS(oct_zone_malloc_group(zone, 4, NULL, SIZE_MAX / 4 + 1, blocks), ENOMEM);
    CHECK_EQUAL(stats_of(zone).live_blocks, before);
}

static void a_group_is_all_or_nothing(void)
{
    check_failed_group(NULL, ORDINARY);
    for_each_kind(check_failed_group);
}

static void freed_groups_and_clusters_give_their_memory_back(void)
{
    needs_fast_layout();
    size_t before = heap_stats().resident_bytes;
    for (int i = 0; i < 5000; i++) {
        void *blocks[6];
        CHECK(oct_zone_malloc_group(NULL, 4, NULL, test_random_size(20000), blocks));
        blocks[4] = oct_zone_malloc_near(NULL, NULL, 100);
        blocks[5] = oct_zone_malloc_near(NULL, blocks[4], 1000);
        test_shuffle(blocks, COUNT_OF(blocks));
        for (size_t j = 0; j < COUNT_OF(blocks); j++)
            oct_free(blocks[j]);
    }
    CHECK_AT_MOST(heap_stats().resident_bytes, before + 4 * MIB);
}

static void small_groups_share_pages(void)
{
    needs_fast_layout();
    oct_zone *zone = make_zone(ORDINARY);
    void *blocks[3];
    for (int i = 0; i < 10000; i++)
        CHECK(oct_zone_malloc_group(zone, 3, NULL, 40, blocks));
    CHECK_AT_MOST(stats_of(zone).held_bytes, 10000 * 3 * 80);
}

int main(void)
{
    RUN(a_cluster_of_mixed_sizes_shares_a_page);
    RUN(a_cluster_keeps_its_room_while_others_allocate);
    RUN(a_hole_beside_the_neighbour_is_used);
    RUN(any_size_fits_beside_a_zones_first_block);
    RUN(a_near_block_is_of_its_neighbours_zone);
    RUN(a_foreign_or_freed_neighbour_is_only_a_poor_hint);
    RUN(a_chain_of_near_blocks_is_dense);
    RUN(a_group_is_adjacent_and_its_members_independent);
    RUN(a_group_is_all_or_nothing);
    RUN(freed_groups_and_clusters_give_their_memory_back);
    RUN(small_groups_share_pages);
}
