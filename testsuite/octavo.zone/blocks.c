/* Allocating, zeroing, aligning, resizing and freeing in each kind of zone. */
#include "kinds.h"

#include <string.h>

static const size_t sizes[] = {0, 1, 15, 16, 17, 100, 1000, 4096, 8191, 8192, 8193, 70000, 300000};

static void check_sizes(oct_zone *zone, enum kind kind)
{
    char *blocks[COUNT_OF(sizes)];
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        blocks[i] = filled_block(zone, sizes[i]);
        CHECK_EQUAL((uintptr_t)blocks[i] % 16, 0);
        CHECK(i == 0 || blocks[i] != blocks[i - 1]);
    }
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        CHECK(test_is_filled(blocks[i], sizes[i], sizes[i]));
        CHECK(owner_of(zone, blocks[i]) == zone);
        if (!is_in_buffer(kind)) {
            CHECK(oct_zone_of(blocks[i]) == zone);
            CHECK(oct_zone_of(blocks[i] + sizes[i] / 2) == zone);
            CHECK_AT_MOST(sizes[i], oct_malloc_usable_size(blocks[i]));
        }
        oct_zone_free(zone, blocks[i]);
    }
    oct_zone_free(zone, NULL);
    if (!ignores_frees(kind))
        CHECK_EQUAL(stats_of(zone).live_bytes, 0);
}

static void every_size_gives_an_aligned_block_of_the_zone(void)
{
    for_each_kind(check_sizes);
}

static void check_calloc(oct_zone *zone, enum kind kind)
{
    (void)kind;
    for (int round = 0; round < 2; round++) {
        for (size_t i = 0; i < COUNT_OF(sizes); i++) {
            oct_zone_free(zone, filled_block(zone, sizes[i]));
            void *block = oct_zone_calloc(zone, 1, sizes[i]);
            CHECK(block && test_is_zero(block, sizes[i]));
            memset(block, 0xff, sizes[i]);
        }
        oct_zone_reset(zone);
    }
}

static void calloc_zeroes_used_memory(void)
{
    for_each_kind(check_calloc);
}

static void check_alignments(oct_zone *zone, enum kind kind)
{
    (void)kind;
    for (size_t alignment = 1; alignment <= 128 * KIB; alignment *= 2) {
        for (size_t size = 0; size < 20000; size = size * 20 + 24) {
            void *block = oct_zone_memalign(zone, alignment, size);
            CHECK(block && (uintptr_t)block % alignment == 0 && (uintptr_t)block % 16 == 0);
            CHECK(owner_of(zone, block) == zone);
            test_fill(block, size, 1);
            oct_zone_free(zone, block);
        }
    }
    CHECK_FAILS(oct_zone_memalign(zone, 0, 10), EINVAL);
    CHECK_FAILS(oct_zone_memalign(zone, 48, 10), EINVAL);
}

static void memalign_takes_every_power_of_two(void)
{
    for_each_kind(check_alignments);
}

static void check_absurd_sizes(oct_zone *zone, enum kind kind)
{
    (void)kind;
    void *block = filled_block(zone, 100);
    const size_t absurd[] = {SIZE_MAX, SIZE_MAX - 15, SIZE_MAX - 40, SIZE_MAX - 8191,
                             (size_t)PTRDIFF_MAX + 1};
    for (size_t i = 0; i < COUNT_OF(absurd); i++) {
        CHECK_FAILS(oct_zone_malloc(zone, absurd[i]), ENOMEM);
        CHECK_FAILS(oct_zone_memalign(zone, 4096, absurd[i]), ENOMEM);
        CHECK_FAILS(oct_zone_realloc(zone, block, absurd[i]), ENOMEM);
        CHECK_FAILS(oct_zone_malloc_near(zone, block, absurd[i]), ENOMEM);
        CHECK_FAILS(oct_zone_malloc_near(zone, NULL, absurd[i]), ENOMEM);
    }
    CHECK_FAILS(oct_zone_calloc(zone, SIZE_MAX / 2 + 2, 2), ENOMEM);
    CHECK_FAILS(oct_zone_memalign(zone, SIZE_MAX / 2 + 1, SIZE_MAX / 2), ENOMEM);
    CHECK(test_is_filled(block, 100, 100));
    CHECK_EQUAL(stats_of(zone).live_blocks, 1);
}

