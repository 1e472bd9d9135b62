/* The retain option, and who shares the budget. */
#include "test.h"

#include <octavo.h>
#include <pthread.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define TRIM_THRESHOLD (-1) /* glibc's M_TRIM_THRESHOLD */

static struct oct_stats statistics(void)
{
    struct oct_stats stats;

    if (test_is_checking())
        test_unsupported("checking has a footprint of its own");
    oct_get_stats(&stats);
    return stats;
}

static void cycle(size_t count, size_t size)
{
    void *blocks[2000];

    for (size_t i = 0; i < count; i++)
        CHECK(blocks[i] = oct_malloc(size));
    for (size_t i = 0; i < count; i++)
        oct_free(blocks[i]);
}

static void check_that_all_is_kept(void)
{
    cycle(2000, 100 * KIB);

    size_t requests = statistics().system_requests;
    cycle(2000, 100 * KIB);
    CHECK_AT_MOST(200 * MIB, statistics().resident_bytes);
    CHECK_EQUAL(statistics().system_requests, requests);
}

static void retain_keeps_more(void)
{
    CHECK_EQUAL(oct_set_option("retain", "300M"), 0);
    check_that_all_is_kept();
}

static void retain_keeps_less_whatever_is_live(void)
{
    CHECK_EQUAL(oct_set_option("retain", "4M"), 0);
    CHECK(oct_malloc(200 * MIB));
    for (size_t size = 2 * KIB; size < MIB; size *= 3)
        cycle(300, size);
    CHECK_AT_MOST(statistics().resident_bytes, (200 + 4 + 2) * MIB);
}

static void the_trim_threshold_sets_it(void)
{
    size_t value = 0;

    cycle(300, 100 * KIB);
    cycle(5, 3 * MIB);
    CHECK_EQUAL(oct_mallopt(TRIM_THRESHOLD, 2 * MIB), 1);
    CHECK(oct_get_option("retain", &value) == 0 && value == 2 * MIB);
    CHECK_AT_MOST(statistics().resident_bytes, 4 * MIB);
    CHECK_EQUAL(oct_mallopt(TRIM_THRESHOLD, -1), 1);
    check_that_all_is_kept();
}

static void zones_give_back_too(void)
{
    oct_zone *zones[100];

    for (size_t i = 0; i < COUNT_OF(zones); i++) {
        static void *blocks[10000];

        CHECK(zones[i] =
                  i % 4 ? oct_zone_create(0, 0)
                        : oct_zone_create_with(&(struct oct_zone_config){.capacity = 8 * MIB}));
        for (size_t k = 0; k < COUNT_OF(blocks); k++)
            CHECK(blocks[k] =
                      oct_zone_calloc(zones[i], 1, 1 + test_random_size(k % 100 ? 600 : 30000)));
        test_shuffle(blocks, COUNT_OF(blocks));
        for (size_t k = 0; k < COUNT_OF(blocks); k++)
            oct_free(blocks[k]);
    }
    CHECK_AT_MOST(statistics().resident_bytes, 48 * MIB);
}

static pthread_barrier_t meeting;

static void *fill_a_cache_then_sleep(void *unused)
{
    for (int round = 0; round < 3; round++)
        cycle(40, MIB);
    pthread_barrier_wait(&meeting);
    for (;;)
        pause();
    return unused;
}

/* With no share of its own, it would take a lock for each block. */
static void a_forked_child_forgets_the_other_threads_shares(void)
{
    pthread_t thread;
    int status = -1;

    statistics();
    if (test_is_under_tsan())
        test_unsupported("ThreadSanitizer does not follow such a child");
    pthread_barrier_init(&meeting, NULL, 2);
    for (int i = 0; i < 8; i++) {
        CHECK_EQUAL(pthread_create(&thread, NULL, fill_a_cache_then_sleep, NULL), 0);
        pthread_barrier_wait(&meeting);
    }

    pid_t child = fork();
    if (child == 0) {
        for (int round = 0; round < 10; round++)
            cycle(8, MIB);

        size_t first = statistics().locks_taken, second = statistics().locks_taken;
        for (int round = 0; round < 1000; round++)
            cycle(8, MIB);
        CHECK_AT_MOST(statistics().locks_taken - second, second - first + 100);
        _exit(0);
    }
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static void *fill_a_depot_then_sleep(void *kept)
{
    *(void **)kept = oct_malloc(64);
    cycle(2000, 64);
    pthread_barrier_wait(&meeting);
    for (;;)
        pause();
    return NULL;
}

/* Were the other arena's depot drained, its slabs would empty, and their blocks no longer count. */
static void a_look_up_leaves_other_arenas_alone(void)
{
    struct oct_block block;
    pthread_t thread;
    void *kept = NULL;

    cycle(20, 16);
    pthread_barrier_init(&meeting, NULL, 2);
    CHECK_EQUAL(pthread_create(&thread, NULL, fill_a_depot_then_sleep, &kept), 0);
    pthread_barrier_wait(&meeting);

    struct oct_stats before = statistics();
    CHECK(oct_block_at(kept, &block) && block.start == kept);
    CHECK(memcmp(statistics().classes, before.classes, sizeof before.classes) == 0);
}

int main(void)
{
    RUN(retain_keeps_more);
    RUN(retain_keeps_less_whatever_is_live);
    RUN(the_trim_threshold_sets_it);
    RUN(zones_give_back_too);
    RUN(a_forked_child_forgets_the_other_threads_shares);
    RUN(a_look_up_leaves_other_arenas_alone);
}
