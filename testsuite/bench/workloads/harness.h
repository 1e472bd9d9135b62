/* What the workload programs share: settings, a clock, cheap random numbers and block touching.
   No workload tests for NULL: it writes to every block, and the driver reports the crash. */
#ifndef BENCH_HARNESS_H
#define BENCH_HARNESS_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    SIZE_CHOICES = 1024
};

/* One thread's orders. Kernels take it by value, so that its fields can stay in registers. */
struct job {
    size_t ops;     /* operations to aim for */
    size_t live;    /* blocks alive at once */
    size_t min;     /* smallest size, or smallest step of growth */
    size_t max;     /* largest such */
    size_t limit;   /* size at which a growing block is finished */
    size_t stride;  /* if not 0, write to a block at this interval, and not only at both ends */
    size_t read;    /* if not 0, read a block before freeing it */
    size_t zones;   /* zones in use at once; a power of two */
    size_t threads; /* if not 0, run the kernel in this many new threads */
    const uint32_t *sizes; /* from min to max, equally many in each doubling */
    uint64_t random;
};

struct kernel {
    const char *name;
    size_t (*run)(struct job job); /* returns the number of operations done */
};

/* Each program defines this list, and ends it with a null name. */
extern const struct kernel kernels[];

/* Text to copy from, as many as the largest size. */
extern const void *filler;

/* A kernel is timed whole, unless it calls this when it has set up. */
void start_clock(void);

/* Runs `work` on two new threads, and waits for both. */
void run_pair(void *(*work)(void *), void *first, void *second);

static inline uint32_t random_bits(struct job *job)
{
    job->random = job->random * UINT64_C(6364136223846793005) + 1;
    return (uint32_t)(job->random >> 32);
}

static inline size_t random_below(struct job *job, size_t limit)
{
    return (size_t)((uint64_t)random_bits(job) * limit >> 32);
}

static inline size_t random_size(struct job *job)
{
    return job->sizes[random_below(job, SIZE_CHOICES)];
}

static inline void *write_block(const struct job *job, void *block, size_t size)
{
    volatile char *bytes = (volatile char *)block;
    bytes[0] = 1;
    if (job->stride != 0)
        for (size_t offset = job->stride; offset < size; offset += job->stride)
            bytes[offset] = 1;
    bytes[size - 1] = 1;
    return block;
}

static inline void read_block(const struct job *job, const void *block)
{
    if (job->read != 0)
        (void)*(const volatile char *)block;
}

#ifdef __cplusplus
}
#endif

#endif
