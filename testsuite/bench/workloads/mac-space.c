/* The workloads of a finite heap that is full or full of holes: through the Mac's calls, and in a
   native contiguous zone. The setting `limit` is the heap's size. */
#include "harness.h"
#include "mac-calls.h"

#include <MacMemory.h>
#include <err.h>
#include <octavo.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

struct calls {
    void *(*make)(size_t size); /* NULL if there is no room */
    void (*drop)(void *block);
};

static oct_zone *native;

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

/* Leaves `live` holes of size `min`, and then asks for blocks of size `max`, which fit in none.
   Only a `max` that is too long for the zone's caches makes each request search. */
static size_t among_holes(struct job job, struct calls calls)
{
    enum {
        BATCH = 8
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

/* Makes blocks until the heap is full, and stores how many in `job->live`. They are written, as a
   cache's are, so that their page faults come before the clock starts. */
static void **fill(struct job *job, struct calls calls)
{
    void **blocks = made(calloc(job->limit / job->min + 1, sizeof *blocks));
    size_t size;
    for (job->live = 0; (blocks[job->live] = calls.make(size = random_size(job))); job->live++)
        memset(calls.make == make_handle ? *(Handle)blocks[job->live] : blocks[job->live], 1, size);
    return blocks;
}

enum {
    CHANGED = 128
};

/* A heap of small pointers below and handles above, with a hole after every other pointer and
   after a few handles. Its free bytes are many, but no compaction gathers `max` of them. Returns
   CHANGED handles, spread evenly. */
static Handle *riddle(const struct job *job)
{
    static Handle changed[CHANGED];
    struct calls calls = mac_heap(job->limit, pointers);
    size_t count = job->limit / 2 / job->min, made_handles = 0;
    void **blocks = made(calloc(2 * count + 1, sizeof *blocks));

    MoreMasterPointers((UInt32)count);
    for (size_t i = 0; i < count; i++)
        blocks[i] = made(calls.make(job->min));
    while ((blocks[count + made_handles] = make_handle(job->min)))
        made_handles++;
    for (size_t i = 0; i < count; i += 2)
        calls.drop(blocks[i]);
    for (size_t i = 0; i < CHANGED; i++)
        changed[i] = blocks[count + made_handles * i / CHANGED];
    SetHandleSize(changed[0], 0);
    MaxBlock();
    free(blocks);
    return changed;
}

/* Puts a question to such a heap, after each locking or unlocking of a handle. */
static size_t ask_after_changes(struct job job, bool (*answers_well)(size_t size))
{
    Handle *changed = riddle(&job);

    start_clock();
    for (size_t op = 0; op < job.ops; op++) {
        (op % 2 ? HUnlock : HLock)(changed[op / 2 % CHANGED]);
        if (!answers_well(job.max))
            errx(EXIT_FAILURE, "wrong answer from the Memory Manager");
    }
    return job.ops;
}

static bool is_refused(size_t size)
{
    return !make_handle(size);
}

static bool is_over_max_block(size_t size)
{
    long total, contiguous;
    PurgeSpace(&total, &contiguous);
    return (size_t)MaxBlock() < size && (size_t)contiguous < size && (size_t)total > size;
}

static size_t refusal(struct job job)
{
    return ask_after_changes(job, is_refused);
}

static size_t max_block(struct job job)
{
    return ask_after_changes(job, is_over_max_block);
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

/* Nothing is purgeable, so the heap must compact. The program leaves `live` bytes free. */
static size_t crowd_of_handles(struct job job)
{
    size_t spare = job.live;
    void **blocks = fill(&job, mac_heap(job.limit, handles));

    start_clock();
    for (size_t op = 0; op < job.ops; op++) {
        size_t i = random_below(&job, job.live), size = random_size(&job);
        DisposeHandle(blocks[i]);
        blocks[i] = (size_t)FreeMem() >= spare + size ? made(NewHandle((Size)size)) : NULL;
    }
    free(blocks);
    return job.ops;
}

/* A cache where the program itself evicts blocks until the new one fits. */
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

/* What a heap's size costs with no allocator at work: each operation finds a random block through a
   table, and waits for one word of it. */
static size_t floor_of_cache(struct job job)
{
    char *heap = made(malloc(job.limit));
    size_t **blocks = made(calloc(job.limit / job.min + 1, sizeof *blocks)), size, used = 0;
    memset(heap, 1, job.limit);
    for (job.live = 0; used + (size = (random_size(&job) + 15) / 16 * 16) <= job.limit;
         used += size)
        blocks[job.live++] = (size_t *)(void *)(heap + used);

    start_clock();
    for (size_t op = 0; op < job.ops; op++) {
        volatile size_t *block = made(blocks[random_below(&job, job.live)]);
        job.random += *block;
        *block = op;
    }
    free(blocks);
    free(heap);
    return job.ops;
}

const struct kernel kernels[] = {
    {"pointer-holes", pointers_among_holes},
    {"handle-holes", handles_among_holes},
    {"native-holes", native_among_holes},
    {"handle-cache", cache_of_handles},
    {"handle-crowd", crowd_of_handles},
    {"native-cache", native_cache},
    {"cache-floor", floor_of_cache},
    {"refusal", refusal},
    {"max-block", max_block},
    {NULL, NULL},
};
