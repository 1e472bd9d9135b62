/* Creating, naming, resetting, destroying and merging zones. */
#include "kinds.h"

#include <string.h>

enum {
    BLOCKS = 300
};

static size_t size_at(size_t i)
{
    return i % 50 == 49 ? 20000 + i : 1 + i * 37 % 900;
}

static void fill_zone(oct_zone *zone, void **blocks)
{
    for (size_t i = 0; i < BLOCKS; i++)
        blocks[i] = filled_block(zone, size_at(i));
}

static void check_blocks(void **blocks, oct_zone *owner)
{
    for (size_t i = 0; i < BLOCKS; i++) {
        CHECK(test_is_filled(blocks[i], size_at(i), size_at(i)));
        CHECK(owner_of(owner, blocks[i]) == owner && oct_zone_of(blocks[i]) == owner);
    }
}

static void start_size_and_step_are_only_hints(void)
{
    const size_t hints[] = {0, 1, 127, 4096, 100000, 8 * MIB};
    for (size_t i = 0; i < COUNT_OF(hints) * COUNT_OF(hints); i++) {
        size_t start = hints[i / COUNT_OF(hints)], step = hints[i % COUNT_OF(hints)];
        oct_zone *zone = oct_zone_create(start, step);
        oct_zone *child = ZONE_WITH(.parent = zone, .start_size = start, .step = step);
        CHECK(zone && child);
        void *blocks[BLOCKS], *in_child[BLOCKS];
        fill_zone(zone, blocks);
        fill_zone(child, in_child);
        check_blocks(blocks, zone);
        check_blocks(in_child, child);
        oct_zone_destroy(zone);
    }
}

static void absurd_hints_give_a_sound_zone_or_none(void)
{
    oct_zone *zones[] = {
        oct_zone_create(SIZE_MAX, 0), oct_zone_create(0, SIZE_MAX),
        ZONE_WITH(.flags = OCT_ZONE_NO_FREE, .start_size = SIZE_MAX, .step = SIZE_MAX),
        ZONE_WITH(.parent = oct_default_zone(), .start_size = SIZE_MAX, .step = SIZE_MAX)};
    for (size_t i = 0; i < COUNT_OF(zones); i++) {
        void *blocks[BLOCKS];
        fill_zone(zones[i], blocks);
        CHECK_EQUAL(oct_zone_check(zones[i]), 0);
    }
}

static void a_failed_creation_leaves_nothing_behind(void)
{
    static char buffer[64 * KIB];
    oct_zone *unfit[] = {make_zone(CHILD), make_zone(CHILD_OF_DEFAULT), make_zone(EXACT),
                         make_zone(CONTIGUOUS), make_zone(IN_BUFFER)};
    struct oct_stats before = heap_stats();
    for (size_t i = 0; i < COUNT_OF(unfit); i++)
        CHECK_FAILS(ZONE_WITH(.parent = unfit[i]), EINVAL);
    CHECK_FAILS(ZONE_WITH(.parent = oct_default_zone(), .capacity = MIB), EINVAL);
    CHECK_FAILS(ZONE_WITH(.buffer = buffer), EINVAL);
    CHECK_FAILS(ZONE_WITH(.flags = 0x8000), EINVAL);
    CHECK_FAILS(ZONE_WITH(.flags = OCT_ZONE_EXACT | OCT_ZONE_NO_FREE), EINVAL);
    CHECK_FAILS(ZONE_WITH(.flags = OCT_ZONE_EXACT, .parent = oct_default_zone()), EINVAL);
    CHECK_FAILS(ZONE_WITH(.capacity = SIZE_MAX), ENOMEM);
    CHECK_FAILS(ZONE_WITH(.extra = SIZE_MAX), ENOMEM);
    CHECK(!ZONE_WITH(.capacity = MIB, .extra = SIZE_MAX));
    CHECK(!ZONE_WITH(.buffer = buffer, .capacity = 16));
    CHECK(!ZONE_WITH(.buffer = buffer, .capacity = sizeof buffer, .extra = sizeof buffer));
    CHECK_EQUAL(heap_stats().zones, before.zones);
    CHECK_EQUAL(heap_stats().live_bytes, before.live_bytes);
}

