/* How many arenas the threads get. */
#include "test.h"

#include <octavo.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define THREADS 140

static pthread_barrier_t meeting;

static void *work(void *pinned)
{
    cpu_set_t set;

    CPU_ZERO(&set);
    CPU_SET((size_t)sched_getcpu(), &set);
    CHECK(!pinned || sched_setaffinity(0, sizeof set, &set) == 0);
    for (int i = 0; i < 50; i++)
        oct_free(oct_malloc(40));
    pthread_barrier_wait(&meeting);
    for (;;)
        pause();
    return NULL;
}

/* Statistics take every lock, and each arena has some. */
static size_t count_locks(bool pinned)
{
    struct oct_stats before, after;
    pthread_t thread;

    pthread_barrier_init(&meeting, NULL, 2);
    for (int i = 0; i < THREADS; i++) {
        CHECK_EQUAL(pthread_create(&thread, NULL, work, pinned ? &thread : NULL), 0);
        pthread_barrier_wait(&meeting);
    }
    oct_get_stats(&before);
    oct_get_stats(&after);
    return after.locks_taken - before.locks_taken;
}

static void pinned_threads_get_as_many_as_others(void)
{
    size_t *unpinned = mmap(NULL, KIB, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pid_t child = fork();

    if (child == 0) {
        *unpinned = count_locks(false);
        _exit(0);
    }
    CHECK(waitpid(child, NULL, 0) == child && *unpinned > 0);
    CHECK_EQUAL(count_locks(true), *unpinned);
}

int main(void)
{
    RUN(pinned_threads_get_as_many_as_others);
}
