/* A thread that keeps waiting for a zone gets pages of its own in it. It stays one zone. */
#include "kinds.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

enum {
    WAITS = 200,
    BLOCKS = 2 * WAITS,
    SIZE = 500
};

static oct_zone *crowded;
static void *blocks[BLOCKS + 1];
static atomic_size_t invited, made;

static size_t size_of(size_t i)
{
    return i % 50 == 1 ? 20000 : SIZE;
}

static void *allocate_when_invited(void *unused)
{
    for (size_t i = 0; i < BLOCKS; made = ++i) {
        while (i < WAITS && invited <= i)
            sched_yield();
        blocks[i] = filled_block(crowded, size_of(i));
    }
    return unused;
}

/* Other threads are held off meanwhile. */
static void keep_waiting(oct_zone *zone, void *context)
{
    (void)context;
    if (zone == crowded) {
        invited++;
        usleep(500);
    }
}

/* The last block is this thread's. */
static void crowd(unsigned flags)
{
    pthread_t thread;
    for (int i = 0; i < 20; i++)
        oct_free(oct_malloc(20000)); /* so that this thread has its arena first */
    crowded = ZONE_WITH(.flags = flags);
    invited = made = 0;
    CHECK_EQUAL(pthread_create(&thread, NULL, allocate_when_invited, NULL), 0);
    for (size_t i = 0; i < WAITS; i++) {
        oct_zone_each(keep_waiting, NULL);
        while (made <= i)
            sched_yield();
    }
    pthread_join(thread, NULL);
    blocks[BLOCKS] = filled_block(crowded, size_of(BLOCKS));
}

static void check_blocks_are_in(oct_zone *zone)
{
    for (size_t i = 0; i <= BLOCKS; i++) {
        CHECK(test_is_filled(blocks[i], size_of(i), size_of(i)));
        CHECK(oct_zone_of(blocks[i]) == zone && owner_of(zone, blocks[i]) == zone);
    }
    CHECK_EQUAL(oct_zone_check(zone), 0);
    CHECK_EQUAL(oct_check_heap(), 0);
}

static int count_block(const struct oct_block *block, void *count)
{
    CHECK(block->zone == crowded);
    ++*(size_t *)count;
    return 0;
}

static const unsigned both_kinds[] = {0, OCT_ZONE_NO_FREE};

static void the_waiting_thread_gets_pages_of_its_own(void)
{
    needs_fast_layout();
    for (size_t kind = 0; kind < COUNT_OF(both_kinds); kind++) {
        crowd(both_kinds[kind]);
        for (size_t i = WAITS; i < BLOCKS; i++)
            CHECK((uintptr_t)blocks[i] / (8 * KIB) != (uintptr_t)blocks[BLOCKS] / (8 * KIB));
    }
}

static void it_looks_like_one_zone(void)
{
    for (size_t kind = 0; kind < COUNT_OF(both_kinds); kind++) {
        size_t zones = oct_zone_list(NULL, 0), walked = 0;
        crowd(both_kinds[kind]);
        check_blocks_are_in(crowded);
        CHECK_EQUAL(oct_zone_list(NULL, 0), zones + 1);
        CHECK_EQUAL(stats_of(crowded).live_blocks, BLOCKS + 1);
        CHECK_EQUAL(oct_zone_walk(crowded, count_block, &walked), 0);
        CHECK_EQUAL(walked, BLOCKS + 1);
    }
}

static void its_blocks_grow_and_get_neighbours_in_it(void)
{
    crowd(0);
    CHECK(oct_zone_of(oct_zone_malloc_near(NULL, blocks[BLOCKS - 1], 40)) == crowded);
    for (size_t i = 0; i <= BLOCKS; i++)
        CHECK(blocks[i] = oct_realloc(blocks[i], 30000));
    check_blocks_are_in(crowded);
}

static void a_later_limit_counts_every_threads_blocks(void)
{
    for (size_t kind = 0; kind < COUNT_OF(both_kinds); kind++) {
        crowd(both_kinds[kind]);
        size_t live = stats_of(crowded).live_bytes;
        CHECK_EQUAL(oct_zone_set_limit(crowded, live + 10 * KIB), 0);
        CHECK_EQUAL(stats_of(crowded).live_bytes, live);
        CHECK_FAILS(oct_zone_malloc(crowded, 20 * KIB), ENOMEM);
        CHECK_FAILS(oct_realloc(blocks[BLOCKS - 1], 20 * KIB), ENOMEM);
        CHECK(oct_zone_malloc(crowded, KIB));
        check_blocks_are_in(crowded);
    }
}

static void a_reset_or_its_end_frees_every_threads_blocks(void)
{
    crowd(0);
    size_t others = heap_stats().live_blocks - (BLOCKS + 1);
    oct_zone_reset(crowded);
    CHECK_EQUAL(stats_of(crowded).live_blocks, 0);
    CHECK_EQUAL(heap_stats().live_blocks, others);

    crowd(OCT_ZONE_NO_FREE);
    others = heap_stats().live_blocks - (BLOCKS + 1);
    oct_zone_destroy(crowded);
    CHECK_EQUAL(heap_stats().live_blocks, others);
    CHECK_EQUAL(oct_check_heap(), 0);
}

static void a_merge_passes_on_every_threads_blocks(void)
{
    crowd(0);
    CHECK_EQUAL(oct_zone_merge(crowded), 0);
    check_blocks_are_in(oct_default_zone());
}

int main(void)
{
    RUN(the_waiting_thread_gets_pages_of_its_own);
    RUN(it_looks_like_one_zone);
    RUN(its_blocks_grow_and_get_neighbours_in_it);
    RUN(a_later_limit_counts_every_threads_blocks);
    RUN(a_reset_or_its_end_frees_every_threads_blocks);
    RUN(a_merge_passes_on_every_threads_blocks);
}