static void check_names(oct_zone *zone, enum kind kind)
{
    CHECK(!oct_zone_name(zone));
    char name[200] = "first";
    CHECK_EQUAL(oct_zone_set_name(zone, name), 0);
    memset(name, 'x', sizeof name - 1);
    CHECK(strcmp(oct_zone_name(zone), "first") == 0);
    CHECK_EQUAL(oct_zone_set_name(zone, oct_zone_name(zone) + 1), 0);
    CHECK(strcmp(oct_zone_name(zone), "irst") == 0);

    name[is_in_buffer(kind) ? 31 : sizeof name - 1] = '\0';
    CHECK_EQUAL(oct_zone_set_name(zone, name), 0);
    CHECK_EQUAL(stats_of(zone).live_blocks, 0);
    oct_zone_reset(zone);
    CHECK(strcmp(oct_zone_name(zone), name) == 0);
    CHECK_EQUAL(oct_zone_set_name(zone, NULL), 0);
    CHECK(!oct_zone_name(zone));
}

static void names_are_copied_and_outlast_a_reset(void)
{
    for_each_kind(check_names);
    CHECK_EQUAL(oct_zone_set_name(NULL, "main"), 0);
    CHECK(strcmp(oct_zone_name(oct_default_zone()), "main") == 0);
}

static void check_extra(oct_zone *zone, enum kind kind)
{
    CHECK(!oct_zone_extra(zone, 0));
    void *late = oct_zone_extra(zone, 300);
    CHECK(is_contiguous(kind) ? !late : late && test_is_zero(late, 300));
    CHECK(oct_zone_extra(zone, 0) == late);

    for (size_t size = 1; size < 30000; size *= 12) {
        oct_zone *other = make_zone_with(kind, (struct oct_zone_config){.extra = size});
        char *extra = oct_zone_extra(other, 0);
        CHECK(extra && (uintptr_t)extra % sizeof(void *) == 0 && test_is_zero(extra, size));
        test_fill(extra, size, 5);
        oct_zone_reset(other);
        char *block = filled_block(other, 1000);
        CHECK(!is_contiguous(kind) || extra + size <= block);
        CHECK(oct_zone_extra(other, 8) == extra && test_is_filled(extra, size, 5));
        oct_zone_destroy(other);
    }
}

static void extra_bytes_are_zero_and_last_as_long_as_the_zone(void)
{
    for_each_kind(check_extra);
    errno = 0;
    CHECK(!oct_zone_extra(oct_zone_create(0, 0), SIZE_MAX) && errno == ENOMEM);
}

static void check_reset(oct_zone *zone, enum kind kind)
{
    (void)kind;
    void *blocks[BLOCKS];
    for (int round = 0; round < 30; round++) {
        fill_zone(zone, blocks);
        oct_zone_reset(zone);
        CHECK_EQUAL(stats_of(zone).live_blocks, 0);
        CHECK_EQUAL(stats_of(zone).live_bytes, 0);
    }
    for (size_t i = 0; i < BLOCKS; i++)
        CHECK(!owner_of(zone, blocks[i]));
}

static void reset_frees_every_block(void)
{
    for_each_kind(check_reset);
}

static void reset_and_destroy_end_the_children(void)
{
    size_t zones = heap_stats().zones;
    oct_zone *parent = oct_zone_create(0, 0);
    for (int round = 0; round < 2; round++) {
        void *blocks[5];
        for (size_t i = 0; i < COUNT_OF(blocks); i++)
            blocks[i] = filled_block(ZONE_WITH(.parent = parent), (size_t)10 << 3 * i);
        CHECK_EQUAL(heap_stats().zones, zones + 1 + COUNT_OF(blocks));
        (round ? oct_zone_destroy : oct_zone_reset)(parent);
        CHECK_EQUAL(heap_stats().zones, zones + (round ? 0 : 1));
        for (size_t i = 0; i < COUNT_OF(blocks); i++)
            CHECK(!owner_of(NULL, blocks[i]));
    }
}

