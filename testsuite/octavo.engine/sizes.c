/* Size classes, alignment, zeroing, and requests that cannot be met. */
#include "test.h"

#include <errno.h>
#include <octavo-system.h>
#include <string.h>
#include <unistd.h>

#define CHECK_NO_MEMORY(call) (errno = 0, CHECK((call) == NULL), CHECK_EQUAL(errno, ENOMEM))

static void small_requests_round_to_a_power_of_two(void)
{
    if (test_is_checking())
        test_unsupported("checking makes sizes exact");
    if (test_has_fine_classes())
        test_unsupported("classes=fine");
    size_t class_size = OCT_SMALLEST_BLOCK;
    for (size_t size = 0; size <= OCT_SEGMENT_SIZE; size++) {
        if (size > class_size)
            class_size *= 2;
        void *block = oct_malloc(size);
        CHECK_EQUAL(oct_malloc_usable_size(block), class_size);
        CHECK(block && (uintptr_t)block % class_size == 0);
        oct_free(block);
    }
}

static void fine_classes_are_four_to_a_doubling(void)
{
    if (test_is_checking() || !test_has_fine_classes())
        test_unsupported("the classes are binary");
    for (size_t size = 1; size <= OCT_SEGMENT_SIZE; size++) {
        size_t step = OCT_SMALLEST_BLOCK;
        while (8 * step < size)
            step *= 2;
        void *block = oct_malloc(size);
        CHECK_EQUAL(oct_malloc_usable_size(block), (size + step - 1) / step * step);
        oct_free(block);
    }
}

/* Counted in what the heap holds, with slabs' ends and room for colours. */
static void large_requests_lose_at_most_a_fifth(void)
{
    static void *blocks[420];
    /* Where memory only grows, slabs of them are not started for the first megabyte. */
    CHECK(OCT_HAS_PAGING || oct_malloc(MIB));
    for (size_t size = OCT_SEGMENT_SIZE + 1; size < 64 * MIB;
         size += size < 100 * KIB ? KIB : size / 3) {
        size_t count = size < MIB ? COUNT_OF(blocks) : 1;
        struct oct_zone_stats before, after;
        oct_malloc_trim(0);
        oct_zone_get_stats(NULL, &before);
        for (size_t i = 0; i < count; i++)
            CHECK(blocks[i] = oct_malloc(size));
        oct_zone_get_stats(NULL, &after);
        CHECK_AT_MOST(size, oct_malloc_usable_size(blocks[0]));
        CHECK_AT_MOST(oct_malloc_usable_size(blocks[0]),
                      size + (size < 32 * KIB ? size / 8 : 4 * KIB));
        if (!test_is_checking() && OCT_SMALLEST_BLOCK <= 64)
            CHECK_AT_MOST((after.held_bytes - before.held_bytes) / count / 5 * 4, size);
        for (size_t i = 0; i < count; i++)
            oct_free(blocks[i]);
    }
}

/* The sets of a first-level cache repeat with each 4K, and have at least eight ways. */
static void equal_large_blocks_start_on_many_cache_sets(void)
{
    if (test_is_checking() || OCT_SMALLEST_BLOCK > 64)
        test_unsupported("this build has no colours");
    for (size_t size = OCT_SEGMENT_SIZE + 512; size <= 8 * MIB;
         size += size < 64 * KIB ? 512 : size) {
        void *blocks[32];
        size_t on_set[64] = {0};
        for (size_t i = 0; i < COUNT_OF(blocks); i++) {
            CHECK(blocks[i] = oct_malloc(size));
            CHECK_AT_MOST(++on_set[(uintptr_t)blocks[i] / 64 % 64], 4);
        }
        for (size_t i = 0; i < COUNT_OF(blocks); i++)
            oct_free(blocks[i]);
        oct_malloc_trim(0);
    }
}

static void good_size_is_what_a_request_gets(void)
{
    for (int i = 0; i < 2000; i++) {
        size_t size = test_random_size(MIB);
        void *block = oct_malloc(size);
        CHECK_AT_MOST(size, oct_good_size(size));
        CHECK_EQUAL(oct_good_size(size), oct_malloc_usable_size(block));
        oct_free(block);
    }
    CHECK(oct_good_size(SIZE_MAX) == SIZE_MAX);
    CHECK(oct_good_size(SIZE_MAX - 100) >= SIZE_MAX - 100);
}

static void every_block_is_aligned_to_16(void)
{
    for (size_t size = 0; size <= 256; size++)
        for (int i = 0; i < 100; i++) {
            void *block = oct_malloc(size);
            CHECK(block && (uintptr_t)block % 16 == 0);
        }
}

