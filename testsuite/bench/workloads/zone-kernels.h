/* The workloads of zones. The file that includes this one has defined, for one interface, the type
   `zone` and the functions zone_create, zone_malloc, zone_free and zone_destroy. */
#ifndef BENCH_ZONE_KERNELS_H
#define BENCH_ZONE_KERNELS_H

#include "harness.h"
#include "heap.h"

static inline void *make_block_in(struct job *job, zone *home)
{
    size_t size = random_size(job);
    return write_block(job, zone_malloc(home, size), size);
}

/* Creates zones, allocates `live` blocks from each in turn, and destroys them. */
static inline size_t cycle(struct job job, bool can_free)
{
    zone **zones = heap_calloc(job.zones, sizeof(zone *));
    size_t blocks = job.zones * job.live;
    size_t done = 0;
    for (; done < job.ops; done += blocks) {
        for (size_t i = 0; i < job.zones; i++)
            zones[i] = zone_create(can_free);
        for (size_t i = 0; i < blocks; i++)
            make_block_in(&job, zones[i & (job.zones - 1)]);
        for (size_t i = 0; i < job.zones; i++)
            zone_destroy(zones[i]);
    }
    return done;
}

static size_t cycle_ordinary(struct job job)
{
    return cycle(job, true);
}

static size_t cycle_no_free(struct job job)
{
    return cycle(job, false);
}

/* Random replacement among `live` blocks of each zone. */
static size_t churn_in(struct job job, zone *const *zones)
{
    size_t count = job.zones * job.live;
    void **blocks = heap_calloc(count, sizeof *blocks);
    for (size_t i = 0; i < count; i++)
        blocks[i] = make_block_in(&job, zones[i & (job.zones - 1)]);

    for (size_t op = 0; op < job.ops; op++) {
        size_t i = random_below(&job, count);
        zone *home = zones[i & (job.zones - 1)];
        read_block(&job, blocks[i]);
        zone_free(home, blocks[i]);
        blocks[i] = make_block_in(&job, home);
    }
    return job.ops;
}

static zone **create_zones(size_t count)
{
    zone **zones = heap_calloc(count, sizeof(zone *));
    for (size_t i = 0; i < count; i++)
        zones[i] = zone_create(true);
    return zones;
}

static size_t churn_private(struct job job)
{
    return churn_in(job, create_zones(job.zones));
}

/* Over and over, frees `count` of a zone's blocks and then replaces them. They are taken at an odd
   step, which visits each of a power of two once. */
static inline size_t refill(struct job job, size_t count, bool scattered)
{
    zone *home = zone_create(true);
    void **blocks = heap_calloc(job.live, sizeof *blocks);
    for (size_t i = 0; i < job.live; i++)
        blocks[i] = make_block_in(&job, home);

    size_t done = 0;
    for (; done < job.ops; done += count) {
        size_t step = scattered ? random_bits(&job) | 1 : 1;
        size_t first = scattered ? random_bits(&job) : 0;
        for (size_t i = 0; i < count; i++)
            zone_free(home, blocks[(first + i * step) & (job.live - 1)]);
        for (size_t i = 0; i < count; i++)
            blocks[(first + i * step) & (job.live - 1)] = make_block_in(&job, home);
    }
    return done;
}

static size_t refill_all(struct job job)
{
    return refill(job, job.live, false);
}

static size_t refill_half(struct job job)
{
    return refill(job, job.live / 2, true);
}

struct sharer {
    struct job job;
    zone **zones;
};

static void *churn_as_sharer(void *argument)
{
    const struct sharer *sharer = argument;
    churn_in(sharer->job, sharer->zones);
    return NULL;
}

/* Two threads churn blocks of their own in the same zones. */
static size_t churn_shared(struct job job)
{
    struct sharer first = {job, create_zones(job.zones)};
    struct sharer second = first;
    second.job.random++;
    run_pair(churn_as_sharer, &first, &second);
    return 2 * job.ops;
}

const struct kernel kernels[] = {
    {"cycle", cycle_ordinary},
    {"cycle-no-free", cycle_no_free},
    {"churn", churn_private},
    {"churn-shared", churn_shared},
    {"refill-all", refill_all},
    {"refill-half", refill_half},
    {NULL, NULL},
};

#endif
