/* Reserving and committing, threads that end, guard pages, and a long of 32 bits. */
#include "test.h"

#include <MacMemory.h>
#include <octavo.h>

#include <stdlib.h>
#include <string.h>
#include <windows.h>

static size_t committed_bytes(void)
{
    MEMORY_BASIC_INFORMATION region;
    size_t bytes = 0;
    for (char *next = NULL; VirtualQuery(next, &region, sizeof region); next += region.RegionSize)
        if (region.Type == MEM_PRIVATE && region.State == MEM_COMMIT)
            bytes += region.RegionSize;
    return bytes;
}

static size_t committed_since(size_t before)
{
    size_t now = committed_bytes();
    return now > before ? now - before : 0;
}

static void needs_fast_library(void)
{
    if (test_is_checking())
        test_unsupported("checking has a footprint of its own");
}

static void a_mac_heap_of_1G_commits_what_is_used(void)
{
    size_t before = committed_bytes();
    needs_fast_library();
    CHECK_EQUAL(oct_set_option("mac_heap", "1G"), 0);
    CHECK(NewPtrClear(100) && NewHandleClear(100));
    CHECK_AT_MOST(1000 * MIB, FreeMem());
    CHECK_AT_MOST(committed_since(before), 4 * MIB);

    for (int i = 0; i < 500; i++) {
        memset(*NewHandle(64 * KIB), 1, 64 * KIB);
        memset(NewPtr(64 * KIB), 1, 64 * KIB);
    }
    CHECK_AT_MOST(62 * MIB, committed_since(before));
    CHECK_AT_MOST(committed_since(before), 80 * MIB);
}

/* The kernel does not fault a page in as it would for the program. */
static void a_new_block_can_be_given_to_the_kernel(void)
{
    wchar_t path[MAX_PATH];
    GetModuleFileNameW(NULL, path, MAX_PATH);
    HANDLE file = CreateFileW(path, GENERIC_READ, FILE_SHARE_READ, NULL, OPEN_EXISTING, 0, NULL);
    for (size_t size = 100; size < 20 * MIB; size *= 3) {
        char *blocks[] = {oct_malloc(size), oct_calloc(1, size), NewPtr((Size)size),
                          *NewHandle((Size)size)};
        for (size_t i = 0; i < COUNT_OF(blocks); i++) {
            DWORD count;
            CHECK(test_is_readable(blocks[i]) && test_is_readable(blocks[i] + size / 2));
            CHECK(ReadFile(file, blocks[i] + size - 2, 2, &count, &(OVERLAPPED){0}) && count == 2);
        }
    }
}

static void check_giving_back(void *(*make)(size_t), void (*drop)(void *), size_t size)
{
    size_t count = 200 * MIB / size, before = committed_bytes();
    void **blocks = malloc(count * sizeof *blocks);
    for (size_t i = 0; i < count; i++)
        blocks[i] = memset(make(size), 1, size);
    CHECK_AT_MOST(190 * MIB, committed_since(before));
    for (size_t i = 0; i < count; i++)
        drop(blocks[i]);
    free(blocks);
    CHECK_AT_MOST(committed_since(before), 56 * MIB);
    oct_malloc_trim(0);
    CHECK_AT_MOST(committed_since(before), 8 * MIB);
}

static void freed_memory_is_decommitted(void)
{
    needs_fast_library();
    for (size_t size = 256; size <= 16 * MIB; size *= 16)
        check_giving_back(oct_malloc, oct_free, size);
}

static void *make_pointer(size_t size)
{
    return NewPtr((Size)size);
}

static void drop_pointer(void *pointer)
{
    DisposePtr(pointer);
}

static void the_mac_heap_is_decommitted_too(void)
{
    needs_fast_library();
    check_giving_back(make_pointer, drop_pointer, 100 * KIB);
}

