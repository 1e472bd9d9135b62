/* The lock, the start-up and the per-thread result code. */
#include "entry.h"

#include <pthread.h>

__thread OSErr MemErr;
__thread struct thread octm_thread;
bool octm_checking;

static const size_t off;
const volatile size_t *octm_scrambling = &off, *octm_purging_always = &off;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

/* The lock nests, so that fork handlers and error handlers may make calls. */
void octm_acquire(void)
{
    if (octm_thread.lock_depth++ == 0)
        pthread_mutex_lock(&mutex);
}

void octm_release(void)
{
    if (--octm_thread.lock_depth == 0)
        pthread_mutex_unlock(&mutex);
}

void octm_blame(const void *caller)
{
    octm_thread.caller = caller;
    oct_blame(caller);
}

void octm_start_up(void)
{
    if (octm_scrambling != &off)
        return;
    octm_checking = oct_is_checking();
    octm_scrambling = oct_watch_option("mac_scramble");
    octm_purging_always = oct_watch_option("mac_purge");
}

__attribute__((constructor)) static void load(void)
{
    static struct oct_fork_handlers handlers = {octm_acquire, octm_release, octm_release, NULL};
    octm_start_up();
    oct_at_fork(&handlers);
}

OSErr MemError(void)
{
    return MemErr;
}
ALIAS(LMGetMemErr, MemError);

void LMSetMemErr(OSErr value)
{
    MemErr = value;
}
