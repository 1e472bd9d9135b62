/* Blocks of over 16K, which a zone keeps for reuse without rounding them. */
#include "kinds.h"

#include <string.h>

enum {
    SLOTS = 150
};

static struct slot {
    char *block;
    size_t size;
} slots[SLOTS];

static size_t footprint_for(const struct oct_zone_config *config, size_t size)
{
    size_t unit = config->capacity ? oct_good_size(1) : 8 * KIB;
    if (config->capacity && config->flags & OCT_ZONE_EXACT) {
        size += 8;
        unit = 16;
    }
    return (size + unit - 1) / unit * unit;
}

/* Only the two ends are written, to be quick. */
static void sign(struct slot *slot, char *block, size_t size)
{
    CHECK(block);
    *slot = (struct slot){block, size};
    test_fill(block, 64, size);
    test_fill(block + size - 64, 64, size);
}

static void drop(oct_zone *zone, struct slot *slot)
{
    struct oct_block found;
    if (!slot->block)
        return;
    CHECK(test_is_filled(slot->block, 64, slot->size) &&
          test_is_filled(slot->block + slot->size - 64, 64, slot->size));
    if (test_random_below(2))
        oct_zone_free(zone, slot->block);
    else
        oct_free(slot->block);
    CHECK(!oct_block_at(slot->block, &found));
    slot->block = NULL;
}

static void churn(oct_zone *zone, size_t least, size_t most, size_t steps)
{
    while (steps-- > 0) {
        struct slot *slot = &slots[test_random_below(SLOTS)];
        size_t size = least + test_random_below(most - least);
        drop(zone, slot);
        sign(slot, oct_zone_malloc(zone, size), size);
    }
}

static void drop_all(oct_zone *zone)
{
    for (size_t i = 0; i < SLOTS; i++)
        drop(zone, &slots[i]);
}

static int add_footprint(const struct oct_block *block, void *total)
{
    *(size_t *)total += block->footprint;
    return 0;
}

static void check_figures(oct_zone *zone, const struct oct_zone_config *config)
{
    size_t bytes = 0, count = 0, walked = 0;
    for (const struct slot *slot = slots; slot < slots + SLOTS; slot++) {
        struct oct_block found;
        if (!slot->block)
            continue;
        CHECK(oct_block_at(slot->block + slot->size - 1, &found) && found.start == slot->block);
        CHECK_EQUAL(found.footprint, footprint_for(config, slot->size));
        CHECK(!oct_block_at(slot->block + found.footprint, &found) || found.start != slot->block);
        bytes += footprint_for(config, slot->size);
        count++;
    }
    CHECK_EQUAL(oct_zone_walk(zone, add_footprint, &walked), 0);
    CHECK(walked == bytes && stats_of(zone).live_bytes == bytes);
    CHECK_EQUAL(stats_of(zone).live_blocks, count);
    CHECK(!config->capacity || oct_zone_room(zone) == ROOMY - bytes);
    CHECK_EQUAL(oct_zone_check(zone), 0);
}

static void check_random_calls(oct_zone *zone, const struct oct_zone_config *config)
{
    for (int round = 0; round < 60; round++) {
        struct slot *slot = &slots[test_random_below(SLOTS)];
        size_t size = 17 * KIB + test_random_size(200 * KIB) / 64 * 64;
        churn(zone, 17 * KIB, 17 * KIB + 1 + test_random_size(200 * KIB), 100);
        if (slot->block && size < slot->size) {
            CHECK(oct_resize_in_place(slot->block, size));
            sign(slot, slot->block, size);
        } else {
            drop(zone, slot);
            char *block = oct_zone_calloc(zone, 1, size);
            CHECK(block && test_is_zero(block, size));
            sign(slot, block, size);
        }
        oct_zone_largest(zone, NULL);
        if (round % 20 == 19)
            oct_malloc_trim(0);
        check_figures(zone, config);
    }
    drop_all(zone);
}

static void the_figures_stay_exact(void)
{
    for_each_roomy(check_random_calls);
}

static void check_reuse(oct_zone *zone, const struct oct_zone_config *config)
{
    (void)config;
    churn(zone, 25 * KIB, 27 * KIB, 1000);
    char *block = oct_zone_malloc(zone, 25 * KIB);
    oct_zone_free(zone, block);
    CHECK(oct_zone_malloc(zone, 27 * KIB) == block);
    drop_all(zone);
}

static void a_freed_block_serves_the_next_of_about_its_size(void)
{
    for_each_roomy(check_reuse);
}