static void absurd_sizes_fail_and_change_nothing(void)
{
    for_each_kind(check_absurd_sizes);
}

static void check_realloc(oct_zone *zone, enum kind kind)
{
    size_t size = 1;
    void *block = oct_zone_realloc(zone, NULL, size);
    for (; size < 200000; size = size * 3 + 1) {
        test_fill(block, size, 7);
        filled_block(zone, 40);
        block = is_in_buffer(kind) || size % 2 ? oct_zone_realloc(zone, block, size * 3 + 1)
                                               : oct_realloc(block, size * 3 + 1);
        CHECK(owner_of(zone, block) == zone && test_is_filled(block, size, 7));
    }
    for (size /= 3; size > 0; size /= 5) {
        block = oct_zone_realloc(zone, block, size);
        CHECK(owner_of(zone, block) == zone && test_is_filled(block, size, 7));
    }
    CHECK(owner_of(zone, oct_zone_realloc(zone, block, 0)) == zone);
}

static void realloc_keeps_contents_and_zone(void)
{
    for_each_kind(check_realloc);
}

static void check_moving_in(oct_zone *zone, enum kind kind)
{
    (void)kind;
    oct_zone *other = oct_zone_create(0, 0);
    void *block = oct_zone_malloc(other, 50);
    test_fill(block, 50, 3);
    filled_block(other, 50);
    block = oct_zone_realloc(zone, block, 50000);
    CHECK(owner_of(zone, block) == zone && test_is_filled(block, 50, 3));
    CHECK_EQUAL(stats_of(other).live_blocks, 1);

    oct_zone_free(zone, filled_block(other, 50));
    CHECK_EQUAL(stats_of(other).live_blocks, 1);
}

static void realloc_and_free_take_blocks_of_another_zone(void)
{
    for_each_kind(check_moving_in);
}

static void check_resize_in_place(oct_zone *zone, enum kind kind)
{
    if (is_in_buffer(kind))
        return;
    for (size_t size = 100; size < 200000; size *= 10) {
        void *block = filled_block(zone, size);
        CHECK(oct_resize_in_place(block, oct_malloc_usable_size(block)) == block);
        CHECK(oct_resize_in_place(block, 10) == block);
        CHECK(test_is_filled(block, 10, size));
    }
}

static void shrinking_in_place_always_succeeds(void)
{
    for_each_kind(check_resize_in_place);
}

static void null_is_the_default_zone(void)
{
    oct_zone *standard = oct_default_zone();
    CHECK(oct_zone_of(oct_malloc(10)) == standard);
    CHECK(oct_zone_of(oct_zone_malloc(NULL, 10)) == standard);
    CHECK(oct_zone_of(oct_zone_malloc(standard, 100000)) == standard);
    CHECK(oct_zone_of(oct_zone_calloc(NULL, 3, 10)) == standard);
    CHECK(oct_zone_of(oct_zone_memalign(NULL, 256, 10)) == standard);
    void *block = oct_zone_realloc(NULL, filled_block(oct_zone_create(0, 0), 10), 100000);
    CHECK(oct_zone_of(block) == standard && test_is_filled(block, 10, 10));
    CHECK(owner_of(NULL, oct_zone_realloc(NULL, block, 0)) == standard);
}

static void check_reuse(oct_zone *zone, enum kind kind)
{
    if (ignores_frees(kind))
        return;
    for (int i = 0; i < 20000; i++) {
        void *block = oct_zone_malloc(zone, 1 + test_random_size(30000));
        CHECK(block);
        oct_zone_free(zone, block);
    }
    if (!test_is_checking() && !is_contiguous(kind))
        CHECK_AT_MOST(stats_of(zone).held_bytes, 256 * KIB + 2 * oct_page_size());
}

static void freed_memory_is_used_again(void)
{
    for_each_kind(check_reuse);
}

static void check_no_free(oct_zone *zone, enum kind kind)
{
    if (!ignores_frees(kind))
        return;
    void *blocks[COUNT_OF(sizes)];
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        blocks[i] = filled_block(zone, sizes[i]);
        oct_zone_free(zone, blocks[i]);
        oct_zone_free(zone, blocks[i]);
        if (!is_in_buffer(kind))
            oct_free(blocks[i]);
        CHECK(oct_zone_calloc(zone, 1, sizes[i]) != blocks[i]);
        CHECK(oct_zone_realloc(zone, blocks[i], 2 * sizes[i] + 100));
    }
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        CHECK(test_is_filled(blocks[i], sizes[i], sizes[i]));
}

