/* Workloads in which blocks pass between two threads. */
#include "kernels.h"

#include <sched.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>

enum {
    PARCELS = 16,
    CACHE_LINE = 128
};

/* A ring of parcels of `live` blocks, so that the handing over costs little beside the calls. */
struct conveyor {
    alignas(CACHE_LINE) atomic_size_t filled;
    alignas(CACHE_LINE) atomic_size_t emptied;
    alignas(CACHE_LINE) void **blocks;
    size_t parcels;
};

struct worker {
    struct job job;
    void **blocks;
    struct conveyor *conveyor;
    bool produces;
};

static void wait_for(const atomic_size_t *counter, size_t count)
{
    while (atomic_load_explicit(counter, memory_order_acquire) < count)
        sched_yield();
}

static void *work_at_conveyor(void *argument)
{
    const struct worker *worker = argument;
    struct conveyor *conveyor = worker->conveyor;
    struct job job = worker->job;
    for (size_t parcel = 0; parcel < conveyor->parcels; parcel++) {
        void **blocks = conveyor->blocks + parcel % PARCELS * job.live;
        if (worker->produces) {
            wait_for(&conveyor->emptied, parcel < PARCELS ? 0 : parcel - PARCELS + 1);
            for (size_t i = 0; i < job.live; i++)
                blocks[i] = make_block(&job, MALLOC_CALLS);
            atomic_store_explicit(&conveyor->filled, parcel + 1, memory_order_release);
        } else {
            wait_for(&conveyor->filled, parcel + 1);
            for (size_t i = 0; i < job.live; i++)
                drop_block(&job, MALLOC_CALLS, blocks[i]);
            atomic_store_explicit(&conveyor->emptied, parcel + 1, memory_order_release);
        }
    }
    return NULL;
}

/* One thread allocates, and another frees. */
size_t produce_and_consume(struct job job)
{
    struct conveyor conveyor = {.blocks = heap_calloc(PARCELS * job.live, sizeof(void *)),
                                .parcels = job.ops / job.live + 1};
    struct worker producer = {.job = job, .conveyor = &conveyor, .produces = true};
    struct worker consumer = {.job = job, .conveyor = &conveyor};
    run_pair(work_at_conveyor, &producer, &consumer);
    return conveyor.parcels * job.live;
}

static void *replace_inherited(void *argument)
{
    struct worker *worker = argument;
    struct job job = worker->job;
    replace_blocks(&job, MALLOC_CALLS, worker->blocks);
    worker->job = job;
    return NULL;
}

/* Pairs of short-lived threads each churn `live` blocks that an earlier thread left. */
size_t inherit_blocks(struct job job)
{
    struct worker workers[2];
    for (size_t i = 0; i < 2; i++) {
        workers[i] = (struct worker){.blocks = make_blocks(&job, MALLOC_CALLS)};
        workers[i].job = job;
        workers[i].job.ops = 4 * job.live;
    }

    start_clock();
    size_t done = 0;
    for (; done < job.ops; done += 2 * workers[0].job.ops)
        run_pair(replace_inherited, &workers[0], &workers[1]);
    return done;
}

static void *scribble(void *argument)
{
    enum {
        WRITES = 32
    };
    const struct worker *worker = argument;
    struct job job = worker->job;
    for (size_t i = 0; i < job.live; i++)
        heap_free(worker->blocks[i]);
    for (size_t op = 0; op < job.ops / 2; op++) {
        volatile char *block = make_block(&job, MALLOC_CALLS);
        for (size_t i = 0; i < WRITES; i++)
            block[i % 8]++;
        heap_free((void *)block);
    }
    return NULL;
}

/* False sharing: two threads free neighbouring blocks that they were given, then write hard to
   blocks of their own. It is slow if they get the neighbours back. */
size_t share_cache_lines(struct job job)
{
    struct worker workers[2];
    for (size_t i = 0; i < 2; i++)
        workers[i] = (struct worker){.job = job, .blocks = heap_calloc(job.live, sizeof(void *))};
    for (size_t i = 0; i < 2 * job.live; i++)
        workers[i % 2].blocks[i / 2] = make_block(&job, MALLOC_CALLS);
    run_pair(scribble, &workers[0], &workers[1]);
    return job.ops;
}
