/* The zone calls that may overlap, overlapping. */
#include "kinds.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    THREADS = 4,
    SLOTS = 256
};

static oct_zone *shared;
static void *_Atomic slots[SLOTS];
static _Alignas(8) pthread_barrier_t barrier;
static pthread_t threads[THREADS];
static atomic_int stopping;

static void start_threads(void *(*work)(void *))
{
    for (uintptr_t i = 0; i < THREADS; i++)
        CHECK_EQUAL(pthread_create(&threads[i], NULL, work, (void *)i), 0);
}

static void join_threads(void)
{
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

/* A block that starts with its size, so that any thread can check it. */
static void *labelled_block(oct_zone *zone, size_t largest)
{
    size_t size = test_random_size(largest);
    size_t *block = test_random_below(8) ? oct_zone_malloc(zone, sizeof size + size)
                                         : oct_zone_malloc_near(zone, NULL, sizeof size + size);
    if (block) {
        *block = size;
        test_fill(block + 1, size, size);
    }
    return block;
}

static void check_and_free(oct_zone *zone, size_t *block)
{
    CHECK(!block || test_is_filled(block + 1, *block, *block));
    oct_zone_free(zone, block);
}

static void trade_a_block(size_t largest)
{
    void *block = labelled_block(shared, largest);
    check_and_free(shared, atomic_exchange(&slots[test_random_below(SLOTS)], block));
}

static int pass_over(const struct oct_block *block, void *context)
{
    CHECK(block->zone == context);
    return 0;
}

static void *trade_and_look(void *index)
{
    test_seed((uintptr_t)index);
    for (int i = 0; i < 3000; i++) {
        trade_a_block(i % 64 ? 200 : 20000);
        if (i % 500 == 0) {
            CHECK_EQUAL(oct_zone_check(shared), 0);
            CHECK_EQUAL(oct_zone_walk(shared, pass_over, shared), 0);
            CHECK_EQUAL(oct_zone_set_name(shared, "shared"), 0);
        }
    }
    return NULL;
}

static void empty_slots(void)
{
    for (size_t i = 0; i < SLOTS; i++)
        check_and_free(shared, atomic_exchange(&slots[i], NULL));
}

static void check_sharing(oct_zone *zone, enum kind kind)
{
    shared = zone;
    start_threads(trade_and_look);
    join_threads();
    empty_slots();
    CHECK(ignores_frees(kind) || stats_of(zone).live_blocks == 0);
}

static void threads_share_a_zone_of_any_kind(void)
{
    for_each_kind(check_sharing);
}

static void *trade_long_blocks(void *index)
{
    test_seed((uintptr_t)index);
    for (int i = 0; i < 2500; i++) {
        size_t size = 17 * KIB + test_random_below(30 * KIB);
        size_t *block = oct_zone_malloc(shared, size);
        CHECK(block);
        block[0] = 64;
        test_fill(block + 1, 64, 64);
        check_and_free(shared, atomic_exchange(&slots[test_random_below(SLOTS)], block));
        if (i % 1000 == 999)
            oct_malloc_trim(0);
    }
    return NULL;
}

static void check_long_blocks(oct_zone *zone, const struct oct_zone_config *config)
{
    (void)config;
    shared = zone;
    start_threads(trade_long_blocks);
    join_threads();

    size_t bytes = 0;
    struct oct_block found;
    for (size_t i = 0; i < SLOTS; i++) {
        CHECK(oct_block_at(slots[i], &found) && found.start == slots[i]);
        bytes += found.footprint;
    }
    CHECK_EQUAL(stats_of(zone).live_bytes, bytes);
    empty_slots();
    CHECK_EQUAL(stats_of(zone).live_blocks, 0);
}

static void threads_reuse_each_others_long_blocks(void)
{
    for_each_roomy(check_long_blocks);
}

static void threads_together_keep_to_a_limit(void)
{
    shared = ZONE_WITH(.limit = 16 * KIB);
    start_threads(trade_and_look);
    join_threads();
    CHECK_AT_MOST(stats_of(shared).peak_bytes, 16 * KIB);
}

static void *trade_and_change_the_limit(void *index)
{
    test_seed((uintptr_t)index);
    for (int i = 0; i < 20000; i++) {
        void *block = labelled_block(shared, i % 64 ? 400 : 20000);
        CHECK(block);
        check_and_free(shared, atomic_exchange(&slots[test_random_below(SLOTS)], block));
        if (i % 2000 == 1999)
            CHECK_EQUAL(oct_zone_set_limit(shared, test_random_below(3) ? 0 : GIB), 0);
    }
    return NULL;
}

static void a_limit_comes_and_goes_under_busy_threads(void)
{
    shared = oct_zone_create(0, 0);
    start_threads(trade_and_change_the_limit);
    join_threads();
    CHECK_EQUAL(oct_check_heap(), 0);
    empty_slots();
    CHECK_EQUAL(stats_of(shared).live_bytes, 0);
}

enum {
    ROUNDS = 100,
    SHARE = SLOTS / THREADS
};

static void *fill_each_round(void *index)
{
    test_seed((uintptr_t)index);
    for (int round = 0; round < ROUNDS; round++) {
        pthread_barrier_wait(&barrier);
        for (int i = 0; i < 100; i++)
            trade_a_block(10000);
        pthread_barrier_wait(&barrier);
    }
    return NULL;
}

static void a_zone_is_destroyed_under_idle_workers(void)
{
    pthread_barrier_init(&barrier, NULL, THREADS + 1);
    start_threads(fill_each_round);
    for (int round = 0; round < ROUNDS; round++) {
        shared = oct_zone_create(0, 0);
        pthread_barrier_wait(&barrier);
        pthread_barrier_wait(&barrier);
        size_t live = 0;
        for (size_t i = 0; i < SLOTS; i++) {
            void *block = atomic_exchange(&slots[i], NULL);
            CHECK(!block || oct_zone_of(block) == shared);
            live += block != NULL;
        }
        CHECK_EQUAL(stats_of(shared).live_blocks, live);
        oct_zone_destroy(shared);
    }
    join_threads();
    CHECK_EQUAL(oct_check_heap(), 0);
}

static void *free_each_round(void *index)
{
    for (int round = 0; round < 3 * ROUNDS; round++) {
        pthread_barrier_wait(&barrier);
        for (size_t i = 0; i < SHARE; i++)
            oct_free(atomic_exchange(&slots[i * THREADS + (uintptr_t)index], NULL));
        pthread_barrier_wait(&barrier);
    }
    return NULL;
}

static void blocks_are_freed_during_a_merge(void)
{
    pthread_barrier_init(&barrier, NULL, THREADS + 1);
    start_threads(free_each_round);
    oct_zone *parent = oct_zone_create(0, 0);
    oct_zone *parents[] = {NULL, parent, oct_default_zone()};
    size_t before = heap_stats().live_blocks;
    for (int round = 0; round < 3 * ROUNDS; round++) {
        oct_zone *zone = ZONE_WITH(.parent = parents[round % 3]);
        for (size_t i = 0; i < SLOTS; i++)
            slots[i] = oct_zone_malloc(zone, test_random_size(20000));
        pthread_barrier_wait(&barrier);
        while (slots[round % SLOTS])
            sched_yield();
        CHECK_EQUAL(oct_zone_merge(zone), 0);
        pthread_barrier_wait(&barrier);
    }
    CHECK_EQUAL(heap_stats().live_blocks, before);
    join_threads();
    CHECK_EQUAL(oct_check_heap(), 0);
}

/* Asks for more than the limit, or than is left of it, for as long as the block's zone lasts. */
static void *overreach_each_round(void *index)
{
    for (int round = 0; round < 3 * ROUNDS; round++) {
        pthread_barrier_wait(&barrier);
        void *block = slots[(uintptr_t)index];
        do {
            errno = 0;
            CHECK(!oct_realloc(block, round % 2 ? 256 * MIB : 63 * MIB) && errno == ENOMEM);
            slots[(uintptr_t)index] = NULL;
        } while (oct_zone_of(block) == shared);
        CHECK(test_is_filled(block, 20000, (uintptr_t)index));
        oct_free(block);
        pthread_barrier_wait(&barrier);
    }
    return NULL;
}

static void realloc_runs_out_of_memory_during_a_merge(void)
{
    CHECK_EQUAL(oct_set_option("limit", "64M"), 0);
    pthread_barrier_init(&barrier, NULL, THREADS + 1);
    start_threads(overreach_each_round);
    oct_zone *parent = oct_zone_create(0, 0);
    oct_zone *parents[] = {NULL, parent, oct_default_zone()};
    CHECK(oct_zone_malloc(parent, 2 * MIB));
    for (int round = 0; round < 3 * ROUNDS; round++) {
        shared = ZONE_WITH(.parent = parents[round % 3]);
        for (size_t i = 0; i < THREADS; i++) {
            slots[i] = oct_zone_malloc(shared, 20000);
            test_fill(slots[i], 20000, i);
            oct_free(oct_zone_malloc(shared, 20000));
        }
        pthread_barrier_wait(&barrier);
        while (slots[round % THREADS])
            sched_yield();
        CHECK_EQUAL(oct_zone_merge(shared), 0);
        pthread_barrier_wait(&barrier);
    }
    join_threads();
    CHECK_EQUAL(oct_check_heap(), 0);
}

static void use_a_child(void)
{
    oct_zone *child = ZONE_WITH(.parent = shared);
    void *kept = labelled_block(child, 300);
    for (int i = 0; i < 5; i++)
        CHECK(labelled_block(child, 3000));
    trade_a_block(300);
    CHECK(oct_zone_of(kept) == child);
    oct_zone_destroy(child);
}

static void *use_children(void *index)
{
    test_seed((uintptr_t)index);
    for (int i = 0; i < 2000; i++)
        use_a_child();
    return NULL;
}

static void siblings_come_and_go_at_once(void)
{
    shared = oct_zone_create(0, 0);
    start_threads(use_children);
    join_threads();
    empty_slots();
    CHECK_EQUAL(stats_of(shared).live_blocks, 0);
    CHECK_EQUAL(oct_check_heap(), 0);
}

static void use_zones_once(void)
{
    oct_zone *zone = oct_zone_create(0, 0);
    for (int i = 0; i < 10; i++)
        CHECK(labelled_block(zone, 20000));
    use_a_child();
    oct_zone_destroy(zone);
}

static void *use_zones_until_stopped(void *index)
{
    test_seed((uintptr_t)index);
    while (!stopping)
        use_zones_once();
    return NULL;
}

static void inspect_zone(oct_zone *zone, void *found_shared)
{
    *(bool *)found_shared |= zone == shared;
    CHECK(!oct_zone_name(zone));
    CHECK(zone == oct_default_zone() || oct_zone_check(zone) == 0);
    oct_free(filled_block(NULL, test_random_size(20000)));
}

static void the_heap_is_inspected_while_zones_come_and_go(void)
{
    shared = oct_zone_create(0, 0);
    start_threads(use_zones_until_stopped);
    for (int i = 0; i < 200; i++) {
        CHECK_EQUAL(oct_check_heap(), 0);
        CHECK_AT_MOST(oct_zone_list(NULL, 0), 2 + 2 * THREADS);
        CHECK_AT_MOST(2, heap_stats().zones);
        bool found_shared = false;
        oct_zone_each(inspect_zone, &found_shared);
        CHECK(found_shared);
    }
    stopping = true;
    join_threads();
}

static void a_forked_child_can_use_busy_zones(void)
{
    shared = oct_zone_create(0, 0);
    start_threads(use_zones_until_stopped);
    for (int i = 0; i < 30; i++) {
        pid_t child = fork();
        if (child == 0) {
            alarm(30);
            use_zones_once();
            empty_slots();
            _exit(oct_zone_check(shared));
        }
        int status = -1;
        CHECK(waitpid(child, &status, 0) == child && status == 0);
    }
    stopping = true;
    join_threads();
}

/* Quick calls alone, in stretches long enough for a thread to become the lock's favourite. */
static void *work_in_bursts(void *index)
{
    uintptr_t *held[16] = {NULL};

    test_seed((uintptr_t)index);
    for (size_t i = 0; i < 100000; i++) {
        uintptr_t **slot = &held[test_random_below(COUNT_OF(held))];
        CHECK(!*slot || **slot == (uintptr_t)slot);
        oct_zone_free(shared, *slot);
        *slot = oct_zone_malloc(shared, 32);
        **slot = (uintptr_t)slot;
        if (test_random_below(5000) == 0)
            usleep(50);
    }
    for (size_t i = 0; i < COUNT_OF(held); i++)
        oct_zone_free(shared, held[i]);
    return NULL;
}

static void a_busy_thread_gives_way_to_others(void)
{
    for (int round = 0; round < 4; round++) {
        shared = oct_zone_create(0, 0);
        start_threads(work_in_bursts);
        join_threads();
        CHECK_EQUAL(stats_of(shared).live_blocks, 0);
        CHECK_EQUAL(oct_zone_check(shared), 0);
    }
}

int main(void)
{
    RUN(threads_share_a_zone_of_any_kind);
    RUN(a_busy_thread_gives_way_to_others);
    RUN(threads_reuse_each_others_long_blocks);
    RUN(threads_together_keep_to_a_limit);
    RUN(a_limit_comes_and_goes_under_busy_threads);
    RUN(a_zone_is_destroyed_under_idle_workers);
    RUN(blocks_are_freed_during_a_merge);
    RUN(realloc_runs_out_of_memory_during_a_merge);
    RUN(siblings_come_and_go_at_once);
    RUN(the_heap_is_inspected_while_zones_come_and_go);
    RUN(a_forked_child_can_use_busy_zones);
}
