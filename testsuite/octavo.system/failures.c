/* The kernel refuses each request in turn, from a process's very first. Callers are told, live data
 * stays whole, and all works again afterwards. */
#include "mock.h"

#include <MacMemory.h>
#include <errno.h>
#include <octavo.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define STAMP_BYTES 64

/* How a child that had requests refused exits, unless a check fails. */
enum outcome {
    UNNOTICED = 0,
    NOTICED = 2,
    NOTHING_REFUSED = 3
};

static char *kept[200];
static size_t kept_count, failures;

/* Whether a call gave something. If not, the kernel must be the cause, and errno say so. */
static bool got(const void *result)
{
    CHECK(result || (errno == ENOMEM && mock.refusals > 0));
    errno = 0;
    failures += !result;
    return result != NULL;
}

static void keep(void *block)
{
    if (!got(block))
        return;
    test_fill(block, STAMP_BYTES, kept_count);
    kept[kept_count++] = block;
}

static void check_kept(void)
{
    for (size_t i = 0; i < kept_count; i++)
        CHECK(test_is_filled(kept[i], STAMP_BYTES, i));
}

static void free_kept(void)
{
    check_kept();
    while (kept_count > 0)
        oct_free(kept[--kept_count]);
}

static void grow_last(size_t size)
{
    void *grown = kept_count > 0 ? oct_realloc(kept[kept_count - 1], size) : NULL;

    if (kept_count > 0 && got(grown))
        kept[kept_count - 1] = grown;
}

static int count_block(const struct oct_block *block, void *count)
{
    *(size_t *)count += block->size > 0;
    return 0;
}

static void use_plain_blocks(void)
{
    size_t walked = 0;

    for (size_t size = STAMP_BYTES; size <= 4 * MIB; size *= 4)
        keep(oct_malloc(size));
    grow_last(9 * MIB);
    keep(oct_aligned_alloc(4 * MIB, 100 * KIB));
    keep(oct_malloc(3 * MIB));
    grow_last(40 * MIB);
    CHECK(oct_walk(count_block, &walked) < 0 ? mock.refusals > 0 : walked >= kept_count);

    char *soiled = oct_malloc(MIB);
    if (got(soiled))
        oct_free(memset(soiled, 1, 300 * KIB));
    for (int pass = 0; pass < 2; pass++) {
        char *zeros = oct_calloc(1, MIB);

        if (got(zeros)) {
            CHECK(test_is_zero(zeros, MIB));
            oct_free(memset(zeros, 1, 300 * KIB));
        }
        oct_malloc_trim(0);
    }
    free_kept();
    oct_malloc_trim(0);
}

static void use_zones(void)
{
    const struct oct_zone_config kinds[] = {{.start_size = 2 * MIB},
                                            {.flags = OCT_ZONE_NO_FREE},
                                            {.flags = OCT_ZONE_EXACT, .extra = 100},
                                            {.parent = oct_default_zone()},
                                            {.capacity = 20 * MIB}};

    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++) {
        oct_zone *zone = oct_zone_create_with(&kinds[kind]);
        void *group[10];

        if (!got(zone))
            continue;
        for (size_t size = STAMP_BYTES; size <= MIB; size *= 4) {
            keep(oct_zone_malloc(zone, size));
            keep(oct_zone_malloc_near(zone, NULL, size));
        }
        grow_last(3 * MIB);
        for (size_t size = STAMP_BYTES; size <= KIB; size += 16) {
            keep(oct_zone_malloc(zone, size));

            void *brief = oct_zone_malloc(zone, size);
            if (got(brief))
                oct_free(brief);
        }
        if (got(oct_zone_malloc_group(zone, COUNT_OF(group), NULL, 200 * KIB, group)))
            keep(group[9]);
        check_kept();
        CHECK_EQUAL(oct_zone_check(zone), 0);
        kept_count = 0;
        oct_zone_destroy(zone);
        oct_malloc_trim(0);
    }
}

static bool mac_succeeded(void)
{
    CHECK(MemError() == noErr || (MemError() == memFullErr && mock.refusals > 0));
    failures += MemError() != noErr;
    return MemError() == noErr;
}

