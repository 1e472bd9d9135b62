/* A program may lock, protect or advise the pages of its blocks. The os layer's calls then fail or
 * act otherwise, as madvise(2) and mremap(2) say. */
#include "test.h"

#include <octavo.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define SIZE (4 * MIB)

static char *soiled_block(void)
{
    char *block = oct_valloc(SIZE);

    CHECK(block);
    return memset(block, 'x', SIZE);
}

static void lock_a_page(const char *page)
{
    if (mlock(page, oct_page_size()) != 0)
        test_unsupported("memory may not be locked");
}

/* MADV_DONTNEED stops at the locked page, with EINVAL. */
static void calloc_clears_memory_that_cannot_be_purged(void)
{
    for (int trim = 0; trim < 2; trim++) {
        char *block = soiled_block();

        madvise(block, SIZE, MADV_DONTNEED);
        memset(block + MIB, 'x', 512 * KIB);
        lock_a_page(block + MIB);
        oct_free(block);
        if (trim)
            oct_malloc_trim(0);
        for (int i = 0; i < 2; i++)
            CHECK(test_is_zero(oct_calloc(1, SIZE), SIZE));
        CHECK_EQUAL(oct_check_heap(), 0);
    }
}

static void check_growth(char *block)
{
    for (size_t size = 4 * SIZE; size <= 16 * SIZE; size *= 4) {
        CHECK(oct_malloc(size / 4));
        CHECK(block = oct_realloc(block, size));
        CHECK(block[0] == 'x' && memcmp(block, block + 1, SIZE - 1) == 0);
        block[size - 1] = 'y';
    }
    oct_free(block);
    CHECK_EQUAL(oct_check_heap(), 0);
}

/* mremap fails with EFAULT. */
static void a_block_of_several_mappings_grows(void)
{
    char *block = soiled_block();

    CHECK_EQUAL(madvise(block + MIB, MIB, MADV_DONTDUMP), 0);
    check_growth(block);
}

/* mremap fails with EAGAIN past RLIMIT_MEMLOCK. */
static void a_locked_block_grows(void)
{
    char *block = soiled_block();

    if (mlock(block, SIZE) != 0)
        test_unsupported("memory may not be locked");
    check_growth(block);
}

/* Such pages may keep their contents or lose them at any moment. */
static void calloc_clears_lazily_freed_pages(void)
{
    char *block = soiled_block();

    madvise(block, SIZE, MADV_FREE);
    oct_free(block);
    CHECK(test_is_zero(oct_calloc(1, SIZE), SIZE));
}

static void a_childs_purge_spares_its_parent(void)
{
    char *block = soiled_block();
    pid_t child = fork();
    int status = -1;

    if (child == 0) {
        oct_free(block);
        oct_malloc_trim(0);
        _exit(!test_is_zero(oct_calloc(1, SIZE), SIZE));
    }
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    check_growth(block);
}

static void an_error_is_reported_with_no_descriptor_left(void)
{
    char *block = oct_malloc(100);

    CHECK_EQUAL(oct_set_option("log", "/dev/null"), 0);
    CHECK_EQUAL(setrlimit(RLIMIT_NOFILE, &(struct rlimit){3, 3}), 0);
    oct_free(block + 16);
}

int main(void)
{
    RUN(calloc_clears_memory_that_cannot_be_purged);
    RUN(a_block_of_several_mappings_grows);
    RUN(a_locked_block_grows);
    RUN(calloc_clears_lazily_freed_pages);
    RUN(a_childs_purge_spares_its_parent);
    RUN_ABORTING(an_error_is_reported_with_no_descriptor_left, "octavo: invalid-free");
}
