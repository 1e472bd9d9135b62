/* A library that allocates under a mutex, and guards that across fork. */
#include "guarded.h"

#include <pthread.h>
#include <stdlib.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void lock(void)
{
    pthread_mutex_lock(&mutex);
}

static void unlock(void)
{
    pthread_mutex_unlock(&mutex);
}

__attribute__((constructor(101))) static void start(void)
{
    pthread_atfork(lock, unlock, unlock);
}

/* Blocks of this size come from an arena, under its lock. */
void guarded_work(void)
{
    lock();
    for (int i = 0; i < 20; i++)
        free(malloc(4 << 20));
    unlock();
}