static void a_no_free_zone_keeps_freed_contents(void)
{
    for_each_kind(check_no_free);
}

static void a_no_free_zone_does_not_round_to_powers_of_two(void)
{
    needs_fast_layout();
    oct_zone *zone = make_zone(NO_FREE);
    for (int i = 0; i < 10000; i++)
        filled_block(zone, 272);
    CHECK_AT_MOST(stats_of(zone).held_bytes, 10000 * 400);
}

/* Two blocks in turn, so that neither can grow in place. */
static void check_no_free_growth(oct_zone *zone, size_t final_size)
{
    void *blocks[2] = {NULL, NULL};
    for (size_t size = 16; size <= final_size; size += 16)
        for (size_t i = 0; i < 2; i++)
            CHECK((blocks[i] = oct_zone_realloc(zone, blocks[i], size)));
    struct oct_zone_stats stats;
    oct_zone_get_stats(zone, &stats);
    CHECK_AT_MOST(stats.live_bytes, 12 * final_size);
}

static void growth_in_a_no_free_zone_wastes_a_constant_share(void)
{
    static char buffer[2 * MIB];
    check_no_free_growth(ZONE_WITH(.flags = OCT_ZONE_NO_FREE), 8000);
    check_no_free_growth(
        ZONE_WITH(.flags = OCT_ZONE_NO_FREE, .buffer = buffer, .capacity = sizeof buffer), 100000);
}

static size_t usable_size(oct_zone *zone, const void *start)
{
    struct oct_block block;
    CHECK(oct_zone_block_at(zone, start, &block));
    return block.size;
}

static void check_usable_sizes(oct_zone *zone, enum kind kind)
{
    (void)kind;
    for (size_t size = 1; size < 40000; size += size / 3 + 1) {
        size_t good = oct_zone_good_size(zone, size);
        void *block = oct_zone_malloc(zone, size);
        CHECK_EQUAL(usable_size(zone, block), good);
        oct_zone_free(zone, memset(block, 0xff, good));
        block = oct_zone_calloc(zone, 1, size);
        CHECK(test_is_zero(block, usable_size(zone, block)));
    }
}

static void the_good_size_is_what_is_usable_and_calloc_zeroes_it(void)
{
    for_each_kind(check_usable_sizes);
}

static void check_aligned_realloc(oct_zone *zone, enum kind kind)
{
    (void)kind;
    for (size_t alignment = 8; alignment <= 16 * KIB; alignment *= 4) {
        char *block = filled_block(zone, 1);
        for (size_t step = 0, old = 1; step < 12; step++) {
            size_t size = 1 + test_random_size(20000);
            test_fill(block, old, step);
            block = oct_zone_realloc_aligned(zone, block, alignment, size);
            CHECK(block && (uintptr_t)block % alignment == 0 && usable_size(zone, block) >= size);
            CHECK(test_is_filled(block, old < size ? old : size, step));
            old = size;
        }
        CHECK_FAILS(oct_zone_realloc_aligned(zone, block, 48, 10), EINVAL);
        CHECK_FAILS(oct_zone_realloc_aligned(zone, block, alignment, SIZE_MAX), ENOMEM);
        oct_zone_free(zone, block);
    }
}

static void an_aligned_realloc_keeps_the_alignment(void)
{
    check_aligned_realloc(NULL, ORDINARY);
    for_each_kind(check_aligned_realloc);
}

int main(void)
{
    RUN(the_good_size_is_what_is_usable_and_calloc_zeroes_it);
    RUN(an_aligned_realloc_keeps_the_alignment);
    RUN(every_size_gives_an_aligned_block_of_the_zone);
    RUN(calloc_zeroes_used_memory);
    RUN(memalign_takes_every_power_of_two);
    RUN(absurd_sizes_fail_and_change_nothing);
    RUN(realloc_keeps_contents_and_zone);
    RUN(realloc_and_free_take_blocks_of_another_zone);
    RUN(shrinking_in_place_always_succeeds);
    RUN(null_is_the_default_zone);
    RUN(freed_memory_is_used_again);
    RUN(a_no_free_zone_keeps_freed_contents);
    RUN(a_no_free_zone_does_not_round_to_powers_of_two);
    RUN(growth_in_a_no_free_zone_wastes_a_constant_share);
}
