/* No order of calls in a thread's life leaves its cache behind. */
#include "test.h"

#include <limits.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>

#define BURST 20

/* When a thread makes its calls: 0 for its body, else that round of its destructors. */
struct request {
    size_t calls, round;
    size_t rounds_seen;
};

static pthread_key_t key;
static sem_t go, done;
static struct request requests[BURST];

static void act(struct request *request)
{
    void *block = NULL;

    if (request->rounds_seen++ < request->round) {
        pthread_setspecific(key, request);
        return;
    }
    for (size_t call = 0; call < request->calls; call++) {
        void *next = call % 2 ? NULL : malloc((size_t)16 << call % 12);

        free(block);
        block = next;
    }
    free(block);
    sem_post(&done);
}

static void destroy(void *request)
{
    act(request);
}

static void *serve(void *request)
{
    sem_wait(&go);
    act(request);
    return NULL;
}

static void serve_bursts(size_t threads, size_t latest_round)
{
    pthread_attr_t detached;
    pthread_t thread;

    pthread_attr_init(&detached);
    pthread_attr_setdetachstate(&detached, PTHREAD_CREATE_DETACHED);
    for (size_t made = 0; made < threads; made += BURST) {
        for (size_t i = 0; i < BURST; i++) {
            requests[i] =
                (struct request){test_random_below(21), test_random_below(latest_round + 1), 0};
            CHECK_EQUAL(pthread_create(&thread, &detached, serve, &requests[i]), 0);
        }
        for (size_t i = 0; i < BURST; i++)
            sem_post(&go);
        for (size_t i = 0; i < BURST; i++)
            sem_wait(&done);
    }
}

/* TEST_THREADS sets how many there are. */
static void check_memory_stays_flat(size_t latest_round)
{
    const char *threads = getenv("TEST_THREADS");

    test_resident_bytes();
    CHECK(pthread_key_create(&key, destroy) == 0 && sem_init(&go, 0, 0) == 0 &&
          sem_init(&done, 0, 0) == 0);
    serve_bursts(2000, latest_round);

    size_t before = test_resident_bytes();
    serve_bursts(threads ? strtoul(threads, NULL, 10) : 20000, latest_round);
    CHECK_AT_MOST(test_resident_bytes(), before + (test_is_checking() ? 16 : 4) * MIB);
}

/* libc frees other threads' stacks' records after the destructors. */
static void detached_threads_leave_nothing(void)
{
    check_memory_stays_flat(0);
}

static void nor_do_calls_in_any_round_of_destructors(void)
{
    check_memory_stays_flat(PTHREAD_DESTRUCTOR_ITERATIONS);
}

int main(void)
{
    RUN(detached_threads_leave_nothing);
    RUN(nor_do_calls_in_any_round_of_destructors);
}
