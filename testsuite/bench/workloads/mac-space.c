/* The workloads of a finite heap that is full or full of holes: through the Mac's calls, and in a
   native contiguous zone. The setting `limit` is the heap's size. */
#include "harness.h"

#include <MacMemory.h>
#include <err.h>
#include <octavo.h>
#include <stdbool.h>
#include <stdlib.h>

struct calls {
    void *(*make)(size_t size); /* NULL if there is no room */
    void (*drop)(void *block);
};

static oct_zone *native;

static void *make_pointer(size_t size)
{
    return NewPtr((Size)size);
}

static void drop_pointer(void *pointer)
{
    DisposePtr(pointer);
}

static void *make_handle(size_t size)
{
    return NewHandle((Size)size);
}

static void drop_handle(void *handle)
{
    DisposeHandle(handle);
}

static void *make_native(size_t size)
{
    return oct_zone_malloc(native, size);
}

static void drop_native(void *block)
{
    oct_zone_free(native, block);
}

static const struct calls pointers = {make_pointer, drop_pointer};
static const struct calls handles = {make_handle, drop_handle};

static struct calls mac_heap(size_t size, struct calls calls)
{
    char text[32];
    snprintf(text, sizeof text, "%zu", size);
    oct_set_option("mac_heap", text);
    return calls;
}

static struct calls native_heap(size_t size)
{
    native = oct_zone_create_with(&(struct oct_zone_config){.capacity = size});
    return (struct calls){make_native, drop_native};
}

static void *made(void *block)
{
    if (block == NULL)
        errx(EXIT_FAILURE, "the heap has no room");
    return block;
}

/* Leaves `live` holes of size `min`, and then asks for blocks of size `max`, which fit in none. */
static size_t among_holes(struct job job, struct calls calls)
{
    enum {
        BATCH = 256
    };
    void **blocks = made(calloc(2 * job.live + BATCH, sizeof *blocks));
    for (size_t i = 0; i < 2 * job.live; i++)
        blocks[i] = made(calls.make(job.min));
    for (size_t i = 0; i < 2 * job.live; i += 2)
        calls.drop(blocks[i]);

    start_clock();
    size_t done = 0;
    for (; done < job.ops; done += BATCH) {
        for (size_t i = 0; i < BATCH; i++)
            blocks[i] = made(calls.make(job.max));
        for (size_t i = 0; i < BATCH; i++)
            calls.drop(blocks[i]);
    }
    free(blocks);
    return done;
}

static size_t pointers_among_holes(struct job job)
{
    return among_holes(job, mac_heap(job.limit, pointers));
}

static size_t handles_among_holes(struct job job)
{
    return among_holes(job, mac_heap(job.limit, handles));
}

static size_t native_among_holes(struct job job)
{
    return among_holes(job, native_heap(job.limit));
}

/* Makes blocks until the heap is full, and stores how many in `job->live`. */
static void **fill(struct job *job, struct calls calls)
{
    void **blocks = made(calloc(job->limit / job->min + 1, sizeof *blocks));
    for (job->live = 0; (blocks[job->live] = calls.make(random_size(job)));)
        job->live++;
    return blocks;
}

/* Every handle is purgeable. Each operation replaces one, purged or not. */
static size_t cache_of_handles(struct job job)
{
    void **blocks = fill(&job, mac_heap(job.limit, handles));
    for (size_t i = 0; i < job.live; i++)
        HPurge(blocks[i]);

    start_clock();
    for (size_t op = 0; op < job.ops; op++) {
        size_t i = random_below(&job, job.live);
        DisposeHandle(blocks[i]);
        HPurge(blocks[i] = made(NewHandle((Size)random_size(&job))));
    }
    free(blocks);
    return job.ops;
}

/* The same where the program itself evicts blocks until the new one fits. */
static size_t native_cache(struct job job)
{
    struct calls calls = native_heap(job.limit);
    void **blocks = fill(&job, calls);

    start_clock();
    for (size_t op = 0, victim = 0; op < job.ops; op++) {
        size_t i = random_below(&job, job.live), size = random_size(&job);
        calls.drop(blocks[i]);
        while (!(blocks[i] = calls.make(size))) {
            victim = victim + 1 < job.live ? victim + 1 : 0;
            calls.drop(blocks[victim]);
            blocks[victim] = NULL;
        }
    }
    free(blocks);
    return job.ops;
}

const struct kernel kernels[] = {
    {"pointer-holes", pointers_among_holes}, {"handle-holes", handles_among_holes},
    {"native-holes", native_among_holes},    {"handle-cache", cache_of_handles},
    {"native-cache", native_cache},          {NULL, NULL},
};
