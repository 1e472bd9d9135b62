/* The library's lock. */
#include "toolbox.h"

#include <pthread.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local unsigned depth;

/* This lock comes before the Memory Manager's, so its handlers must be the later ones. A
 * constructor would run too early in a static link. */
static void hold_across_fork(void)
{
    static struct oct_fork_handlers handlers = {octt_lock, octt_unlock, octt_unlock, NULL};
    oct_at_fork(&handlers);
}

void octt_lock(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, hold_across_fork);
    if (depth++ == 0)
        pthread_mutex_lock(&mutex);
}

void octt_unlock(void)
{
    if (--depth == 0)
        pthread_mutex_unlock(&mutex);
}
