/* realloc, and resizing in place. */
#include "test.h"

#include <octavo.h>

static void a_block_stays_put_within_its_class(void)
{
    if (test_is_checking())
        test_unsupported("checking keeps the slack for a guard");
    for (size_t class_size = 16; class_size <= OCT_SEGMENT_SIZE; class_size *= 2) {
        void *block = oct_malloc(class_size);
        for (size_t size = class_size < KIB ? 1 : class_size / 2; size <= class_size; size++)
            CHECK(oct_realloc(block, size) == block);
    }
}

static void a_block_cut_to_under_half_gives_back_the_rest(void)
{
    for (size_t i = 0; i < test_scaled(3000); i++) {
        size_t old_size = KIB + test_random_size(i % 10 ? 200 * KIB : 8 * MIB);
        size_t size = 1 + (i % 2 ? old_size / 2 - 2 : test_random_size(old_size / 2 - 2));
        void *block = oct_malloc(old_size);
        test_fill(block, size < 100 ? size : 100, i);
        CHECK(block = oct_realloc(block, size));
        CHECK(test_is_filled(block, size < 100 ? size : 100, i));
        CHECK_AT_MOST(oct_malloc_usable_size(block), oct_good_size(size));
        oct_free(block);
    }
}

static void the_usable_size_is_usable_and_kept(void)
{
    for (size_t i = 0; i < 500; i++) {
        void *block = oct_malloc(1 + test_random_size(100 * KIB));
        size_t usable = oct_malloc_usable_size(block);
        test_fill(block, usable, i);
        CHECK(oct_realloc(block, usable) == block);
        block = oct_realloc(block, 3 * usable);
        CHECK(test_is_filled(block, usable, i));
        oct_free(block);
    }
}

static void contents_survive_growing_and_shrinking(void)
{
    size_t size = 1;
    unsigned char *block = oct_malloc(size);
    for (; size < 128 * MIB; size *= 2) {
        block[size - 1] = (unsigned char)(size % 251);
        block = oct_realloc(block, 2 * size);
        CHECK(block);
    }
    for (size /= 2; size > 0; size /= 2) {
        block = oct_realloc(block, size);
        CHECK_EQUAL(block[size - 1], size % 251);
    }
    oct_free(block);
}

/* Grows blocks in turn, so that each gets in the others' way. A move counts as a copy. */
static void check_linear_growth(size_t count, size_t step, size_t final_size)
{
    char *blocks[8] = {NULL};
    uint64_t copied = 0;
    for (size_t size = step; size <= final_size; size += step)
        for (size_t i = 0; i < count; i++) {
            char *grown = oct_realloc(blocks[i], size);
            CHECK(grown);
            if (grown != blocks[i])
                copied += size - step;
            CHECK(size == step || grown[size - step - 1] == (char)i);
            grown[size - 1] = (char)i;
            blocks[i] = grown;
        }
    CHECK_AT_MOST(copied, 4 * count * final_size);
    for (size_t i = 0; i < count; i++)
        oct_free(blocks[i]);
}

static void growth_copies_a_constant_times_the_final_size(void)
{
    check_linear_growth(1, 8, 2 * MIB);
    check_linear_growth(2, 100, 8 * MIB);
    check_linear_growth(8, 5000, 4 * MIB);
    check_linear_growth(2, 64 * KIB, 64 * MIB);
}

static void a_large_block_grows_into_room_that_it_gave_up(void)
{
    void *block = oct_malloc(4 * MIB);
    CHECK(oct_resize_in_place(block, MIB) == block);
    CHECK(oct_realloc(block, 3 * MIB) == block);
}

static void shrinking_a_large_block_frees_its_tail(void)
{
    struct oct_stats stats;
    CHECK(oct_realloc(oct_malloc(64 * MIB), 100 * KIB));
    oct_get_stats(&stats);
    CHECK_AT_MOST(stats.live_bytes, MIB);
}

static void resizing_in_place_never_moves(void)
{
    for (size_t i = 0; i < 2000; i++) {
        size_t old_size = test_random_size(100 * KIB);
        size_t size = test_random_size(100 * KIB);
        void *block = oct_malloc(old_size);
        size_t usable = oct_malloc_usable_size(block);
        test_fill(block, old_size, i);
        void *resized = oct_resize_in_place(block, size);
        if (resized) {
            CHECK(resized == block);
            CHECK_AT_MOST(size, oct_malloc_usable_size(block));
        } else {
            CHECK(size > usable);
            CHECK_EQUAL(oct_malloc_usable_size(block), usable);
        }
        CHECK(test_is_filled(block, size < old_size ? size : old_size, i));
        if (i % 4)
            oct_free(block);
    }
    CHECK(oct_resize_in_place(oct_malloc(20), 4000) == NULL);
    CHECK_EQUAL(oct_check_heap(), 0);
}

int main(void)
{
    RUN(a_block_stays_put_within_its_class);
    RUN(a_block_cut_to_under_half_gives_back_the_rest);
    RUN(the_usable_size_is_usable_and_kept);
    RUN(contents_survive_growing_and_shrinking);
    RUN(growth_copies_a_constant_times_the_final_size);
    RUN(a_large_block_grows_into_room_that_it_gave_up);
    RUN(shrinking_a_large_block_frees_its_tail);
    RUN(resizing_in_place_never_moves);
}
