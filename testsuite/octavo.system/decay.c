/* Memory that a program keeps wanting back stays resident, until it has gone unused for a while.
 * The program stands in for libc's clock, so that it need not wait. */
#include "test.h"

#include <octavo.h>
#include <pthread.h>
#include <time.h>

#define CYCLE_BYTES (200 * MIB)
#define LITTLE      (64 * MIB)

static _Atomic unsigned seconds = 1000;

int clock_gettime(clockid_t clock, struct timespec *now)
{
    (void)clock;
    *now = (struct timespec){.tv_sec = (time_t)seconds};
    return 0;
}

static size_t resident_bytes(void)
{
    struct oct_stats stats;

    oct_get_stats(&stats);
    return stats.resident_bytes;
}

static void cycle(void)
{
    void *blocks[CYCLE_BYTES / (4 * MIB)];

    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        CHECK(blocks[i] = oct_malloc(4 * MIB));
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        oct_free(blocks[i]);
}

static void *earn_an_allowance(void *unused)
{
    if (test_is_checking())
        test_unsupported("checking has a footprint of its own");
    for (int i = 0; i < 5; i++)
        cycle();
    CHECK_AT_MOST(CYCLE_BYTES, resident_bytes());
    return unused;
}

/* More than a thread's cache serves. */
static void allocate_a_little(void)
{
    for (int i = 0; i < 10; i++)
        CHECK(oct_malloc(20 * KIB));
}

static void an_allowance_in_use_is_kept(void)
{
    earn_an_allowance(NULL);
    for (int i = 0; i < 30; i++, seconds++) {
        cycle();
        CHECK_AT_MOST(CYCLE_BYTES, resident_bytes());
    }
}

static void an_allowance_goes_at_the_first_call_after_a_sleep(void)
{
    earn_an_allowance(NULL);
    seconds += 10;
    allocate_a_little();
    CHECK_AT_MOST(resident_bytes(), LITTLE);
}

static void an_allowance_goes_though_waiting_blocks_could_serve(void)
{
    earn_an_allowance(NULL);
    seconds += 10;
    for (int i = 0; i < 10; i++)
        CHECK(oct_malloc(4 * MIB));
    CHECK_AT_MOST(resident_bytes(), 40 * MIB + LITTLE);
}

static void another_threads_allowance_decays_while_this_one_works(void)
{
    pthread_t thread;

    allocate_a_little();
    CHECK(!pthread_create(&thread, NULL, earn_an_allowance, NULL) && !pthread_join(thread, NULL));
    for (int i = 0; i < 30; i++, seconds++)
        allocate_a_little();
    CHECK_AT_MOST(resident_bytes(), LITTLE);
}

int main(void)
{
    RUN(an_allowance_in_use_is_kept);
    RUN(an_allowance_goes_at_the_first_call_after_a_sleep);
    RUN(an_allowance_goes_though_waiting_blocks_could_serve);
    RUN(another_threads_allowance_decays_while_this_one_works);
}
