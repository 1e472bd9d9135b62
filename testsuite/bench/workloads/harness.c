/* The main program of every workload: `PROGRAM KERNEL [SETTING=VALUE]...` prints the time that
   one operation took. */
#include "harness.h"

#include <err.h>
#include <math.h>
#include <octavo.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

enum {
    MAX_THREADS = 256
};

struct lane {
    const struct kernel *kernel;
    struct job job;
    pthread_t thread;
    double start, stop;
    size_t done;
};

#define LONGEST_TEXT (64 << 10) /* zeros follow it, which take no memory */

const void *filler;

static _Thread_local struct lane *this_lane;

static double nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

void start_clock(void)
{
    this_lane->start = nanoseconds();
}

static pthread_t start_thread(void *(*work)(void *), void *argument)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, work, argument) != 0)
        errx(EXIT_FAILURE, "cannot start a thread");
    return thread;
}

void run_pair(void *(*work)(void *), void *first, void *second)
{
    pthread_t threads[] = {start_thread(work, first), start_thread(work, second)};
    pthread_join(threads[0], NULL);
    pthread_join(threads[1], NULL);
}

static void *run_lane(void *lane)
{
    this_lane = lane;
    start_clock();
    this_lane->done = this_lane->kernel->run(this_lane->job);
    this_lane->stop = nanoseconds();
    return NULL;
}

#pragma weak oct_get_stats

/* Asking takes locks too: as many the second time as the first. */
static void report_locks(size_t operations)
{
    struct oct_stats first, second;
    oct_get_stats(&first);
    oct_get_stats(&second);
    size_t taken = first.locks_taken - (second.locks_taken - first.locks_taken);
    printf("and %.1f locks per million\n", 1e6 * (double)taken / (double)operations);
}

/* Prints the time from the first start to the last stop, per operation. */
static void run(const struct kernel *kernel, struct job job)
{
    static struct lane lanes[MAX_THREADS];
    size_t count = job.threads == 0 ? 1 : job.threads;
    for (size_t i = 0; i < count; i++) {
        job.random = (i + 1) * UINT64_C(0x9e3779b97f4a7c15);
        lanes[i] = (struct lane){.kernel = kernel, .job = job};
        if (job.threads == 0)
            run_lane(&lanes[i]);
        else
            lanes[i].thread = start_thread(run_lane, &lanes[i]);
    }

    double start = INFINITY;
    double stop = 0;
    size_t done = 0;
    for (size_t i = 0; i < count; i++) {
        if (job.threads != 0)
            pthread_join(lanes[i].thread, NULL);
        start = fmin(start, lanes[i].start);
        stop = fmax(stop, lanes[i].stop);
        done += lanes[i].done;
    }
    printf("%.3f ns per operation\n", (stop - start) / (double)done);
    if (oct_get_stats != NULL)
        report_locks(done);
}

static size_t parse_number(const char *text)
{
    char *unit;
    size_t number = strtoul(text, &unit, 10);
    if (unit != text && strcmp(unit, "") == 0)
        return number;
    if (unit != text && strcmp(unit, "K") == 0)
        return number << 10;
    if (unit != text && strcmp(unit, "M") == 0)
        return number << 20;
    errx(EXIT_FAILURE, "'%s' is not a number, with or without K or M", text);
}

static void apply_setting(struct job *job, const char *setting)
{
    const struct {
        const char *prefix;
        size_t *field;
    } fields[] = {
        {"ops=", &job->ops},   {"live=", &job->live},   {"min=", &job->min},
        {"max=", &job->max},   {"limit=", &job->limit}, {"stride=", &job->stride},
        {"read=", &job->read}, {"zones=", &job->zones}, {"threads=", &job->threads},
    };
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
        size_t length = strlen(fields[i].prefix);
        if (strncmp(setting, fields[i].prefix, length) == 0) {
            *fields[i].field = parse_number(setting + length);
            return;
        }
    }
    errx(EXIT_FAILURE, "unknown setting '%s'", setting);
}

static const uint32_t *spread_sizes(size_t min, size_t max)
{
    static uint32_t sizes[SIZE_CHOICES];
    for (size_t i = 0; i < SIZE_CHOICES; i++) {
        double share = (double)i / (SIZE_CHOICES - 1);
        sizes[i] = (uint32_t)lround((double)min * pow((double)max / (double)min, share));
    }
    return sizes;
}

int main(int argc, char **argv)
{
    const struct kernel *kernel = kernels;
    while (argc > 1 && kernel->name != NULL && strcmp(kernel->name, argv[1]) != 0)
        kernel++;
    if (argc < 2 || kernel->name == NULL)
        errx(EXIT_FAILURE, "expected KERNEL [SETTING=VALUE]...; `bench --list` has examples");

    struct job job = {.ops = 1 << 20, .live = 1, .min = 8, .max = 128, .limit = 4096, .zones = 1};
    for (int i = 2; i < argc; i++)
        apply_setting(&job, argv[i]);
    if (job.ops == 0 || job.live == 0 || job.min == 0 || job.zones == 0)
        errx(EXIT_FAILURE, "ops, live, min and zones must be at least 1");
    if ((job.zones & (job.zones - 1)) != 0)
        errx(EXIT_FAILURE, "zones must be a power of two");
    if (job.max < job.min || job.max > UINT32_MAX)
        errx(EXIT_FAILURE, "max must be at least min, and under 4096M");
    if (job.threads > MAX_THREADS)
        errx(EXIT_FAILURE, "at most %d threads can run", MAX_THREADS);
    job.sizes = spread_sizes(job.min, job.max);

    char *text = mmap(NULL, job.max, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    filler = memset(text, 'x', job.max < LONGEST_TEXT ? job.max : LONGEST_TEXT);

    run(kernel, job);
    fflush(stdout); /* before the probe allocates, for the sake of the idle allocator */
    return EXIT_SUCCESS;
}
