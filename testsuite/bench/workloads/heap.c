/* The workloads of the malloc family. */
#include "kernels.h"

#include <malloc.h>
#include <string.h>

static void *make_zeroed(size_t size)
{
    return heap_calloc(1, size);
}

/* Small blocks get a cache line's alignment, and others a page's. */
static void *make_aligned(size_t size)
{
    size_t alignment = size < 2048 ? 64 : 4096;
    return heap_aligned_alloc(alignment, (size + alignment - 1) & ~(alignment - 1));
}

static void *extend(void *block, size_t size, size_t step)
{
    return heap_realloc(block, size + step);
}

static void *extend_by_copy(void *block, size_t size, size_t step)
{
    char *longer = extend(block, size, step);
    memcpy(longer + size, filler, step);
    return longer;
}

static size_t churn_plain(struct job job)
{
    return churn(job, MALLOC_CALLS);
}

static size_t churn_zeroed(struct job job)
{
    return churn(job, (struct calls){.make = make_zeroed, .drop = heap_free});
}

static size_t churn_aligned(struct job job)
{
    return churn(job, (struct calls){.make = make_aligned, .drop = heap_free});
}

static size_t batch_same(struct job job)
{
    return batch(job, MALLOC_CALLS, SAME_ORDER);
}

static size_t batch_reverse(struct job job)
{
    return batch(job, MALLOC_CALLS, REVERSE_ORDER);
}

static size_t batch_random(struct job job)
{
    return batch(job, MALLOC_CALLS, RANDOM_ORDER);
}

static size_t grow_plain(struct job job)
{
    return grow(job, (struct calls){.make = heap_malloc, .drop = heap_free, .extend = extend});
}

static size_t append(struct job job)
{
    return grow(job,
                (struct calls){.make = heap_malloc, .drop = heap_free, .extend = extend_by_copy});
}

/* A metrics timer asks a heap of `live` blocks for its totals. */
static size_t ask_for_totals(struct job job)
{
    make_blocks(&job, MALLOC_CALLS);
    start_clock();
    for (size_t op = 0; op < job.ops; op++)
        mallinfo2();
    return job.ops;
}

/* Adds to each of `live` equal arrays in turn, as to the columns of a table. With `stride`, they
   are parts of one block, that many bytes further apart than whole pages. */
static size_t walk_in_lockstep(struct job job)
{
    size_t rows = job.max / sizeof(int), apart = (job.max | 4095) + 1 + job.stride, done = 0;
    char *whole = job.stride != 0 ? heap_malloc(job.live * apart) : NULL;
    volatile int **columns = heap_calloc(job.live, sizeof *columns);

    for (size_t i = 0; i < job.live; i++)
        columns[i] = memset(whole != NULL ? whole + i * apart : heap_malloc(job.max), 1, job.max);
    start_clock();
    for (; done < job.ops; done += rows * job.live)
        for (size_t row = 0; row < rows; row++)
            for (size_t i = 0; i < job.live; i++)
                columns[i][row] ^= (int)i;
    return done;
}

const struct kernel kernels[] = {
    {"totals", ask_for_totals},
    {"lockstep", walk_in_lockstep},
    {"churn", churn_plain},
    {"calloc", churn_zeroed},
    {"aligned", churn_aligned},
    {"batch", batch_same},
    {"batch-reverse", batch_reverse},
    {"batch-random", batch_random},
    {"grow", grow_plain},
    {"append", append},
    {"trees", build_trees},
    {"interpret", interpret},
    {"aged", use_aged_heap},
    {"walk", walk_blocks},
    {"documents", convert_documents},
    {"store", serve_from_store},
    {"trade", trade_results},
    {"pipeline", produce_and_consume},
    {"inherit", inherit_blocks},
    {"share-lines", share_cache_lines},
    {NULL, NULL},
};
