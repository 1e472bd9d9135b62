/* mstats, reallocf, palloc and the group calls. */
#include "test.h"

#include <errno.h>
#include <octavo-bsd.h>
#include <octavo.h>
#include <stdlib.h>
#include <string.h>

enum {
    COLUMNS = 11
};

struct report {
    size_t free[COLUMNS], used[COLUMNS];
    size_t used_bytes, free_bytes, big;
};

static size_t live_blocks(void)
{
    struct oct_stats stats;
    oct_get_stats(&stats);
    return stats.live_blocks;
}

static void print_statistics(void)
{
    CHECK_EQUAL(mstats("100%d"), 0);
}

/* Reads `before`, which must come next in the text, and then a number. */
static size_t number_after(const char **text, const char *before)
{
    CHECK(strncmp(*text, before, strlen(before)) == 0);
    const char *digits = *text + strlen(before);
    CHECK(*digits >= '0' && *digits <= '9');
    return strtoul(digits, (char **)text, 10);
}

static struct report read_report(void)
{
    const char *text = test_stderr_of(print_statistics);
    struct report report;
    for (size_t i = 0; i < COLUMNS; i++)
        report.free[i] =
            number_after(&text, i ? " " : "Memory allocation statistics 100%d\nfree:\t ");
    for (size_t i = 0; i < COLUMNS; i++)
        report.used[i] = number_after(&text, i ? " " : "\nused:\t ");
    report.used_bytes = number_after(&text, "\n\tTotal small in use: ");
    report.free_bytes = number_after(&text, ", total free: ");
    report.big = number_after(&text, "\n\n\tNumber of big (>8192) blocks in use: ");
    CHECK(strcmp(text, "\n") == 0);
    return report;
}

static void mstats_has_the_originals_columns(void)
{
    struct report before = read_report();
    for (int i = 0; i < 5; i++)
        CHECK(oct_malloc(400));
    CHECK(palloc(NULL, 400));
    CHECK(oct_malloc(6000) && oct_malloc(9000) && oct_malloc(MIB));
    struct report after = read_report();

    size_t used_bytes = 0, free_bytes = 0;
    for (size_t i = 0; i < COLUMNS; i++) {
        size_t size = (size_t)8 << i;
        CHECK_EQUAL(after.used[i] - before.used[i], size == 512 ? 5 : size == 8192);
        used_bytes += after.used[i] * size;
        free_bytes += after.free[i] * size;
    }
    CHECK(after.used_bytes == used_bytes && after.free_bytes == free_bytes && free_bytes > 0);
    CHECK_EQUAL(after.big, before.big + 2);
}

static void reallocf_frees_once_on_failure(void)
{
    size_t before = live_blocks();
    void *block = reallocf(NULL, 100);
    test_fill(block, 100, 1);
    block = reallocf(block, 100000);
    CHECK(block && test_is_filled(block, 100, 1));
    errno = 0;
    CHECK(!reallocf(block, SIZE_MAX) && errno == ENOMEM);
    CHECK(!reallocf(NULL, SIZE_MAX));
    free(reallocf(malloc(10), 0));
    CHECK_EQUAL(live_blocks(), before);
}

static void palloc_puts_mixed_sizes_on_one_page(void)
{
    void *first = palloc(NULL, 20);
    for (size_t size = 1; size < 1000; size *= 5) {
        CHECK(oct_malloc(size));
        void *block = palloc(first, size);
        CHECK_EQUAL((uintptr_t)block / oct_page_size(), (uintptr_t)first / oct_page_size());
    }
    oct_zone *zone = oct_zone_create(0, 0);
    CHECK(oct_zone_of(palloc(oct_zone_malloc(zone, 10), 50000)) == zone);
    CHECK(!palloc(first, SIZE_MAX));
}

static void check_adjacent(void **blocks, size_t count, const size_t *sizes)
{
    for (size_t i = 0; i < count; i++) {
        CHECK_AT_MOST(sizes[i], oct_malloc_usable_size(blocks[i]));
        test_fill(blocks[i], sizes[i], i);
    }
    for (size_t i = 0; i + 1 < count; i++) {
        size_t distance = (uintptr_t)blocks[i + 1] - (uintptr_t)blocks[i];
        CHECK(distance > 0 && distance >= sizes[i] && distance <= sizes[i] + 128);
    }
}

static void comalloc_gives_adjacent_independent_blocks(void)
{
    size_t sizes[] = {100, 0, 20000, 7}, before = live_blocks();
    void *own[COUNT_OF(sizes)];
    CHECK(independent_comalloc(COUNT_OF(sizes), sizes, own) == own);
    void **made = mmmalloc(COUNT_OF(sizes), sizes, NULL);
    check_adjacent(own, COUNT_OF(sizes), sizes);
    check_adjacent(made, COUNT_OF(sizes), sizes);
    CHECK_EQUAL(live_blocks(), before + 2 * COUNT_OF(sizes) + 1);

    own[0] = oct_realloc(own[0], 5000);
    oct_free(own[2]);
    own[2] = NULL;
    CHECK(test_is_filled(own[0], 100, 0) && test_is_filled(own[3], 7, 3));
    CHECK_EQUAL(bulk_free(own, COUNT_OF(sizes)) + bulk_free(made, COUNT_OF(sizes)), 0);
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        CHECK(!own[i] && !made[i]);
    oct_free(made);
    CHECK_EQUAL(live_blocks(), before);
}

static void independent_calloc_zeroes_used_memory(void)
{
    const size_t sizes[] = {72, 72, 72, 72, 72};
    for (int round = 0; round < 3; round++) {
        void **blocks = independent_calloc(COUNT_OF(sizes), 72, NULL);
        for (size_t i = 0; i < COUNT_OF(sizes); i++)
            CHECK(test_is_zero(blocks[i], 72));
        check_adjacent(blocks, COUNT_OF(sizes), sizes);
        bulk_free(blocks, COUNT_OF(sizes));
        oct_free(blocks);
    }
}

static void an_empty_group_gives_the_array(void)
{
    void *own[1];
    CHECK(independent_calloc(0, 10, own) == own && independent_comalloc(0, NULL, own) == own);
    size_t before = live_blocks();
    CHECK(independent_calloc(0, 10, NULL) && independent_comalloc(0, NULL, NULL));
    CHECK_EQUAL(live_blocks(), before + 2);
    CHECK_EQUAL(bulk_free(NULL, 0), 0);
}

static void a_failed_group_leaves_nothing(void)
{
    size_t sizes[] = {100, SIZE_MAX - 50}, before = live_blocks();
    errno = 0;
    CHECK(!independent_comalloc(2, sizes, NULL) && errno == ENOMEM);
    CHECK(!independent_calloc(4, SIZE_MAX / 4 + 1, NULL));
    CHECK(!independent_calloc(SIZE_MAX / sizeof(void *) + 2, 1, NULL));
    CHECK_EQUAL(live_blocks(), before);
}

int main(void)
{
    RUN(mstats_has_the_originals_columns);
    RUN(reallocf_frees_once_on_failure);
    RUN(palloc_puts_mixed_sizes_on_one_page);
    RUN(comalloc_gives_adjacent_independent_blocks);
    RUN(independent_calloc_zeroes_used_memory);
    RUN(an_empty_group_gives_the_array);
    RUN(a_failed_group_leaves_nothing);
}
