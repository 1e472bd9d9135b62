/* Pages that are larger than a segment. The driver sets the page_size option. */
#include "mock.h"

#include <octavo.h>
#include <string.h>

static void *blocks[4000];

static size_t size_of(size_t index)
{
    return (1 + index * index % 7) * OCT_SEGMENT_SIZE - 100;
}

static void only_whole_pages_are_purged_and_survivors_are_spared(void)
{
    const size_t count = 256;

    CHECK(oct_page_size() > OCT_SEGMENT_SIZE);
    mock_start();
    for (size_t i = 0; i < count; i++)
        test_fill(blocks[i] = oct_malloc(size_of(i)), size_of(i), i);
    for (size_t i = 0; i < count; i++)
        if (i % 2 || i % 16 > 9)
            blocks[i] = oct_realloc(blocks[i], 0);
    oct_malloc_trim(0);
    for (size_t i = 0; i < count; i++)
        CHECK(blocks[i] ? test_is_filled(blocks[i], size_of(i), i)
                        : test_is_zero(oct_calloc(1, size_of(i)), size_of(i)));
    CHECK(mock.range_bits != 0);
    CHECK_EQUAL(mock.range_bits % oct_page_size(), 0);
}

static void neighbours_freed_at_random_go_back_as_whole_pages(void)
{
    size_t before = test_resident_bytes();

    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        blocks[i] = memset(oct_malloc(size_of(i)), 1, size_of(i));
    test_shuffle(blocks, COUNT_OF(blocks));
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        oct_free(blocks[i]);
    oct_malloc_trim(0);
    CHECK_AT_MOST(test_resident_bytes(), before + 4 * MIB);
}

static void valloc_follows_the_page_size(void)
{
    for (size_t size = 1; size < MIB; size *= 9) {
        void *block = oct_valloc(size);

        CHECK(block && (uintptr_t)block % oct_page_size() == 0);
        CHECK_AT_MOST(oct_page_size(), oct_malloc_usable_size(oct_pvalloc(size)));
    }
}

int main(void)
{
    RUN(only_whole_pages_are_purged_and_survivors_are_spared);
    RUN(neighbours_freed_at_random_go_back_as_whole_pages);
    RUN(valloc_follows_the_page_size);
}
