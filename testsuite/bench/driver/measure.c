/* Fills one row of a table. The contenders take turns, so that a slow spell of the machine falls
   on all alike, and each keeps the median of its repeats. */
#include "bench.h"

#include <err.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

struct samples {
    double times[MAX_REPEATS];
    double memories[MAX_REPEATS];
    double locks[MAX_REPEATS];
    bool failed;
};

static int compare(const void *left, const void *right)
{
    double difference = *(const double *)left - *(const double *)right;
    return (difference > 0) - (difference < 0);
}

/* Leaves the values sorted. */
static double median(double *values, unsigned count)
{
    qsort(values, count, sizeof *values, compare);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

static struct result summarize(struct samples *samples, unsigned repeats)
{
    double time = median(samples->times, repeats);
    double range = samples->times[repeats - 1 - repeats / 4] - samples->times[repeats / 4];
    return (struct result){time, median(samples->memories, repeats), range / time,
                           median(samples->locks, repeats)};
}

/* A virtual machine may hand its idle memory back to the host, and the first process to touch it
   then runs several times slower. So touch and release what the next run is likely to need. */
static void warm_memory(double peak)
{
    enum {
        PAGE = 4096,
        NEGLIGIBLE = 8 << 20
    };
    if (peak < NEGLIGIBLE)
        return;
    size_t size = (size_t)(1.5 * peak);
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return;
    madvise(memory, size, MADV_HUGEPAGE);
    for (size_t offset = 0; offset < size; offset += PAGE)
        memory[offset] = 1;
    munmap(memory, size);
}

/* With a baseline, the time and memory that this yields are multiples of the baseline's. */
static bool take_sample(struct run run, struct outcome *outcome)
{
    if (!run_once(run, outcome))
        return false;
    if (run.workload->baseline == NULL)
        return true;

    struct outcome baseline;
    run.is_baseline = true;
    if (!run_once(run, &baseline))
        return false;
    outcome->result.time /= baseline.result.time;
    outcome->result.memory /= baseline.result.memory;
    return true;
}

/* A whole program must print the same on every allocator. The first output sets the standard. */
static bool agrees(struct run run, const struct outcome *outcome, struct outcome *first)
{
    if (first->result.time == 0)
        *first = *outcome;
    if (run.workload->interface != WHOLE_PROGRAM || strcmp(outcome->output, first->output) == 0)
        return true;
    warnx("%s on %s: the output differs", run.workload->name, run.contender->name);
    return false;
}

/* Returns false if a run fails. */
static bool add_repeat(const struct table *table, struct run run, double memory, unsigned repeat,
                       struct samples *samples, struct outcome *first)
{
    unsigned launches = table->group->launches;
    bool succeeded = true;

    for (size_t turn = 0; turn < launches * table->columns; turn++) {
        size_t column = (turn + turn / table->columns + repeat) % table->columns;
        struct samples *own = &samples[column];
        struct outcome outcome;

        run.contender = table->contenders[column];
        if (own->failed || run.contender->programs[run.workload->interface] == NULL)
            continue;
        warm_memory(memory);
        if (take_sample(run, &outcome) && agrees(run, &outcome, first)) {
            own->times[repeat] += outcome.result.time / launches;
            own->memories[repeat] += outcome.result.memory / launches;
            own->locks[repeat] += outcome.result.locks / launches;
        } else {
            own->failed = true;
            succeeded = false;
        }
    }
    return succeeded;
}

/* Returns the largest spread. */
static double summarize_row(struct table *table, size_t row, struct samples *samples,
                            unsigned repeats)
{
    double spread = 0;

    for (size_t column = 0; column < table->columns; column++) {
        bool has_result = !samples[column].failed && samples[column].times[0] > 0;

        table->results[row][column] =
            has_result ? summarize(&samples[column], repeats) : (struct result){0};
        spread = fmax(spread, table->results[row][column].spread);
    }
    return spread;
}

/* A noisy row gets up to three times the repeats. */
bool measure_row(struct table *table, size_t row, const char *settings, unsigned repeats)
{
    struct samples samples[MAX_CONTENDERS] = {0};
    struct run run = {table->workloads[row], table->contenders[0], settings, false};
    struct outcome first = {0}, rehearsal;
    bool succeeded = true;

    /* An untimed run loads the files, and shows how much memory the row takes. */
    if (!run_once(run, &rehearsal))
        return false;
    for (unsigned done = 1; done <= MAX_REPEATS; done++) {
        if (!add_repeat(table, run, rehearsal.result.memory, done - 1, samples, &first))
            succeeded = false;
        if ((summarize_row(table, row, samples, done) <= GOOD_SPREAD && done >= repeats) ||
            done == 3 * repeats)
            break;
    }
    return succeeded;
}
