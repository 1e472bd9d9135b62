/* The malloc family keeps glibc's contract. */
#include "test.h"

#include <errno.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Weak, as the preloaded program is linked with a libc that may lack them. */
__attribute__((weak)) void free_sized(void *block, size_t size);
__attribute__((weak)) void free_aligned_sized(void *block, size_t alignment, size_t size);

#define CHECK_FAILS(call, error) (errno = 0, CHECK((call) == NULL), CHECK_EQUAL(errno, error))

static void check_aligned(void *block, size_t alignment)
{
    CHECK(block && (uintptr_t)test_opaque(block) % alignment == 0);
    free(block);
}

static void no_bytes_get_a_unique_block(void)
{
    void *blocks[] = {NULL,
                      malloc(0),
                      malloc(0),
                      calloc(0, 8),
                      calloc(8, 0),
                      realloc(NULL, 0),
                      memalign(64, 0),
                      aligned_alloc(64, 0),
                      valloc(0),
                      reallocarray(NULL, 0, 0)};
    CHECK_EQUAL(posix_memalign(&blocks[0], 64, 0), 0);
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        for (size_t j = 0; j < i; j++)
            CHECK(blocks[i] != blocks[j]);
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        check_aligned(blocks[i], 16);
}

static void null_is_no_block(void)
{
    free(NULL);
    free_sized(NULL, 10);
    free_aligned_sized(NULL, 16, 10);
    CHECK_EQUAL(malloc_usable_size(NULL), 0);
}

static void realloc_to_no_bytes_frees(void)
{
    void *block = malloc(100);
    void *alias = test_opaque(block);
    CHECK(realloc(block, 0) == NULL);
    free(alias);
}

static void sized_frees_free(void)
{
    void *block = malloc(1000);
    void *alias = test_opaque(block);
    free_aligned_sized(aligned_alloc(256, 10), 256, 10);
    free_sized(realloc(malloc(4000), 1500), 1500);
    free_sized(malloc(MIB), MIB);
    free_sized(block, 1000);
    CHECK(fputs("so far so good\n", stderr) >= 0);
    free(alias);
}

static void failure_sets_errno(void)
{
    size_t huge = test_opaque_size(SIZE_MAX);
    char *block = test_opaque(strdup("intact"));
    CHECK_FAILS(malloc(huge), ENOMEM);
    CHECK_FAILS(calloc(huge / 2 + 2, 2), ENOMEM);
    CHECK_FAILS(realloc(test_opaque(block), huge), ENOMEM);
    CHECK_FAILS(reallocarray(test_opaque(block), huge / 2 + 2, 2), ENOMEM);
    CHECK_FAILS(valloc(huge), ENOMEM);
    CHECK_FAILS(memalign(huge / 2 + 1, 1), ENOMEM);
    CHECK(strcmp(block, "intact") == 0);
    free(block);
}

static void success_and_free_leave_errno_alone(void)
{
    for (size_t size = 1; size <= 256 * MIB; size *= 4) {
        errno = EDOM;
        free(realloc(calloc(1, size), 2 * size));
        CHECK_EQUAL(errno, EDOM);
    }
}

static void posix_memalign_returns_its_error(void)
{
    const size_t bad_alignments[] = {0, 1, sizeof(void *) / 2, 24, SIZE_MAX};
    void *block = &block;
    errno = EDOM;
    for (size_t i = 0; i < COUNT_OF(bad_alignments); i++)
        CHECK_EQUAL(posix_memalign(&block, bad_alignments[i], 10), EINVAL);
    CHECK_EQUAL(posix_memalign(&block, 64, test_opaque_size(SIZE_MAX)), ENOMEM);
    CHECK(block == &block);
    CHECK_EQUAL(errno, ENOMEM);
    CHECK_EQUAL(posix_memalign(&block, sizeof(void *), 10), 0);
    free(block);
    CHECK_EQUAL(posix_memalign(&block, 64 * KIB, 10), 0);
    check_aligned(block, 64 * KIB);
}

