/* Threads by the thousand, and threads that only free. */
#include "crowd.h"

#include <errno.h>
#include <limits.h>
#include <octavo-system.h>
#include <signal.h>
#include <sys/time.h>

/* 32-bit Windows reserves 2 MiB of its 2 GiB of addresses for each stack, whatever is asked. */
#define MOST_THREADS (OCT_OS_WINDOWS && sizeof(void *) == 4 ? 400 : 1000)

static void check_all_comes_back(void)
{
    clear_the_table();
    CHECK_EQUAL(oct_check_heap(), 0);
    oct_malloc_trim(0);
    /* Each segment that stays holds a whole page. */
    size_t most = oct_page_size() > OCT_SEGMENT_SIZE ? 4 * MIB : 2 * MIB;
    CHECK_AT_MOST(stats_now().resident_bytes, allowance(most));
}

static void trade_together(size_t number)
{
    (void)number;
    crowd_meet();
    for (int i = 0; i < 200; i++)
        trade(64 * KIB);
    use_a_zone();
    crowd_meet();
}

static void a_thousand_threads_at_once(void)
{
    crowd_start(test_scaled(MOST_THREADS), trade_together);
    crowd_meet();
    crowd_meet();
    crowd_join();
    check_all_comes_back();
}

static void trade_briefly(size_t number)
{
    static atomic_uint visits;

    test_seed(number + visits++);
    for (int i = 0; i < 12; i++)
        trade(KIB);
}

static void a_hundred_thousand_threads_in_turn(void)
{
    /* Wine is an emulator in this: it takes milliseconds to start a thread. */
    const size_t together = 50, rounds = (OCT_OS_WINDOWS ? 5000 : test_scaled(100000)) / together;

    for (size_t round = 0; round < rounds; round++) {
        crowd_start(together, trade_briefly);
        crowd_join();
    }
    CHECK_AT_MOST(stats_now().peak_bytes, allowance(32 * MIB));
    check_all_comes_back();
}

static void trade_and_use_zones(size_t number)
{
    (void)number;
    crowd_meet();
    for (size_t i = test_scaled(10000); i > 0; i--) {
        trade(i % 100 ? 2 * KIB : MIB);
        if (i % 200 == 0)
            use_a_zone();
    }
}

static void far_more_threads_than_processors(void)
{
    crowd_start(128, trade_and_use_zones);
    crowd_meet();
    crowd_join();
    check_all_comes_back();
}

static void churn_twice(size_t number)
{
    void *blocks[64] = {NULL};

    (void)number;
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = test_scaled(100000); i > 0; i--) {
            void **block = &blocks[test_random_below(COUNT_OF(blocks))];
            oct_free(*block);
            CHECK(*block = oct_malloc(16 + test_random_below(241)));
        }
        crowd_meet();
        crowd_meet();
    }
}

/* Fewer than one lock in a hundred calls, and hardly a system call. */
static void warm_threads_leave_each_other_alone(void)
{
    const size_t threads = 24;
    struct oct_stats stats[2];

    if (test_is_checking())
        test_unsupported("checking has a shared quarantine");
    crowd_start(threads, churn_twice);
    for (int pass = 0; pass < 2; pass++) {
        crowd_meet();
        stats[pass] = stats_now();
        crowd_meet();
    }
    crowd_join();
    CHECK_AT_MOST(stats[1].locks_taken - stats[0].locks_taken, threads * test_scaled(100000) / 50);
    CHECK_AT_MOST(stats[1].system_requests - stats[0].system_requests, threads);
}

enum {
    CONSUMERS = 8,
    ROUNDS = 40
};

static void *goods[CONSUMERS][1000];

static void only_free(size_t number)
{
    for (int round = 0; round < ROUNDS; round++) {
        crowd_meet();
        for (size_t i = 0; i < COUNT_OF(goods[number]); i++)
            oct_free(goods[number][i]);
        crowd_meet();
    }
}

/* A round's goods come to 20 MiB or so. */
static void threads_that_only_free_hoard_nothing(void)
{
    size_t early = 0;

    crowd_start(CONSUMERS, only_free);
    for (int round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < COUNT_OF(goods[0]); i++)
            for (size_t consumer = 0; consumer < CONSUMERS; consumer++)
                CHECK(goods[consumer][i] = oct_malloc(test_random_size(20 * KIB)));
        crowd_meet();
        crowd_meet();
        if (round == ROUNDS / 4)
            early = stats_now().peak_bytes;
    }
    CHECK_AT_MOST(stats_now().peak_bytes, allowance(early + early / 4));
    crowd_join();
    check_all_comes_back();
}

static size_t calls_before_idling;

/* So that the pages which the calls need there are not counted as heap. */
static __attribute__((noinline)) void touch_the_stack(void)
{
    char frames[16 * KIB];

    test_fill(frames, sizeof frames, 0);
}

static void work_and_idle(size_t number)
{
    (void)number;
    touch_the_stack();
    crowd_meet();
    crowd_meet();
    for (size_t i = 0; i < calls_before_idling; i++)
        trade(64);
    crowd_meet();
    crowd_meet();
}

static size_t bytes_per_idle_thread(size_t calls)
{
    const size_t threads = MOST_THREADS;

    test_resident_bytes();
    oct_set_option("huge_pages", "0"); /* an arena's next one is no thread's cost */
    calls_before_idling = calls;
    crowd_start(threads, work_and_idle);
    crowd_meet();
    size_t before = test_resident_bytes();
    crowd_meet();
    crowd_meet();
    size_t after = test_resident_bytes();
    crowd_meet();
    crowd_join();
    return after > before ? (after - before) / threads : 0;
}

