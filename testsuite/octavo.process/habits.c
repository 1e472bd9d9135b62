/* What glibc does without promising it, and programs rely on. */
#include "test.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static void calloc_zeroes_all_that_is_usable(void)
{
    for (size_t i = 0; i < test_scaled(3000); i++) {
        size_t size = test_random_size(i % 20 ? 70000 : 3 * MIB);
        char *old = malloc(size + size / 3 * (i % 2));

        free(memset(old, 0x55, malloc_usable_size(old)));

        char *block = calloc(1, size);
        CHECK(test_is_zero(block, malloc_usable_size(block)));
        free(memset(block, 0x55, malloc_usable_size(block)));
    }
}

static void posix_memalign_sets_errno(void)
{
    void *block;

    errno = 0;
    CHECK_EQUAL(posix_memalign(&block, 128, test_opaque_size(SIZE_MAX / 2)), ENOMEM);
    CHECK_EQUAL(errno, ENOMEM);
}

static long faults_of_a_round(void)
{
    static void *blocks[1000];
    struct rusage before, after;

    getrusage(RUSAGE_SELF, &before);
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        blocks[i] = memset(malloc(i % 100 ? 100 : 100 * KIB), 1, 100);
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        free(blocks[i]);
    getrusage(RUSAGE_SELF, &after);
    return after.ru_minflt - before.ru_minflt;
}

/* After a trim, each round would fault its pages in again. */
static void a_hopeless_request_empties_no_cache(void)
{
    void *block = malloc(100 * KIB);
    long faults = 0;

    if (test_is_emulated())
        test_unsupported("the faults are not the program's alone");
    CHECK_EQUAL(setrlimit(RLIMIT_AS, &(struct rlimit){GIB, GIB}), 0);
    for (int round = 0; round < 200; round++)
        faults_of_a_round();
    for (size_t size = GIB + GIB / 2; size > GIB; size *= 2) {
        CHECK(!malloc(size) && !calloc(1, size) && !realloc(test_opaque(block), size) &&
              errno == ENOMEM);
        faults += faults_of_a_round();
    }
    CHECK_AT_MOST(faults, 20);
}

int main(void)
{
    RUN(calloc_zeroes_all_that_is_usable);
    RUN(posix_memalign_sets_errno);
    RUN(a_hopeless_request_empties_no_cache);
}
