/* Which pages a zone's blocks lie on, and what a zone costs. */
#include "kinds.h"

#include <stdlib.h>

/* As much as a Darwin or NeXT zone keeps with each native one. */
#define HANDLE_SIZE (18 * sizeof(void *))

enum {
    MANY = 100000
};

struct use {
    uintptr_t page;
    size_t zone;
};

static int by_page(const void *left, const void *right)
{
    const struct use *a = left, *b = right;
    return (a->page > b->page) - (a->page < b->page);
}

static void zones_share_no_page(void)
{
    oct_zone *zones[] = {NULL, make_zone(ORDINARY), make_zone(ORDINARY), make_zone(NO_FREE),
                         make_zone(EXACT)};
    static struct use uses[20000];
    for (size_t i = 0; i < COUNT_OF(uses); i += 2) {
        size_t zone = test_random_below(COUNT_OF(zones)), size = 1 + test_random_size(30000);
        char *block = oct_zone_malloc(zones[zone], size);
        if (i % 3 == 0 && zone != 3) {
            oct_free(block);
            block = oct_zone_malloc_near(zones[zone], NULL, size);
        }
        uses[i] = (struct use){page_of(block), zone};
        uses[i + 1] = (struct use){page_of(block + size - 1), zone};
    }
    qsort(uses, COUNT_OF(uses), sizeof uses[0], by_page);
    for (size_t i = 1; i < COUNT_OF(uses); i++)
        CHECK(uses[i].page != uses[i - 1].page || uses[i].zone == uses[i - 1].zone);
}

static void children_lie_in_their_parents_pages(void)
{
    oct_zone *parent = oct_zone_create(0, 0);
    void *own = filled_block(parent, 16);
    for (int i = 0; i < 4; i++)
        CHECK_EQUAL(page_of(filled_block(ZONE_WITH(.parent = parent), 16)), page_of(own));
}

static void a_child_grows_in_small_steps(void)
{
    needs_fast_layout();
    oct_zone *child = make_zone_with(CHILD, (struct oct_zone_config){.step = 128});
    for (int i = 0; i < 10; i++)
        filled_block(child, 32);
    CHECK_AT_MOST(stats_of(child).held_bytes, 1024);
}

static void ten_mixed_blocks_of_3k_lie_on_one_page(void)
{
    needs_fast_layout();
    static const size_t sizes[] = {17, 1100, 33, 520, 65, 260, 130, 600, 24, 323};
    for (int round = 0; round < 100; round++) {
        oct_zone *zone = ZONE_WITH(.start_size = 4096, .step = 4096, .extra = HANDLE_SIZE,
                                   .flags = round % 2 ? OCT_ZONE_NO_FREE : 0);
        uintptr_t page = 0;
        for (size_t i = 0; i < COUNT_OF(sizes); i++) {
            size_t size = sizes[(i + (size_t)round) % COUNT_OF(sizes)];
            char *block = filled_block(zone, size);
            page = page ? page : page_of(block);
            CHECK_EQUAL(page_of(block), page);
            CHECK_EQUAL(page_of(block + size - 1), page);
        }
    }
}

/* The resident bytes that each of many zones with one small block adds. */
static size_t cost_of_a_zone(oct_zone *parent)
{
    needs_fast_layout();
    if (oct_page_size() != 4096)
        test_unsupported("the figure is for 4K pages");
    /* The arena's unused huge page is a fixed cost, and no zone's. So is the code that a first
     * zone pages in. */
    CHECK_EQUAL(oct_set_option("huge_pages", "0"), 0);
    filled_block(ZONE_WITH(.parent = parent), 32);
    size_t before = test_resident_bytes();
    for (int i = 0; i < MANY / 5; i++)
        filled_block(ZONE_WITH(.parent = parent, .extra = HANDLE_SIZE), 32);
    return (test_resident_bytes() - before) / (MANY / 5);
}

static void a_zone_of_one_block_costs_at_most_10k(void)
{
    CHECK_AT_MOST(cost_of_a_zone(NULL), 10 * KIB);
}

static void a_child_of_one_block_costs_at_most_512_bytes(void)
{
    CHECK_AT_MOST(cost_of_a_zone(oct_zone_create(0, 0)), 512);
}

static void so_does_a_child_of_the_default_zone(void)
{
    CHECK_AT_MOST(cost_of_a_zone(oct_default_zone()), 512);
}

static void check_many(oct_zone *parent)
{
    static void *blocks[MANY];
    size_t before = heap_stats().zones;
    for (size_t i = 0; i < MANY; i++) {
        oct_zone *zone = ZONE_WITH(.parent = parent);
        CHECK(zone);
        oct_zone **block = oct_zone_malloc(zone, sizeof(void *));
        CHECK(block);
        *block = zone;
        blocks[i] = block;
    }
    CHECK_EQUAL(heap_stats().zones, before + MANY);
    CHECK_EQUAL(oct_check_heap(), 0);
    test_shuffle(blocks, MANY);
    for (size_t i = 0; i < MANY; i++) {
        oct_zone *zone = *(oct_zone **)blocks[i];
        CHECK(oct_zone_of(blocks[i]) == zone);
        oct_zone_destroy(zone);
    }
    CHECK_EQUAL(heap_stats().zones, before);
}

static void a_hundred_thousand_zones_work(void)
{
    if (oct_page_size() > OCT_SEGMENT_SIZE)
        test_unsupported("so many large pages take gigabytes");
    check_many(NULL);
}

static void a_hundred_thousand_children_work(void)
{
    check_many(oct_zone_create(0, 0));
}

static void use_a_zone_briefly(void)
{
    oct_zone *zone = oct_zone_create(0, 0);
    for (size_t size = 10; size < 20000; size *= 2)
        filled_block(zone, size);
    oct_zone_destroy(zone);
}

static void a_warm_zone_takes_no_system_call(void)
{
    needs_fast_layout();
    use_a_zone_briefly();
    size_t before = heap_stats().system_requests;
    for (int i = 0; i < 1000; i++)
        use_a_zone_briefly();
    CHECK_EQUAL(heap_stats().system_requests, before);
}

int main(void)
{
    RUN(zones_share_no_page);
    RUN(children_lie_in_their_parents_pages);
    RUN(a_child_grows_in_small_steps);
    RUN(ten_mixed_blocks_of_3k_lie_on_one_page);
    RUN(a_zone_of_one_block_costs_at_most_10k);
    RUN(a_child_of_one_block_costs_at_most_512_bytes);
    RUN(so_does_a_child_of_the_default_zone);
    RUN(a_hundred_thousand_zones_work);
    RUN(a_hundred_thousand_children_work);
    RUN(a_warm_zone_takes_no_system_call);
}