static void a_thread_with_one_block_holds_next_to_nothing(void)
{
    CHECK_AT_MOST(bytes_per_idle_thread(1), (test_is_checking() ? 40 : 2) * KIB);
}

static void an_idle_thread_holds_little(void)
{
    CHECK_AT_MOST(bytes_per_idle_thread(100), (test_is_checking() ? 72 : 24) * KIB);
}

static void *hoard[256 * 1024];
static bool producer_stays;

static void fill_the_hoard(void)
{
    for (size_t i = 0; i < COUNT_OF(hoard); i++) {
        CHECK(hoard[i] = oct_malloc(1000));
        *(char *)hoard[i] = 1;
    }
}

static void free_the_hoard(void)
{
    for (size_t i = 0; i < COUNT_OF(hoard); i++)
        oct_free(hoard[i]);
}

static void produce(size_t number)
{
    (void)number;
    fill_the_hoard();
    crowd_meet();
    if (producer_stays)
        crowd_meet();
}

/* The main thread frees another's 256 MiB, and then wants as much. The other's arena may keep its
 * allowance of free memory. */
static void check_takeover(void)
{
    size_t start = test_resident_bytes();

    for (int i = 0; i < 100; i++)
        trade(100);
    crowd_start(1, produce);
    crowd_meet();
    if (!producer_stays)
        crowd_join();
    free_the_hoard();
    fill_the_hoard();
    CHECK_AT_MOST(test_resident_bytes(), start + allowance(320 * MIB));
    free_the_hoard();
    oct_malloc_trim(0);
    CHECK_AT_MOST(test_resident_bytes(), start + allowance(4 * MIB));
}

static void an_ended_threads_memory_serves_others(void)
{
    check_takeover();
}

static void a_sleeping_threads_memory_serves_others(void)
{
    producer_stays = true;
    check_takeover();
}

static void threads_work_with_no_key_left(void)
{
    pthread_key_t key;

    if (OCT_OS_WINDOWS)
        test_unsupported("Octavo takes no key on Windows");
    while (pthread_key_create(&key, NULL) == 0)
        continue;
    for (int round = 0; round < 20; round++) {
        crowd_start(4, trade_briefly);
        crowd_join();
    }
    check_all_comes_back();
}

static void *use_every_path(void *finished)
{
    for (int i = 0; i < 2000; i++)
        trade(i % 10 ? 8 * KIB : 4 * MIB);
    use_a_zone();
    oct_free(oct_realloc(oct_calloc(3, MIB), 30 * MIB));
    oct_malloc_trim(0);
    CHECK_EQUAL(oct_check_heap(), 0);
    *(bool *)finished = true;
    return NULL;
}

static void the_smallest_stack_will_do(void)
{
    pthread_attr_t attributes;
    pthread_t thread;
    bool finished = false;

    if (test_is_under_tsan())
        test_unsupported("ThreadSanitizer needs a large stack");
    pthread_attr_init(&attributes);
    CHECK_EQUAL(pthread_attr_setstacksize(&attributes, (size_t)PTHREAD_STACK_MIN + 16 * KIB), 0);
    CHECK_EQUAL(pthread_create(&thread, &attributes, use_every_path, &finished), 0);
    CHECK(pthread_join(thread, NULL) == 0 && finished);
}

static void trade_until_told(size_t number)
{
    (void)number;
    while (!crowd_is_leaving)
        trade(MIB);
}

static void *work_while_cancelled(void *finished)
{
    pthread_cancel(pthread_self());
    use_every_path(finished);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
    return NULL;
}

static void no_call_is_a_cancellation_point(void)
{
    pthread_t thread;
    bool finished = false;

    crowd_start(4, trade_until_told);
    CHECK_EQUAL(pthread_create(&thread, NULL, work_while_cancelled, &finished), 0);
    CHECK(pthread_join(thread, NULL) == 0 && finished);
    crowd_join();
}

static atomic_uint signals;

static void count_signal(int number)
{
    (void)number;
    signals++;
}

/* Without SA_RESTART, a wait for a lock is cut short with EINTR. */
static void signals_disturb_no_call(void)
{
    sigaction(SIGVTALRM, &(struct sigaction){.sa_handler = count_signal}, NULL);
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL);
    crowd_start(8, trade_until_told);
    errno = EDOM;
    while (signals < 30) {
        trade(MIB);
        oct_malloc_trim(0);
        CHECK_EQUAL(errno, EDOM);
    }
    crowd_join();
    check_all_comes_back();
}

int main(void)
{
    RUN(a_thousand_threads_at_once);
    RUN(a_hundred_thousand_threads_in_turn);
    RUN(far_more_threads_than_processors);
    RUN(warm_threads_leave_each_other_alone);
    RUN(threads_that_only_free_hoard_nothing);
    RUN(a_thread_with_one_block_holds_next_to_nothing);
    RUN(an_idle_thread_holds_little);
    RUN(an_ended_threads_memory_serves_others);
    RUN(a_sleeping_threads_memory_serves_others);
    RUN(threads_work_with_no_key_left);
    RUN(the_smallest_stack_will_do);
    RUN(no_call_is_a_cancellation_point);
    RUN(signals_disturb_no_call);
}