static DWORD WINAPI fill_a_cache(void *unused)
{
    void *blocks[400];
    for (size_t size = 1024; size <= 8192; size *= 2) {
        for (size_t i = 0; i < COUNT_OF(blocks); i++)
            blocks[i] = oct_malloc(size);
        for (size_t i = 0; i < COUNT_OF(blocks); i++)
            oct_free(blocks[i]);
    }
    return unused != NULL;
}

/* A trim cannot empty the cache of another thread that is alive. These are Windows' own threads. */
static void a_thread_that_ends_releases_its_cache(void)
{
    struct oct_stats stats;
    needs_fast_library();
    for (int i = 0; i < 20; i++) {
        HANDLE thread = CreateThread(NULL, 0, fill_a_cache, NULL, 0, NULL);
        CHECK(WaitForSingleObject(thread, INFINITE) == WAIT_OBJECT_0 && CloseHandle(thread));
        oct_malloc_trim(0);
        oct_get_stats(&stats);
        CHECK_AT_MOST(stats.resident_bytes, 64 * KIB);
    }
}

static volatile char *guarded_block(void)
{
    if (!test_is_checking())
        test_unsupported("only the checking library has guard pages");
    CHECK_EQUAL(oct_set_option("guard", "page"), 0);
    return test_opaque(oct_malloc(64));
}

static void a_read_past_the_end_hits_a_guard_page(void)
{
    volatile char *block = guarded_block();
    CHECK(!test_is_readable((const char *)block + 64));
    (void)block[64];
}

static void a_read_of_a_freed_block_hits_a_guard_page(void)
{
    volatile char *block = guarded_block();
    oct_free((void *)block);
    (void)block[0];
}

static void sizes_have_32_bits(void)
{
    CHECK(sizeof(Size) == 4 && sizeof(SInt32) == 4 && sizeof(OSType) == 4);
    CHECK(!NewPtr(-1) && !NewHandle(maxSize) && MemError() == memFullErr);

    /* Each call stores no more than its long. */
    long stored[] = {0, -1, 0, -1, 0, -1};
    PurgeSpace(&stored[0], &stored[2]);
    CHECK(MaxMem(&stored[4]) > 0 && stored[0] > 0 && stored[2] > 0 && stored[4] >= 0);
    CHECK(stored[1] == -1 && stored[3] == -1 && stored[5] == -1);
}

static void figures_stop_at_maxSize_in_a_larger_heap(void)
{
    if (sizeof(void *) == 4)
        test_unsupported("no heap is so large");
    CHECK(oct_set_option("mac_heap", "6G") == 0 && oct_set_option("mac_low", "0") == 0);
    CHECK(FreeMem() == maxSize && MaxBlock() == maxSize);
    Handle handle = NewHandle(100);
    CHECK(GetHandleSize(handle) == 100 && RecoverHandle(*handle) == handle);
}

static void a_handle_survives_a_refCon(void)
{
    for (int i = 0; i < 1000; i++) {
        long handle = (long)(intptr_t)NewHandle(1000 + i), pointer = (long)(intptr_t)NewPtr(i);
        CHECK_EQUAL(GetHandleSize((Handle)(intptr_t)handle), 1000 + i);
        CHECK_EQUAL(GetPtrSize((Ptr)(intptr_t)pointer), i);
    }
}

int main(void)
{
    RUN(a_mac_heap_of_1G_commits_what_is_used);
    RUN(a_new_block_can_be_given_to_the_kernel);
    RUN(freed_memory_is_decommitted);
    RUN(the_mac_heap_is_decommitted_too);
    RUN(a_thread_that_ends_releases_its_cache);
    RUN_ABORTING(a_read_past_the_end_hits_a_guard_page, "octavo: overrun");
    RUN_ABORTING(a_read_of_a_freed_block_hits_a_guard_page, "octavo: use-after-free");
    RUN(sizes_have_32_bits);
    RUN(figures_stop_at_maxSize_in_a_larger_heap);
    RUN(a_handle_survives_a_refCon);
    return 0;
}
