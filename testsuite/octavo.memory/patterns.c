#include "patterns.h"

#include <malloc.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)

#define THREAD_BYTES                                                                               \
    (12 * KIB) /* the touched part of a stack, with libc's record of the thread                    \
                */

static atomic_size_t live;
static _Thread_local uint64_t dice = 1;

static size_t random_below(size_t limit)
{
    dice = dice * UINT64_C(6364136223846793005) + 1442695040888963407U;
    return (size_t)((dice >> 32) * limit >> 32);
}

static char *counted(char *block)
{
    if (!block)
        abort();
    live += malloc_usable_size(block);
    return block;
}

/* Writes to each page of the first `touched` bytes. */
static char *make(size_t size, size_t touched)
{
    return memset(counted(malloc(size)), 'x', touched);
}

static void drop(void *block)
{
    live -= malloc_usable_size(block);
    free(block);
}

static char *resize(char *block, size_t size)
{
    live -= malloc_usable_size(block);
    return counted(realloc(block, size));
}

static void **make_list(size_t count)
{
    return (void **)make(count * sizeof(void *), count * sizeof(void *));
}

static void drop_at_random(void **blocks, size_t count)
{
    while (count > 0) {
        void **block = &blocks[random_below(count)];

        drop(*block);
        *block = blocks[--count];
    }
}

static void after_a_peak(void)
{
    for (int round = 0; round < 3; round++)
        drop(make(200 * MIB, 200 * MIB));
    for (int i = 0; i < 300; i++) {
        drop(make(100, 100));
        observe(live);
    }
}

static void batches(void)
{
    for (size_t size = 200; size < 4 * MIB; size *= 11) {
        size_t count = 128 * MIB / size;
        void **blocks = make_list(count);

        for (size_t i = 0; i < count; i++)
            blocks[i] = make(size, size);
        drop_at_random(blocks, count);
        drop(blocks);
        observe(live);
    }
}

static void thin_to_an_eighth(size_t size)
{
    size_t count = 200 * MIB / size;
    void **blocks = make_list(count);

    for (size_t i = 0; i < count; i++)
        blocks[i] = make(size, size);
    for (size_t i = 0; i < count; i++)
        if (random_below(8) != 0)
            drop(blocks[i]);
    observe(live);
}

static void thinned_pages(void)
{
    thin_to_an_eighth(4 * KIB);
    thin_to_an_eighth(3500);
}

static void thinned_buffers(void)
{
    for (size_t size = 10 * KIB; size < MIB; size *= 3)
        thin_to_an_eighth(size);
}

/* A cache with random eviction, whose entries grow from 128 bytes to 4M, and then start again. */
static void drifting_sizes(void)
{
    const size_t capacity = 64 * MIB;
    void **blocks = make_list(capacity / 128);
    size_t count = 0;

    for (size_t phase = 0; phase < 30; phase++) {
        size_t least = (size_t)128 << phase % 15;

        least += random_below(least);
        for (size_t done = 0; done < 2 * capacity; done += least) {
            size_t size = least + random_below(least / 4);

            while (live + size > capacity) {
                void **block = &blocks[random_below(count)];

                drop(*block);
                *block = blocks[--count];
            }
            blocks[count++] = make(size, size);
        }
        observe(live);
    }
}

static void cut_buffers(void)
{
    size_t data = 0;

    for (size_t i = 0; i < 40000; i++) {
        size_t size = 1024 + random_below(i % 100 ? 400 : 30000);

        resize(make(i % 2 ? 64 * KIB : 3 * size, size), size);
        data += size;
    }
    observe(live < 2 * data ? live : 2 * data);
}

static void buffers_cut_by_steps(void)
{
    size_t data = 0;

    for (size_t i = 0; i < 800; i++) {
        size_t size = i % 2 ? 600 * KIB : 48 * KIB, last = size / 3;
        char *buffer = make(size, size);

        for (; size > last; size -= KIB)
            buffer = resize(buffer, size);
        data += size;
    }
    observe(2 * data);
}

/* Each result fits in the scratch buffer that was freed before it. */
static void results_after_scratch(void)
{
    while (live < 300 * MIB) {
        drop(make(120 * KIB, 120 * KIB));
        make(70 * KIB, 70 * KIB);
    }
    observe(live);
}

static sem_t asleep;

static _Noreturn void sleep_for_ever(void)
{
    live += THREAD_BYTES;
    sem_post(&asleep);
    for (;;)
        pause();
}

/* Each thread has gone to sleep before the next starts. */
static void run_in_turn(size_t threads, void *(*work)(void *))
{
    pthread_attr_t attributes;
    pthread_t thread;

    sem_init(&asleep, 0, 0);
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 256 * KIB);
    for (size_t number = 0; number < threads; number++) {
        if (pthread_create(&thread, &attributes, work, (void *)number) != 0)
            abort();
        sem_wait(&asleep);
    }
}

static void *work_then_sleep(void *number)
{
    const size_t count = 1000;
    void **blocks = make_list(count);

    dice += (size_t)number;
    for (int round = 0; round < 2; round++) {
        for (size_t i = 0; i < count; i++) {
            size_t size = 1 + random_below((size_t)16 << random_below(i % 50 ? 10 : 15));

            blocks[i] = make(size, size);
        }
        drop_at_random(blocks, count);
    }
    drop(blocks);
    sleep_for_ever();
}

static void sleeping_threads(void)
{
    run_in_turn(1000, work_then_sleep);
    observe(live);
}

