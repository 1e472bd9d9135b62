/* The calls that measure this thread's stack. */
#include "heap.h"

#include <pthread.h>

/* Kept back for a signal handler's frame and the system's own rounding. */
#define MARGIN 4096

static __thread struct {
    char *lowest;
    size_t size;
} stack;

/* libc may call malloc here, so no lock is held and the result code is put back. */
static void find_stack(void)
{
    pthread_attr_t attributes;
    OSErr saved = MemErr;
    if (!stack.lowest && pthread_getattr_np(pthread_self(), &attributes) == 0) {
        void *lowest = NULL;
        pthread_attr_getstack(&attributes, &lowest, &stack.size);
        pthread_attr_destroy(&attributes);
        stack.lowest = lowest;
    }
    MemErr = saved;
}

/* On a stack that libc does not know, such as a coroutine's, the only safe answer is 0. */
long StackSpace(void)
{
    find_stack();
    size_t unused = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)stack.lowest;
    MemErr = noErr;
    return unused > MARGIN && unused <= stack.size ? as_figure(unused - MARGIN) : 0;
}

__attribute__((weak)) Ptr LMGetCurStackBase(void)
{
    find_stack();
    return stack.lowest ? stack.lowest + stack.size : __builtin_frame_address(0);
}
