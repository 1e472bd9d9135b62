/* Threads, for every back end but Windows. */
#include "os.h"

#ifdef __FreeBSD__
#include <pthread_np.h>
#elif OCT_OS_WASM
#include <emscripten/stack.h>
#endif

static pthread_key_t exit_key;
static void (*exit_handler)(void);

/* The value is not to be trusted: glibc may leave that of an earlier thread on the same stack. */
static void on_thread_exit(void *value)
{
    (void)value;
    exit_handler();
}

bool oct_os_watch_threads(void (*exits)(void))
{
    exit_handler = exits;
    return !OCT_HAS_THREADS || pthread_key_create(&exit_key, on_thread_exit) == 0;
}

bool oct_os_watch_this_thread(void)
{
    return !OCT_HAS_THREADS || pthread_setspecific(exit_key, &exit_key) == 0;
}

int oct_os_hold_cancellation(void)
{
    int state = 0;

    if (OCT_HAS_THREADS)
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
    return state;
}

void oct_os_restore_cancellation(int state)
{
    if (OCT_HAS_THREADS)
        pthread_setcancelstate(state, &state);
}

void oct_system_lock(oct_mutex *mutex)
{
    pthread_mutex_lock(mutex);
}

void oct_system_unlock(oct_mutex *mutex)
{
    pthread_mutex_unlock(mutex);
}

/* POSIX has no call for this, so each libc has its own. */
bool oct_system_stack(char **lowest, size_t *size)
{
#ifdef __APPLE__
    *size = pthread_get_stacksize_np(pthread_self());
    *lowest = (char *)pthread_get_stackaddr_np(pthread_self()) - *size;
#elif OCT_OS_WASM
    *lowest = (char *)emscripten_stack_get_end();
    *size = emscripten_stack_get_base() - emscripten_stack_get_end();
#else
    pthread_attr_t attributes;
    void *start = NULL;

#ifdef __FreeBSD__
    if (pthread_attr_init(&attributes) != 0)
        return false;
    pthread_attr_get_np(pthread_self(), &attributes);
#else
    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
        return false;
#endif
    pthread_attr_getstack(&attributes, &start, size);
    pthread_attr_destroy(&attributes);
    *lowest = start;
#endif
    return *size > 0;
}
