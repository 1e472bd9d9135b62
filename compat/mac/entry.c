/* The lock, the start-up and the per-thread result code. */
#include "entry.h"

#include <string.h>

DEFINE_MEM_ERR;
OCT_THREAD_LOCAL struct thread octm_threads;
bool octm_checking;

static const size_t off;
const volatile size_t *octm_scrambling = &off, *octm_purging_always = &off;

static oct_mutex mutex = OCT_MUTEX_INITIALIZER;
_Atomic(enum bias) octm_bias; /* changes under the mutex */
atomic_bool octm_favourite_is_inside;

/* After the barrier, the favourite has either shown that it is inside, or will see the change. */
static NOINLINE void take_mutex(void)
{
    if (octm_thread.is_favourite)
        set_inside(false);
    octm_thread.is_favourite = false;
    oct_system_lock(&mutex);
    if (octm_bias == UNCLAIMED && oct_system_has_barrier()) {
        octm_bias = BIASED;
        octm_thread.is_favourite = true;
        set_inside(true);
        oct_system_unlock(&mutex);
    } else if (octm_bias == BIASED) {
        octm_bias = SHARED;
        oct_system_barrier();
        for (unsigned attempts = 0; octm_favourite_is_inside; attempts++)
            oct_system_yield(attempts);
    }
}

/* The lock nests, so that fork handlers and error handlers may make calls. */
void octm_acquire(void)
{
    if (octm_thread.lock_depth++ == 0 && !enter_by_bias())
        take_mutex();
}

void octm_release(void)
{
    if (--octm_thread.lock_depth > 0)
        return;
    if (LIKELY(octm_thread.is_favourite))
        set_inside(false);
    else
        oct_system_unlock(&mutex);
}

/* A thread that was ending the bias has left the mutex locked. */
static void release_in_child(void)
{
    static const oct_mutex open = OCT_MUTEX_INITIALIZER;

    if (octm_thread.is_favourite)
        memcpy(&mutex, &open, sizeof mutex);
    octm_release();
}

void octm_blame(const void *caller)
{
    octm_thread.caller = caller;
    oct_blame(caller);
}

/* Room of a size that the compiler cannot know makes it restore the stack pointer from the frame
 * pointer, whoever has popped the argument. */
#define RESTORE_STACK_ON_RETURN()                                                                  \
    volatile size_t unknown = 1;                                                                   \
    volatile char *room = __builtin_alloca(unknown)

NOINLINE long octm_call_grow_zone(GrowZoneUPP function, Size needed)
{
    RESTORE_STACK_ON_RETURN();
    long freed = function(needed);
    *room = 0;
    return freed;
}

NOINLINE void octm_call_purge(PurgeUPP procedure, Handle handle)
{
    RESTORE_STACK_ON_RETURN();
    procedure(handle);
    *room = 0;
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
    static struct oct_fork_handlers handlers = {octm_acquire, octm_release, release_in_child, NULL};
    octm_start_up();
    oct_at_fork(&handlers);
}

OSErr *oct_mac_error_address(void)
{
    return &MemErr;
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