#define SHARED 2000000

static void **shared;
static size_t share;

static void *free_a_share_then_sleep(void *number)
{
    for (size_t i = 0; i < share; i++)
        drop(shared[(size_t)number * share + i]);
    sleep_for_ever();
}

/* The last blocks that each thread frees lie all over the heap. The first thread frees the rest. */
static void free_in_shares(size_t threads, size_t each)
{
    shared = make_list(SHARED);
    share = each;
    for (size_t i = 0; i < SHARED; i++) {
        size_t place = random_below(i + 1), size = (size_t)32 << i % 4;

        shared[i] = shared[place];
        shared[place] = make(size, size);
    }
    run_in_turn(threads, free_a_share_then_sleep);
    for (size_t i = threads * each; i < SHARED; i++)
        drop(shared[i]);
    observe(live);
}

static void scattered_frees(void)
{
    free_in_shares(200, SHARED / 200);
}

static void a_few_frees_each(void)
{
    free_in_shares(32, 1000);
}

const struct pattern freeing_patterns[] = {
    {"after-a-peak", after_a_peak},         {"batches", batches},
    {"thinned-pages", thinned_pages},       {"thinned-buffers", thinned_buffers},
    {"drifting-sizes", drifting_sizes},     {"cut-buffers", cut_buffers},
    {"cut-by-steps", buffers_cut_by_steps}, {"after-scratch", results_after_scratch},
    {"sleeping-threads", sleeping_threads}, {"scattered-frees", scattered_frees},
    {"a-few-frees-each", a_few_frees_each}, {NULL, NULL},
};

/* Each sparse pattern follows dense work, which might make it look dense too. */
static void fill_densely(size_t size)
{
    for (size_t done = 0; done < 16 * MIB; done += size)
        make(size, size);
}

static void coroutine_stacks(void)
{
    fill_densely(256);
    fill_densely(MIB);
    for (int i = 0; i < 1500; i++)
        make(MIB, 0)[MIB - 100] = 1;
    observe(live);
}

static void sparse_table(void)
{
    const size_t size = (sizeof(void *) == 8 ? 1500 : 500) * MIB;

    fill_densely(256);
    fill_densely(16 * MIB);

    char *table = counted(calloc(1, size));
    for (int i = 0; i < 1000; i++)
        table[random_below(size)] = 1;
    observe(live);
}

static void unused_buffers(void)
{
    for (size_t size = 8 * KIB; size <= 128 * KIB; size *= 4) {
        fill_densely(256);
        fill_densely(size);
        for (size_t done = 0; done < 200 * MIB; done += size)
            make(size, 100);
    }
    observe(live);
}

static void buffers_among_nodes(void)
{
    for (size_t i = 0; i < 4000; i++) {
        make(100 * KIB, i % 8 ? 100 : 100 * KIB);
        for (int node = 0; node < 20; node++)
            make(200, 200);
    }
    observe(live);
}

static void doubled_buffers(void)
{
    fill_densely(256);
    for (int i = 0; i < 400; i++) {
        char *buffer = make(KIB, KIB);

        for (size_t size = KIB; size < 512 * KIB; size *= 2) {
            buffer = resize(buffer, 2 * size);
            memset(buffer + size, 'x', size < 256 * KIB ? size : 100);
        }
    }
    observe(live);
}

static void doubled_table(void)
{
    char *table = make(32 * MIB, 32 * MIB);

    for (size_t size = 32 * MIB; size < 512 * MIB; size *= 2) {
        table = resize(table, 2 * size);
        for (size_t offset = size; offset < 2 * size; offset += 256 * KIB)
            table[offset] = 1;
    }
    observe(live);
}

/* Each stops just inside a huge page. */
static void buffers_in_step(void)
{
    char *buffers[32];

    for (size_t i = 0; i < 32; i++)
        buffers[i] = make(4 * KIB, 4 * KIB);
    for (size_t size = 4 * KIB; size < 2 * MIB + 32 * KIB; size += 4 * KIB) {
        for (size_t i = 0; i < 32; i++) {
            buffers[i] = resize(buffers[i], size + 4 * KIB);
            memset(buffers[i] + size, 'x', 4 * KIB);
        }
    }
    observe(live);
}

/* The same pages are filled again and again, which proves no more than filling them once. */
static void refills_then_arrays(void)
{
    char *buffer = make(30 * MIB, 30 * MIB);

    for (int round = 0; round < 200; round++) {
        buffer = resize(resize(buffer, 30 * MIB), 33 * MIB);
        memset(buffer + 30 * MIB, 'x', 3 * MIB);
    }
    for (int i = 0; i < 100; i++)
        make(4 * MIB, 100)[3 * MIB] = 1;
    observe(live);
}

static void *fill_a_little_then_sleep(void *number)
{
    (void)number;
    for (size_t done = 0; done < 600 * KIB; done += 128)
        make(128, 128);
    sleep_for_ever();
}

static void small_threads(void)
{
    run_in_turn(16, fill_a_little_then_sleep);
    observe(live);
}

const struct pattern sparse_patterns[] = {
    {"coroutine-stacks", coroutine_stacks}, {"sparse-table", sparse_table},
    {"unused-buffers", unused_buffers},     {"buffers-among-nodes", buffers_among_nodes},
    {"doubled-buffers", doubled_buffers},   {"doubled-table", doubled_table},
    {"buffers-in-step", buffers_in_step},   {"refills", refills_then_arrays},
    {"small-threads", small_threads},       {NULL, NULL},
};