static void the_default_zone_cannot_be_ended(void)
{
    void *block = filled_block(NULL, 100);
    oct_zone *child = make_zone(CHILD_OF_DEFAULT);
    void *in_child = filled_block(child, 100);
    oct_zone *spellings[] = {NULL, oct_default_zone()};
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        oct_zone_reset(spellings[i]);
        oct_zone_destroy(spellings[i]);
        CHECK_EQUAL(oct_zone_merge(spellings[i]), EINVAL);
        CHECK(!oct_zone_parent(spellings[i]));
    }
    CHECK(owner_of(NULL, block) == oct_default_zone() && owner_of(NULL, in_child) == child);
}

static void destroying_a_child_spares_parent_and_sibling(void)
{
    oct_zone *parent = oct_zone_create(0, 0);
    oct_zone *zones[] = {parent, ZONE_WITH(.parent = parent), ZONE_WITH(.parent = parent)};
    CHECK(oct_zone_parent(zones[1]) == parent && !oct_zone_parent(parent));
    void *blocks[3][BLOCKS];
    for (size_t i = 0; i < 3 * BLOCKS; i++)
        blocks[i % 3][i / 3] = filled_block(zones[i % 3], size_at(i / 3));
    oct_zone_destroy(zones[2]);
    fill_zone(parent, blocks[2]);
    check_blocks(blocks[0], parent);
    check_blocks(blocks[1], zones[1]);
}

static void merged_blocks_stay_put_and_change_owner(void)
{
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        oct_zone *zone = make_zone(kind);
        void *blocks[BLOCKS];
        fill_zone(zone, blocks);
        if (is_exact(kind) || is_contiguous(kind)) {
            CHECK_EQUAL(oct_zone_merge(zone), EINVAL);
            CHECK_EQUAL(stats_of(zone).live_blocks, BLOCKS);
            continue;
        }
        oct_zone *heir = is_child(kind) ? oct_zone_parent(zone) : oct_default_zone();
        size_t own = stats_of(heir).live_blocks, zones = heap_stats().zones;
        CHECK_EQUAL(oct_zone_merge(zone), 0);
        CHECK_EQUAL(heap_stats().zones, zones - 1);
        CHECK_EQUAL(stats_of(heir).live_blocks, own + BLOCKS);
        check_blocks(blocks, heir);

        for (size_t i = 0; i < BLOCKS; i += 2)
            blocks[i] = oct_realloc(blocks[i], 3 * size_at(i));
        check_blocks(blocks, heir);
        for (size_t i = 0; i < BLOCKS; i++)
            oct_free(blocks[i]);
        CHECK_EQUAL(stats_of(heir).live_blocks, own);
        CHECK_EQUAL(oct_check_heap(), 0);
    }
}

static void a_merged_zones_children_pass_to_the_default_zone(void)
{
    oct_zone *child = make_zone(CHILD);
    void *blocks[BLOCKS], *later[BLOCKS];
    fill_zone(child, blocks);
    CHECK_EQUAL(oct_zone_merge(oct_zone_parent(child)), 0);
    CHECK(oct_zone_parent(child) == oct_default_zone());
    fill_zone(child, later);
    check_blocks(blocks, child);
    CHECK_EQUAL(oct_zone_merge(child), 0);
    check_blocks(later, oct_default_zone());
    CHECK_EQUAL(oct_check_heap(), 0);
}

static void a_no_free_parent_takes_children(void)
{
    oct_zone *parent = make_zone(NO_FREE);
    oct_zone *child = ZONE_WITH(.parent = parent);
    CHECK(child);
    void *blocks[BLOCKS], *own[BLOCKS];
    fill_zone(child, blocks);
    fill_zone(parent, own);
    CHECK_EQUAL(oct_zone_merge(child), 0);
    check_blocks(blocks, parent);
    check_blocks(own, parent);
    CHECK_EQUAL(oct_zone_check(parent), 0);
}

