#include "crowd.h"

#define STACK_BYTES (256 * KIB)
#define STAMP_BYTES 8

atomic_bool crowd_is_leaving;

static pthread_t threads[1000];
static size_t thread_count;
static crowd_body *crowds_body;
static _Alignas(8) pthread_barrier_t meeting; /* for futex, on m68k */
static _Atomic(uint32_t *) table[512];

static void *run_one(void *number)
{
    test_seed((uintptr_t)number + 1);
    crowds_body((uintptr_t)number);
    return NULL;
}

void crowd_start(size_t count, crowd_body *body)
{
    pthread_attr_t attributes;

    CHECK_AT_MOST(count, COUNT_OF(threads));
    crowds_body = body;
    crowd_is_leaving = false;
    pthread_barrier_init(&meeting, NULL, (unsigned)count + 1);
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, test_is_under_tsan() ? 2 * MIB : STACK_BYTES);
    for (thread_count = 0; thread_count < count; thread_count++)
        CHECK_EQUAL(
            pthread_create(&threads[thread_count], &attributes, run_one, (void *)thread_count), 0);
    pthread_attr_destroy(&attributes);
}

void crowd_meet(void)
{
    pthread_barrier_wait(&meeting);
}

void crowd_join(void)
{
    crowd_is_leaving = true;
    while (thread_count > 0)
        CHECK_EQUAL(pthread_join(threads[--thread_count], NULL), 0);
    pthread_barrier_destroy(&meeting);
}

static void swap(size_t place, uint32_t *block)
{
    block = atomic_exchange(&table[place], block);
    CHECK(!block || test_is_filled(block + 1, STAMP_BYTES, *block));
    if (block)
        ++*block;
    oct_free(block);
}

void trade(size_t largest)
{
    uint32_t *block = oct_malloc(sizeof *block + STAMP_BYTES + test_random_size(largest));

    CHECK(block);
    *block = (uint32_t)test_random();
    test_fill(block + 1, STAMP_BYTES, *block);
    swap(test_random_below(COUNT_OF(table)), block);
}

void clear_the_table(void)
{
    for (size_t place = 0; place < COUNT_OF(table); place++)
        swap(place, NULL);
}

void use_a_zone(void)
{
    oct_zone *zone = oct_zone_create(0, 0);
    void *blocks[20];

    CHECK(zone);
    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        CHECK(blocks[i] = oct_zone_malloc(zone, 16 + test_random_size(20 * KIB)));
        test_fill(blocks[i], 16, (uintptr_t)blocks[i]);
    }
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        CHECK(test_is_filled(blocks[i], 16, (uintptr_t)blocks[i]));
    oct_zone_destroy(zone);
}

struct oct_stats stats_now(void)
{
    struct oct_stats stats;

    oct_get_stats(&stats);
    return stats;
}

size_t allowance(size_t bytes)
{
    return test_is_checking() ? 2 * bytes + 16 * MIB : bytes;
}
