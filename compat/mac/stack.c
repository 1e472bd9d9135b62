/* The calls that measure this thread's stack. */
#include "heap.h"

/* Kept back for a signal handler's frame and the system's own rounding. */
#define MARGIN 4096

static OCT_THREAD_LOCAL struct {
    char *lowest;
    size_t size;
} stacks;
#define stack OCT_OWN(stacks)

/* libc may call malloc here, so no lock is held and the result code is put back. */
static void find_stack(void)
{
    OSErr saved = MemErr;
    if (!stack.lowest && !oct_system_stack(&stack.lowest, &stack.size))
        stack.lowest = NULL;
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

OCT_WEAK Ptr LMGetCurStackBase(void)
{
    find_stack();
    return stack.lowest ? stack.lowest + stack.size : __builtin_frame_address(0);
}