static void use_and_end(enum kind kind, bool by_merging)
{
    oct_zone *zone = make_zone_with(kind, (struct oct_zone_config){.extra = 500});
    oct_zone *parent = oct_zone_parent(zone);
    oct_zone_set_name(zone, "a name too long to fit into any small record of a zone");
    void *blocks[] = {oct_zone_malloc(zone, 100), oct_zone_malloc(zone, 7000),
                      oct_zone_malloc(zone, 7000), oct_zone_malloc(zone, 30000)};
    if (by_merging && oct_zone_merge(zone) == 0) {
        for (size_t i = 0; i < COUNT_OF(blocks); i++)
            oct_free(blocks[i]);
    } else {
        oct_zone_destroy(zone);
    }
    oct_zone_destroy(parent);
}

static void ended_zones_leak_nothing(void)
{
    struct oct_stats before = heap_stats();
    for (enum kind kind = 0; kind < IN_BUFFER; kind++)
        for (size_t i = test_scaled(2000); i > 0; i--)
            use_and_end(kind, i % 2);
    oct_malloc_trim(0);
    struct oct_stats after = heap_stats();
    CHECK_EQUAL(after.zones, before.zones);
    CHECK_EQUAL(after.live_bytes, before.live_bytes);
    CHECK_AT_MOST(after.resident_bytes, before.resident_bytes + 2 * MIB);
}

/* A small zone's record and segment go to the next zone, which must inherit nothing else. */
static void a_new_zone_owes_nothing_to_the_last(void)
{
    for (size_t round = 0; round < test_scaled(2000); round++) {
        size_t extra = test_random_below(3) * test_random_size(300);
        size_t limit = test_random_below(2) * 2 * KIB;
        bool no_free = test_random_below(2);
        oct_zone *zone =
            ZONE_WITH(.flags = no_free ? OCT_ZONE_NO_FREE : 0, .limit = limit, .extra = extra);
        CHECK(!oct_zone_extra(zone, 0) == !extra && test_is_zero(oct_zone_extra(zone, 0), extra));
        test_fill(oct_zone_extra(zone, 0), extra, round);
        CHECK(stats_of(zone).live_blocks == 0 && stats_of(zone).peak_bytes == 0);

        char *first = filled_block(zone, 1 + test_random_size(200));
        oct_zone_free(zone, filled_block(zone, 1 + test_random_size(200)));
        CHECK(!oct_zone_malloc(zone, 3 * KIB) == (limit > 0));
        CHECK_EQUAL(stats_of(zone).live_blocks, 1 + no_free + (limit == 0));
        CHECK(oct_zone_of(first) == zone && oct_zone_check(zone) == 0);
        oct_zone_destroy(zone);
        CHECK(!oct_zone_of(first));
        if (round % 100 == 0)
            oct_malloc_trim(0);
    }
    CHECK_EQUAL(oct_check_heap(), 0);
}

int main(void)
{
    RUN(start_size_and_step_are_only_hints);
    RUN(absurd_hints_give_a_sound_zone_or_none);
    RUN(a_failed_creation_leaves_nothing_behind);
    RUN(names_are_copied_and_outlast_a_reset);
    RUN(extra_bytes_are_zero_and_last_as_long_as_the_zone);
    RUN(reset_frees_every_block);
    RUN(reset_and_destroy_end_the_children);
    RUN(the_default_zone_cannot_be_ended);
    RUN(destroying_a_child_spares_parent_and_sibling);
    RUN(merged_blocks_stay_put_and_change_owner);
    RUN(a_merged_zones_children_pass_to_the_default_zone);
    RUN(a_no_free_parent_takes_children);
    RUN(ended_zones_leak_nothing);
    RUN(a_new_zone_owes_nothing_to_the_last);
}
