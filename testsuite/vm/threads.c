/* See threads.h. Only the thread whose turn it is touches any of the VM's data. */
#include "threads.h"

#include "failure.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum {
    STACK_SIZE = 256 * 1024,
    SPINS = 1000 /* a turn often comes back sooner than a thread could sleep and wake */
};

static struct worker {
    pthread_t thread;
    _Alignas(8) sem_t baton;
    bool running;
} workers[MOST_THREADS];

static int (*take_turn)(int thread);
static int running = 1, peak = 1;

static void await_turn(int self)
{
    for (int i = 0; i < SPINS; i++)
        if (sem_trywait(&workers[self].baton) == 0)
            return;
    while (sem_wait(&workers[self].baton) != 0)
        continue;
}

static void pass_turn(int thread);

static void *work(void *number)
{
    int self = (int)(intptr_t)number;
    for (await_turn(self); workers[self].running; await_turn(self)) {
        int next = take_turn(self);
        pass_turn(next == NO_THREAD ? 0 : next);
    }
    return NULL;
}

static void start(int thread)
{
    struct worker *worker = &workers[thread];
    sem_init(&worker->baton, 0, 0);
    worker->running = true;
    if (thread == 0)
        return;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    int error = pthread_create(&worker->thread, &attributes, work, (void *)(intptr_t)thread);
    if (error)
        fail(EXIT_TROUBLE, "cannot start thread %d: %s", thread, strerror(error));
    pthread_attr_destroy(&attributes);
    if (++running > peak)
        peak = running;
}

static void pass_turn(int thread)
{
    if (!workers[thread].running)
        start(thread);
    sem_post(&workers[thread].baton);
}

void threads_run(int (*turn)(int thread))
{
    take_turn = turn;
    if (!workers[0].running)
        start(0);
    for (int next = 0; (next = turn(0)) != NO_THREAD; await_turn(0))
        pass_turn(next);
}

void threads_join(int thread)
{
    struct worker *worker = &workers[thread];
    if (thread == 0 || !worker->running)
        return;
    worker->running = false;
    sem_post(&worker->baton);
    pthread_join(worker->thread, NULL);
    sem_destroy(&worker->baton);
    running--;
}

int threads_peak(void)
{
    return peak;
}