static void aligned_alloc_takes_powers_of_two_only(void)
{
    CHECK_FAILS(aligned_alloc(test_opaque_size(0), 10), EINVAL);
    CHECK_FAILS(aligned_alloc(test_opaque_size(24), 48), EINVAL);
    check_aligned(aligned_alloc(1, 1), 16);
    check_aligned(aligned_alloc(512, 7), 512);
}

static void memalign_rounds_its_alignment_up(void)
{
    check_aligned(memalign(test_opaque_size(0), 10), 16);
    for (int i = 0; i < 10; i++)
        CHECK_EQUAL((uintptr_t)test_opaque(memalign(test_opaque_size(600), 10)) % 1024, 0);
    CHECK_FAILS(memalign(test_opaque_size(SIZE_MAX / 2 + 2), 10), EINVAL);
}

static void valloc_aligns_to_a_page(void)
{
    for (size_t size = 1; size < MIB; size *= 7)
        check_aligned(valloc(size), (size_t)sysconf(_SC_PAGESIZE));
}

#ifdef __GLIBC__
static void pvalloc_gives_whole_pages(void)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    void *block = pvalloc(page + 1);
    CHECK_AT_MOST(2 * page, malloc_usable_size(block));
    check_aligned(block, page);
    CHECK_FAILS(pvalloc(test_opaque_size(SIZE_MAX - 1)), ENOMEM);
}

static size_t bytes_in_use(void)
{
    struct mallinfo2 info = mallinfo2();
    CHECK_EQUAL(info.arena, info.uordblks + info.fordblks);
    return info.uordblks + info.hblkhd;
}

static void mallinfo2_counts_what_is_in_use(void)
{
    for (size_t size = 1000; size < 100 * MIB; size *= 40) {
        size_t before = bytes_in_use();
        void *block = malloc(size);
        CHECK_AT_MOST(before + size, bytes_in_use());
        CHECK_AT_MOST(bytes_in_use(), before + 2 * size);
        free(block);
        CHECK_EQUAL(bytes_in_use(), before);
    }
}

static void mallopt_accepts_glibcs_parameters(void)
{
    CHECK_EQUAL(mallopt(M_ARENA_MAX, 1), 1);
    CHECK_EQUAL(mallopt(M_MMAP_THRESHOLD, 65536), 1);
    CHECK_EQUAL(mallopt(M_TRIM_THRESHOLD, 1 << 20), 1);
    CHECK_EQUAL(mallopt(12345, 1), 1);
}

static void malloc_trim_says_whether_it_released(void)
{
    free(memset(malloc(MIB), 1, MIB));
    CHECK_EQUAL(malloc_trim(0), 1);
    CHECK_EQUAL(malloc_trim(0), 0);
}

static void malloc_stats_prints_a_summary(void)
{
    CHECK(strstr(test_stderr_of(malloc_stats), "live"));
}

/* The stream allocates as it is written to. */
static void malloc_info_writes_xml(void)
{
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    CHECK(malloc_info(1, stream) == EINVAL && errno == EINVAL);
    CHECK_EQUAL(malloc_info(0, stream), 0);
    fclose(stream);
    CHECK(strstr(text, "<malloc version=\"1\">") == text);
    CHECK(strcmp(text + length - strlen("</malloc>\n"), "</malloc>\n") == 0);
}
#endif

int main(void)
{
    RUN(no_bytes_get_a_unique_block);
    RUN(null_is_no_block);
    RUN_ABORTING(realloc_to_no_bytes_frees, "octavo: double-free");
    RUN_ABORTING(sized_frees_free, "so far so good\noctavo: double-free");
    RUN(failure_sets_errno);
    RUN(success_and_free_leave_errno_alone);
    RUN(posix_memalign_returns_its_error);
    RUN(aligned_alloc_takes_powers_of_two_only);
    RUN(memalign_rounds_its_alignment_up);
    RUN(valloc_aligns_to_a_page);
#ifdef __GLIBC__
    RUN(pvalloc_gives_whole_pages);
    RUN(mallinfo2_counts_what_is_in_use);
    RUN(mallopt_accepts_glibcs_parameters);
    RUN(malloc_trim_says_whether_it_released);
    RUN(malloc_stats_prints_a_summary);
    RUN(malloc_info_writes_xml);
#endif
}