static void check_bad_frees(oct_zone *zone, const struct oct_zone_config *config)
{
    churn(zone, 25 * KIB, 27 * KIB, 1000);
    char *block = oct_zone_malloc(zone, 25 * KIB);
    bad_frees();
    oct_zone_free(zone, block + 1);
    oct_zone_free(zone, block + 16);
    oct_zone_free(zone, block + 27 * KIB);
    oct_zone_free(zone, block);
    CHECK_EQUAL(bad_frees(), 3);
    oct_zone_free(zone, block);
    oct_free(block);
    CHECK(!oct_realloc(block, 26 * KIB));
    CHECK_EQUAL(bad_frees(), 3);
    check_figures(zone, config);
    drop_all(zone);
}

static void bad_frees_are_caught(void)
{
    for_each_roomy(check_bad_frees);
}

static void check_families(oct_zone *zone, const struct oct_zone_config *config)
{
    for (size_t i = 0; config->flags & OCT_ZONE_EXACT && i < 100; i++) {
        enum oct_family family = test_random_below(2) ? OCT_FAMILY_POINTER : OCT_FAMILY_HANDLE;
        enum oct_family other = OCT_FAMILY_POINTER + OCT_FAMILY_HANDLE - family;
        size_t size = 70 * KIB + test_random_below(9 * KIB);
        unsigned tag = 0;
        char *block = (i % 4 ? oct_exact_alloc : oct_exact_calloc)(zone, size, family, (unsigned)i);
        CHECK(block && (i % 4 || test_is_zero(block, size)));
        memset(block, 1, size);
        CHECK(oct_exact_size(zone, block, family, &tag) == size && tag == i);
        CHECK(!oct_exact_free(zone, block, other) && oct_exact_free(zone, block, family));
        CHECK(!oct_exact_free(zone, block, family));
    }
}

static void a_reused_block_has_its_own_size_family_and_tag(void)
{
    for_each_roomy(check_families);
}

static void check_reset(oct_zone *zone, const struct oct_zone_config *config)
{
    for (int round = 0; round < 3; round++) {
        churn(zone, 17 * KIB, 100 * KIB, 1000);
        check_figures(zone, config);
        oct_zone_reset(zone);
        memset(slots, 0, sizeof slots);
        check_figures(zone, config);
    }
}

static void a_reset_or_a_merge_leaves_nothing_behind(void)
{
    for_each_roomy(check_reset);

    oct_zone *parent = oct_zone_create(0, 0), *child = ZONE_WITH(.parent = parent);
    churn(child, 17 * KIB, 100 * KIB, 1000);
    CHECK_EQUAL(oct_zone_merge(child), 0);
    check_figures(parent, &(struct oct_zone_config){0});
    CHECK_AT_MOST(stats_of(parent).held_bytes,
                  stats_of(parent).live_bytes + SLOTS * oct_page_size());
    churn(parent, 17 * KIB, 100 * KIB, 1000);
    CHECK_EQUAL(oct_zone_merge(parent), 0);
    drop_all(NULL);
    CHECK_EQUAL(oct_check_heap(), 0);
}

static size_t fill(oct_zone *zone, size_t size)
{
    size_t count = 0;
    while (oct_zone_malloc(zone, size))
        count++;
    return count;
}

/* The guess is that a zone which has freed such blocks will go on doing so. Here it stops. */
static void check_filling(oct_zone *zone, const struct oct_zone_config *config)
{
    const size_t size = 129 * KIB, most = ROOMY / footprint_for(config, size);
    CHECK_EQUAL(oct_zone_set_limit(zone, ROOMY), 0);
    churn(zone, size, size + 1, 5 * SLOTS);
    drop_all(zone);
    CHECK_AT_MOST(most - most / 16, fill(zone, size));
}

static void what_is_kept_is_given_up_when_the_zone_fills(void)
{
    for_each_roomy(check_filling);
}

/* Here each size is freed, and is never wanted again. */
static void check_drift(oct_zone *zone, const struct oct_zone_config *config)
{
    (void)config;
    for (size_t size = 20 * KIB; size < 150 * KIB; size += size / 4) {
        churn(zone, size, size + KIB, 5 * SLOTS);
        CHECK_AT_MOST(stats_of(zone).held_bytes, 2 * stats_of(zone).live_bytes + 5 * MIB);
    }
    drop_all(zone);
    oct_malloc_trim(0);
    CHECK_AT_MOST(stats_of(zone).held_bytes, 256 * KIB);
}

static void drifting_sizes_do_not_pile_up(void)
{
    TEST_NEED_PAGES_UP_TO(4096);
    for_each_roomy(check_drift);
}

int main(void)
{
    RUN(the_figures_stay_exact);
    RUN(a_freed_block_serves_the_next_of_about_its_size);
    RUN(bad_frees_are_caught);
    RUN(a_reused_block_has_its_own_size_family_and_tag);
    RUN(a_reset_or_a_merge_leaves_nothing_behind);
    RUN(what_is_kept_is_given_up_when_the_zone_fills);
    RUN(drifting_sizes_do_not_pile_up);
}
