/* The search for leaks: what keeps a block, and what does not. */
#include "test.h"

#include <MacMemory.h>
#include <octavo.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>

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

int main(void)
{
    RUN(only_unreachable_blocks_leak);
    RUN(a_handle_is_kept_by_its_master_pointer_or_its_data);
    RUN(a_vast_sparse_mapping_is_searched);
    RUN(another_threads_registers_are_roots);
    return 0;
}