static void every_alignment_works(void)
{
    size_t largest = sizeof(void *) == 8 && !test_is_emulated() ? GIB : 16 * MIB;
    for (size_t alignment = 1; alignment <= largest; alignment *= 2) {
        const size_t sizes[] = {0, 1, alignment - 1, alignment, alignment + 1};
        for (size_t i = 0; i < COUNT_OF(sizes); i++) {
            char *block = oct_aligned_alloc(alignment, sizes[i]);
            CHECK(block && (uintptr_t)block % alignment == 0);
            CHECK_AT_MOST(sizes[i], oct_malloc_usable_size(block));
            if (sizes[i] > 0) {
                block[sizes[i] - 1] = 'z';
                block[0] = 'a';
                block = oct_realloc(block, sizes[i] < MIB ? sizes[i] + 100 : 100);
                CHECK(block && block[0] == 'a');
            }
            oct_free(block);
        }
    }
}

static void calloc_clears_used_memory(void)
{
    for (size_t edge = 16; edge <= 8 * MIB; edge *= 2)
        for (size_t size = edge - 1; size <= edge + 1; size++) {
            oct_free(memset(oct_malloc(size), 0xab, size));
            void *block = oct_calloc(1, size);
            CHECK(test_is_zero(block, size));
            oct_free(memset(block, 0xab, size));
        }
}

static void calloc_clears_what_a_trim_leaves(void)
{
    enum {
        SIZE = 3 * OCT_SEGMENT_SIZE
    };
    static void *blocks[256];
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        blocks[i] = memset(oct_malloc(SIZE), 0xab, SIZE);
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        if (i % 8)
            oct_free(blocks[i]);
    oct_malloc_trim(0);
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        CHECK(test_is_zero(oct_calloc(1, SIZE), SIZE));
}

static void calloc_leaves_fresh_memory_untouched(void)
{
    size_t before = test_resident_bytes();
    CHECK(oct_calloc(256, MIB));
    for (int i = 0; i < 64; i++)
        CHECK(oct_calloc(4, MIB));
    CHECK_AT_MOST(test_resident_bytes(), before + (test_is_checking() ? 256 : 64) * MIB);
}

static void impossible_sizes_fail(void)
{
    const size_t sizes[] = {SIZE_MAX,    SIZE_MAX - 15,           SIZE_MAX - OCT_SEGMENT_SIZE,
                            PTRDIFF_MAX, (size_t)PTRDIFF_MAX + 1, SIZE_MAX - 4 * MIB};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        CHECK_NO_MEMORY(oct_malloc(sizes[i]));
        CHECK_NO_MEMORY(oct_calloc(1, sizes[i]));
        CHECK_NO_MEMORY(oct_aligned_alloc(MIB, sizes[i]));
        CHECK_NO_MEMORY(oct_memalign(64, sizes[i]));
        CHECK_NO_MEMORY(oct_valloc(sizes[i]));
        CHECK_NO_MEMORY(oct_pvalloc(sizes[i]));
        for (size_t old_size = 24; old_size < 64 * MIB; old_size *= 100) {
            void *block = oct_malloc(old_size);
            test_fill(block, 24, i);
            CHECK_NO_MEMORY(oct_realloc(block, sizes[i]));
            CHECK(oct_resize_in_place(block, sizes[i]) == NULL);
            CHECK(test_is_filled(block, 24, i));
            oct_free(block);
        }
    }
    CHECK_EQUAL(oct_check_heap(), 0);
}

static void overflowing_products_fail(void)
{
    size_t root = (size_t)1 << 4 * sizeof(size_t);
    void *block = oct_malloc(40);
    test_fill(block, 40, 1);
    CHECK_NO_MEMORY(oct_calloc(root, root));
    CHECK_NO_MEMORY(oct_calloc(SIZE_MAX / 8 + 2, 8));
    CHECK_NO_MEMORY(oct_reallocarray(block, root, root));
    CHECK_NO_MEMORY(oct_reallocarray(block, 8, SIZE_MAX / 8 + 2));
    CHECK(test_is_filled(block, 40, 1));
    oct_free(block);
}

static void the_page_size_is_the_systems(void)
{
    test_need_true_pages();
    CHECK_EQUAL(oct_page_size(), sysconf(_SC_PAGESIZE));
}

int main(void)
{
    RUN(small_requests_round_to_a_power_of_two);
    RUN(fine_classes_are_four_to_a_doubling);
    RUN(large_requests_lose_at_most_a_fifth);
    RUN(equal_large_blocks_start_on_many_cache_sets);
    RUN(good_size_is_what_a_request_gets);
    RUN(every_block_is_aligned_to_16);
    RUN(every_alignment_works);
    RUN(calloc_clears_used_memory);
    RUN(calloc_clears_what_a_trim_leaves);
    RUN(calloc_leaves_fresh_memory_untouched);
    RUN(impossible_sizes_fail);
    RUN(overflowing_products_fail);
    RUN(the_page_size_is_the_systems);
}
