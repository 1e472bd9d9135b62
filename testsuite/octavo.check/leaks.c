/* The search for leaks: what keeps a block, and what does not. */
#include "test.h"

#include <MacMemory.h>
#include <octavo.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#define NO_INLINE __attribute__((noinline))

static void *volatile kept[4];
static size_t listed;

static void need_leak_search(void)
{
    if (test_is_under_tsan())
        test_unsupported("the search would read terabytes of ThreadSanitizer's shadow");
    test_need_whole_maps();
}

static void list_leaks(void)
{
    need_leak_search();
    listed = oct_list_leaks();
}

/* Stale copies of a pointer on the stack would hide a leak. */
NO_INLINE static void wipe_the_stack(void)
{
    char junk[16 * KIB];
    memset(test_opaque(junk), 0, sizeof junk);
}

static const char *leaks_after(void (*volatile function)(void))
{
    function();
    wipe_the_stack();
    return test_stderr_of(list_leaks);
}

static void keep_some_and_lose_one(void)
{
    void **mapping = mmap(NULL, KIB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    void **large = oct_calloc(1, MIB);
    mapping[9] = large;
    large[100000] = (char *)oct_malloc(50) + 20;
    kept[0] = oct_malloc(0);
    oct_zone *zone = oct_zone_create(0, 0);
    *(void **)oct_zone_extra(zone, sizeof(void *)) = oct_zone_malloc(zone, 7);
    /* With 32 bits, some stray number would point into a block of megabytes. */
    oct_malloc(sizeof(void *) == 8 ? 3 * MIB : 9000);
}

static void only_unreachable_blocks_leak(void)
{
    CHECK(strstr(leaks_after(keep_some_and_lose_one), sizeof(void *) == 8
                                                          ? "leak: 1 block of 3145728 bytes"
                                                          : "leak: 1 block of 9000 bytes"));
}

/* An emulator passes on its host's page map, so there the mapping is too small to need it. */
static void keep_one_far_into_a_reservation_and_lose_one(void)
{
    size_t size = (sizeof(void *) == 8 && !test_is_emulated() ? 64 * KIB : 40) * MIB;
    void **mapping = mmap(NULL, size, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping == MAP_FAILED)
        test_unsupported("the system refuses a vast reservation");
    mapping[size / 3 / sizeof *mapping] = oct_malloc(60);
    oct_malloc(61);
}

static void a_vast_sparse_mapping_is_searched(void)
{
    CHECK(strstr(leaks_after(keep_one_far_into_a_reservation_and_lose_one),
                 "leak: 1 block of 61 bytes"));
}

static void keep_handles_and_lose_one(void)
{
    Ptr packed = NewPtrClear(20), inner = NewPtr(30);
    memcpy(packed + 2, &inner, sizeof inner);
    kept[0] = packed;
    kept[1] = NewHandle(41);
    kept[2] = *NewHandle(42);
    NewHandle(43);
}

static void a_handle_is_kept_by_its_master_pointer_or_its_data(void)
{
    CHECK(strstr(leaks_after(keep_handles_and_lose_one), "leak: 1 block of 43 bytes"));
}

static void *spin_with_a_block(void *unused)
{
    void *block = oct_malloc(99);
    wipe_the_stack();
    for (kept[3] = &listed; kept[3];)
        block = test_opaque(block);
    oct_free(block);
    return unused;
}

static void another_threads_registers_are_roots(void)
{
    pthread_t thread;
    need_leak_search();
    CHECK_EQUAL(pthread_create(&thread, NULL, spin_with_a_block, NULL), 0);
    while (!kept[3])
        sched_yield();
    list_leaks();
    CHECK_EQUAL(listed, 0);
    kept[3] = NULL;
    pthread_join(thread, NULL);
}

static void need_threads_stacks(void)
{
    need_leak_search();
#ifndef __GLIBC__
    test_unsupported("this libc does not tell where a thread's stack is");
#endif
    if (test_is_emulated())
        test_unsupported("an emulator's threads are not the program's");
}

NO_INLINE static void lose_one_far_down_the_stack(void)
{
    void *volatile deep[4 * KIB];
    deep[0] = oct_malloc(71);
    (void)deep;
}

static int wake[2];

/* `blocks_signals` is NULL or not. */
static void *sleep_with_a_block(void *blocks_signals)
{
    sigset_t all;
    sigfillset(&all);
    if (blocks_signals)
        pthread_sigmask(SIG_BLOCK, &all, NULL);
    void *volatile own = oct_malloc(72);
    lose_one_far_down_the_stack();
    wipe_the_stack();
    kept[3] = &listed;
    CHECK_EQUAL(poll(&(struct pollfd){.fd = wake[0], .events = POLLIN}, 1, 60000), 1);
    oct_free(own);
    return NULL;
}

static void search_beside_a_sleeper(void *blocks_signals)
{
    pthread_t thread;
    need_threads_stacks();
#if !defined __x86_64__ && !defined __aarch64__
    if (!blocks_signals)
        test_unsupported("a paused thread's call is not made again on this processor");
#endif
    CHECK(pipe(wake) == 0);
    CHECK_EQUAL(pthread_create(&thread, NULL, sleep_with_a_block, blocks_signals), 0);
    while (!kept[3])
        sched_yield();
    usleep(100000);
    CHECK(strstr(test_stderr_of(list_leaks), "leak: 1 block of 71 bytes"));
    CHECK_EQUAL(write(wake[1], "", 1), 1);
    pthread_join(thread, NULL);
}

static void a_sleeper_sleeps_on_and_its_dead_stack_is_no_root(void)
{
    search_beside_a_sleeper(NULL);
}

static void nor_is_that_of_a_thread_that_blocks_signals(void)
{
    search_beside_a_sleeper(&listed);
}

static void nothing_is_faulted_in(void)
{
    need_threads_stacks();
    kept[0] = mmap(NULL, 200 * MIB, PROT_READ | PROT_WRITE,
                   MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    kept[1] = oct_malloc(200 * MIB);
    CHECK(kept[0] != MAP_FAILED);
    struct rusage before, after;
    getrusage(RUSAGE_SELF, &before);
    list_leaks();
    getrusage(RUSAGE_SELF, &after);
    CHECK_AT_MOST(after.ru_minflt - before.ru_minflt, 1000);
}

static void list_leaks_with_no_descriptors(void)
{
    struct rlimit limit;
    CHECK(getrlimit(RLIMIT_NOFILE, &limit) == 0);
    CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, limit.rlim_max}) == 0);
    list_leaks();
    CHECK(setrlimit(RLIMIT_NOFILE, &limit) == 0);
}

static void a_search_that_cannot_run_is_an_error(void)
{
    CHECK(strstr(test_stderr_of(list_leaks_with_no_descriptors), "could not run"));
    CHECK_EQUAL(listed, SIZE_MAX);
}

int main(void)
{
    RUN(only_unreachable_blocks_leak);
    RUN(a_handle_is_kept_by_its_master_pointer_or_its_data);
    RUN(a_vast_sparse_mapping_is_searched);
    RUN(another_threads_registers_are_roots);
    RUN(a_sleeper_sleeps_on_and_its_dead_stack_is_no_root);
    RUN(nor_is_that_of_a_thread_that_blocks_signals);
    RUN(nothing_is_faulted_in);
    RUN(a_search_that_cannot_run_is_an_error);
    return 0;
}
