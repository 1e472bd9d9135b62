/* Times the Mac's calls and zones beside the host's malloc, in one process and on any system. The
   contenders take turns, and each one's median is printed. Run it as `make bench-host`. */
#include "mac-calls.h"

#include <octavo.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>

/* The patterns' own tables come from none of the contenders. */
#define BENCH_HEAP_H
static void *heap_calloc(size_t count, size_t size);
#include "patterns.h"

enum {
    ROUNDS = 5
};

static _Alignas(16) char tables[2 << 20];
static size_t tables_used;
static double start;
static oct_zone *zone;

static void *heap_calloc(size_t count, size_t size)
{
    char *table = tables + tables_used;
    tables_used += count * size;
    if (tables_used > sizeof tables)
        abort();
    return memset(table, 0, count * size);
}

/* MinGW has clock_gettime only in its threads' library, and Emscripten's gettimeofday is coarse. */
static double nanoseconds(void)
{
#ifdef _WIN32
    struct timeval now;
    gettimeofday(&now, NULL);
    return (double)now.tv_sec * 1e9 + (double)now.tv_usec * 1e3;
#else
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
#endif
}

void start_clock(void)
{
    start = nanoseconds();
}

/* ---- The contenders ---- */

static void *extend_host(void *block, size_t size, size_t step)
{
    return realloc(block, size + step);
}

static void *extend_octavo(void *block, size_t size, size_t step)
{
    return oct_realloc(block, size + step);
}

static void *make_in_zone(size_t size)
{
    return oct_zone_malloc(zone, size);
}

static void drop_in_zone(void *block)
{
    oct_zone_free(zone, block);
}

static void *extend_in_zone(void *block, size_t size, size_t step)
{
    return oct_zone_realloc(zone, block, size + step);
}

static void *extend_handle(void *handle, size_t size, size_t step)
{
    SetHandleSize(handle, (Size)(size + step));
    return MemError() == noErr ? handle : NULL;
}

static void *dereference(void *handle)
{
    return *(Handle)handle;
}

enum pattern {
    CHURN,
    BATCH,
    GROW
};

/* Returns the nanoseconds for an operation, or 0 if the contender cannot do that. */
PATTERN double time_pattern(enum pattern pattern, struct job job, struct calls calls)
{
    if (pattern == GROW && !calls.extend)
        return 0;
    tables_used = 0;
    void **blocks = pattern == CHURN ? make_blocks(&job, calls) : NULL;
    start_clock();
    size_t done = pattern == CHURN   ? replace_blocks(&job, calls, blocks)
                  : pattern == BATCH ? batch(job, calls, SAME_ORDER)
                                     : grow(job, calls);
    double each = (nanoseconds() - start) / (double)done;
    for (size_t i = 0; blocks && i < job.live; i++)
        calls.drop(blocks[i]);
    return each;
}

#define CONTENDER(name, ...)                                                                       \
    static double name(enum pattern pattern, struct job job)                                       \
    {                                                                                              \
        return time_pattern(pattern, job, (struct calls){__VA_ARGS__});                            \
    }

CONTENDER(time_host, malloc, free, extend_host, NULL)
CONTENDER(time_octavo, oct_malloc, oct_free, extend_octavo, NULL)
CONTENDER(time_zone, make_in_zone, drop_in_zone, extend_in_zone, NULL)
CONTENDER(time_pointers, make_pointer, drop_pointer, NULL, NULL)
CONTENDER(time_handles, make_handle, drop_handle, extend_handle, dereference)

static const struct {
    const char *name;
    double (*time)(enum pattern pattern, struct job job);
} contenders[] = {{"malloc", time_host},
                  {"oct_malloc", time_octavo},
                  {"zone", time_zone},
                  {"NewPtr", time_pointers},
                  {"NewHandle", time_handles}};

#define CONTENDERS (sizeof contenders / sizeof *contenders)

/* ---- The table ---- */

static const struct row {
    const char *name;
    enum pattern pattern;
    struct job job;
} rows[] = {
    {"churn 8-128, 1K live", CHURN, {.ops = 1000000, .live = 1000, .min = 8, .max = 128}},
    {"churn 16-4K, 1K live", CHURN, {.ops = 500000, .live = 1000, .min = 16, .max = 4096}},
    {"churn 16-1K, 100K live", CHURN, {.ops = 300000, .live = 100000, .min = 16, .max = 1024}},
    {"churn 4K-256K, 200 live", CHURN, {.ops = 30000, .live = 200, .min = 4096, .max = 262144}},
    {"churn 20K-2M, 60 live", CHURN, {.ops = 10000, .live = 60, .min = 20480, .max = 2097152}},
    {"batch 16-256, 1K", BATCH, {.ops = 1000000, .live = 1000, .min = 16, .max = 256}},
    {"batch 16-256, 100K", BATCH, {.ops = 500000, .live = 100000, .min = 16, .max = 256}},
    {"grow 16 to 64K", GROW, {.ops = 500000, .live = 16, .min = 16, .max = 256, .limit = 65536}},
};

static int compare(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

static void run_row(const struct row *row)
{
    static uint32_t sizes[SIZE_CHOICES];
    double times[CONTENDERS][ROUNDS];
    struct job job = row->job;
    for (size_t i = 0; i < SIZE_CHOICES; i++)
        sizes[i] = (uint32_t)((double)job.min *
                              pow((double)job.max / (double)job.min, (double)i / SIZE_CHOICES));
    job.sizes = sizes;

    for (size_t round = 0; round < ROUNDS; round++) {
        job.random = round;
        for (size_t i = 0; i < CONTENDERS; i++)
            times[i][round] = contenders[i].time(row->pattern, job);
    }

    printf("%-24s", row->name);
    for (size_t i = 0; i < CONTENDERS; i++) {
        qsort(times[i], ROUNDS, sizeof(double), compare);
        double median = times[i][ROUNDS / 2];
        if (median == 0)
            printf("%15s", "-");
        else
            printf("%8.1f %5.2fx", median, times[0][ROUNDS / 2] / median);
    }
    putchar('\n');
    fflush(stdout);
}

int main(void)
{
    struct oct_block block;
    void *sample = calloc(1, 1);
    printf(
        "Nanoseconds for each operation, and the speed as a multiple of malloc's, which is %s.\n",
        oct_block_at(sample, &block) ? "Octavo's own" : "the host's");
    free(sample);

    zone = oct_zone_create(0, 0);
    printf("%-24s", "");
    for (size_t i = 0; i < CONTENDERS; i++)
        printf("%15s", contenders[i].name);
    putchar('\n');
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
        run_row(&rows[i]);
    return EXIT_SUCCESS;
}