static void use_handles(void)
{
    Handle handles[8];

    for (size_t i = 0; i < COUNT_OF(handles); i++) {
        Size size = (Size)((size_t)STAMP_BYTES << 2 * i);
        Ptr pointer = i % 2 ? NewPtr(size) : NewPtrSys(STAMP_BYTES);

        CHECK_EQUAL(pointer != NULL, mac_succeeded());
        handles[i] = NewHandle(size);
        CHECK_EQUAL(handles[i] != NULL, mac_succeeded());
        if (!handles[i])
            continue;
        test_fill(*handles[i], STAMP_BYTES, i);
        SetHandleSize(handles[i], 3 * size);

        Size expected = mac_succeeded() ? 3 * size : size;
        CHECK_EQUAL(GetHandleSize(handles[i]), expected);
    }
    CompactMem(maxSize);
    for (size_t i = 0; i < COUNT_OF(handles); i++) {
        if (handles[i]) {
            CHECK(test_is_filled(*handles[i], STAMP_BYTES, i));
            DisposeHandle(handles[i]);
        }
    }
    oct_malloc_trim(0);
}

static void *allocate_in_thread(void *unused)
{
    for (size_t i = 0; i < 40; i++)
        keep(oct_malloc((size_t)STAMP_BYTES << i % 14));
    return unused;
}

/* pthread_create allocates too. */
static void use_threads(void)
{
    pthread_t thread;

    allocate_in_thread(NULL);
    if (pthread_create(&thread, NULL, allocate_in_thread, NULL) == 0)
        CHECK_EQUAL(pthread_join(thread, NULL), 0);
    else
        failures++;
    free_kept();
}

static void survive(void (*work)(void), struct mock rules)
{
    mock = rules;
    work();
    CHECK_EQUAL(oct_check_heap(), 0);

    size_t refusals = mock.refusals, failed = failures;
    mock = (struct mock){.missing_call = -1};
    work();
    CHECK_EQUAL(oct_check_heap(), 0);
    CHECK_EQUAL(failures, failed);
    _exit(refusals == 0 ? NOTHING_REFUSED : failed > 0 ? NOTICED : UNNOTICED);
}

static int outcome_of(void (*work)(void), struct mock rules)
{
    pid_t child = fork();
    int status = -1;

    if (child == 0)
        survive(work, rules);
    CHECK(waitpid(child, &status, 0) == child);
    if (!WIFEXITED(status) || WEXITSTATUS(status) == EXIT_FAILURE) {
        fprintf(stderr, "with requests %zu to %zu refused\n", rules.first_refused,
                rules.last_refused);
        CHECK_EQUAL(status, 0);
    }
    return WEXITSTATUS(status);
}

static void sweep(void (*work)(void))
{
    size_t noticed = 0, step = test_is_emulated() || test_is_under_tsan() ? 7 : 1;

    mock_start();
    for (size_t number = 1;; number += step) {
        struct mock rules = {.missing_call = -1, .first_refused = number, .last_refused = number};

        if (outcome_of(work, rules) == NOTHING_REFUSED)
            break;
        rules.last_refused = SIZE_MAX;
        noticed += outcome_of(work, rules) == NOTICED;
    }
    CHECK(noticed > 0);
}

static void each_request_fails_under_plain_blocks(void)
{
    sweep(use_plain_blocks);
}

static void each_request_fails_under_zones(void)
{
    sweep(use_zones);
}

static void each_request_fails_under_handles(void)
{
    sweep(use_handles);
}

static void each_request_fails_under_threads(void)
{
    sweep(use_threads);
}

/* As in a sandbox that filters system calls. */
static void only_mmap_is_indispensable(void)
{
    const long calls[] = {SYS_munmap, SYS_mremap, SYS_madvise, SYS_mprotect};

    mock_start();
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        CHECK(outcome_of(use_plain_blocks, (struct mock){.missing_call = calls[i]}) != NOTICED);
}

static void the_heap_grows_where_only_small_mappings_fit(void)
{
    mock_start();
    mock.largest_mapping = 8 * MIB;
    for (int i = 0; i < 1000; i++)
        CHECK(oct_malloc(100 * KIB));
    CHECK(mock.refusals > 0);
}

int main(void)
{
    RUN(each_request_fails_under_plain_blocks);
    RUN(each_request_fails_under_zones);
    RUN(each_request_fails_under_handles);
    RUN(each_request_fails_under_threads);
    RUN(only_mmap_is_indispensable);
    RUN(the_heap_grows_where_only_small_mappings_fit);
}
