/* The library's lock. */
#include "toolbox.h"

#include <pthread.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local unsigned depth;

void octt_lock(void)
{
    if (depth++ == 0)
        pthread_mutex_lock(&mutex);
}

void octt_unlock(void)
{
    if (--depth == 0)
        pthread_mutex_unlock(&mutex);
}

__attribute__((constructor)) static void hold_across_fork(void)
{
    static struct oct_fork_handlers handlers = {octt_lock, octt_unlock, octt_unlock, NULL};
    oct_at_fork(&handlers);
}
