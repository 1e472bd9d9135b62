/* Programs that lock pages, or all their memory. */
#include "test.h"

#include <errno.h>
#include <octavo.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#define NOBODY 65534

static void *blocks[100000];

static size_t start_measuring(void)
{
    if (test_is_checking())
        test_unsupported("checking has a footprint of its own");
    return test_resident_bytes();
}

static void a_locked_page_keeps_only_itself(void)
{
    size_t before = start_measuring();

    for (size_t i = 0; i < 300; i++) {
        CHECK(blocks[i] = malloc(MIB));
        if (mlock(memset(blocks[i], 1, MIB), i % 10 ? 0 : 32) != 0)
            test_unsupported("memory may not be locked");
    }
    for (size_t i = 0; i < 300; i++)
        free(blocks[i]);
    CHECK_AT_MOST(test_resident_bytes(), before + 48 * MIB);
    oct_malloc_trim(0);
    CHECK_AT_MOST(test_resident_bytes(), before + 2 * MIB);
}

static size_t lock_all(void)
{
    struct rlimit limit = {GIB, GIB};

    start_measuring();
    if (geteuid() != 0 && setrlimit(RLIMIT_MEMLOCK, &limit) != 0)
        test_unsupported("not enough memory may be locked");
    if (mlockall(MCL_CURRENT | MCL_FUTURE) != 0)
        test_unsupported("memory may not be locked");
    return test_resident_bytes();
}

static void check_held(size_t before, size_t live)
{
    CHECK_AT_MOST(test_resident_bytes(), before + live + live / 4 + 4 * MIB);
}

static void ever_larger_buffers_leave_nothing_behind(void)
{
    size_t before = lock_all();

    for (size_t size = 10 * MIB; size <= 100 * MIB; size += 10 * MIB) {
        void *buffer = malloc(size);

        CHECK(buffer && malloc(20000));
        check_held(before, size);
        free(buffer);
        check_held(before, 0);
    }
}

static void a_growing_buffer_has_little_spare_room(void)
{
    size_t before = lock_all();
    void *buffer = NULL;

    for (size_t size = 100 * KIB; size < 100 * MIB; size += size / 3) {
        CHECK((buffer = realloc(buffer, size)) && malloc(100 * KIB));
        check_held(before, size + 3 * MIB);
    }
}

static void a_heap_of_many_sizes_follows_what_is_live(void)
{
    size_t before = lock_all(), live = 0;

    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        CHECK(blocks[i] = malloc(test_random_size(i % 100 ? 2000 : 500 * KIB)));
        live += oct_malloc_usable_size(blocks[i]);
        if (i % 1000 == 0)
            check_held(before, live);
    }
    test_shuffle(blocks, COUNT_OF(blocks));
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        free(blocks[i]);
    check_held(before, 0);
}

static void the_usual_limit_is_enough_even_after_a_peak(void)
{
    const struct rlimit usual = {8 * MIB, 8 * MIB};

    start_measuring();
    for (size_t i = 0; i < 20000; i++)
        CHECK(blocks[i] = calloc(1, 1000));
    for (size_t i = 100; i < 20000; i++)
        free(blocks[i]);
    if (setrlimit(RLIMIT_MEMLOCK, &usual) != 0 || (geteuid() == 0 && setuid(NOBODY) != 0))
        test_unsupported("the limit cannot be set");
    CHECK_EQUAL(mlockall(MCL_CURRENT | MCL_FUTURE), 0);
    for (size_t i = 0; i < 1000; i++)
        CHECK(malloc(1000));
    CHECK(!malloc(8 * MIB) && errno == ENOMEM);
    CHECK(mlockall(0) == -1 && errno == EINVAL);
    CHECK(munlockall() == 0 && malloc(8 * MIB));
}

static long faults(void)
{
    struct rusage usage;

    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_minflt;
}

static void reused_memory_takes_no_faults(void)
{
    lock_all();
    for (size_t size = 16 * KIB; size < MIB; size *= 5) {
        for (size_t i = 0; i < 200; i++)
            CHECK(blocks[i] = malloc(size));
        for (size_t i = 1; i < 200; i += 2)
            free(blocks[i]);
        oct_malloc_trim(0);
        for (size_t i = 1; i < 200; i += 2)
            CHECK(blocks[i] = calloc(1, size));

        long before = faults();
        for (size_t i = 1; i < 200; i += 2)
            memset(blocks[i], 1, size);
        CHECK_EQUAL(faults(), before);
    }
}

static void new_memory_stays_absent_if_only_the_old_is_locked(void)
{
    size_t before = lock_all();

    CHECK(munlockall() == 0 && mlockall(MCL_CURRENT) == 0 && malloc(200 * MIB));
    check_held(before, 0);
}

int main(void)
{
    RUN(a_locked_page_keeps_only_itself);
    RUN(ever_larger_buffers_leave_nothing_behind);
    RUN(a_growing_buffer_has_little_spare_room);
    RUN(a_heap_of_many_sizes_follows_what_is_live);
    RUN(reused_memory_takes_no_faults);
    RUN(new_memory_stays_absent_if_only_the_old_is_locked);
    RUN(the_usual_limit_is_enough_even_after_a_peak);
}
