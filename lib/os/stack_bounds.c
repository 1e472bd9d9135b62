/* Finding a thread's stack. */
#include "stack_bounds.h"

#include "kernel.h"
#include "os.h"

#include <pthread.h>
#include <sys/auxv.h>

/* A stack pointer further than this below the known part is taken for another stack's. Linux keeps
 * other mappings at least 128 MiB below the first thread's top. */
#define LONGEST_STEP (8 * MIB)

/* The kernel leaves the AT_RANDOM bytes above the first thread's frames, and libc puts any other
 * thread's descriptor above its stack, in the same mapping. */
static uintptr_t find_top(void)
{
    bool is_first = kernel(SYS_gettid, 0, 0, 0, 0, 0) == kernel(SYS_getpid, 0, 0, 0, 0, 0);

    return round_down(is_first ? getauxval(AT_RANDOM) : (uintptr_t)pthread_self(), TOP_SLACK);
}

void oct_stack_bounds_reach(struct stack_bounds *bounds, uintptr_t sp)
{
    if (!bounds->top) {
        uintptr_t top = find_top();

        *bounds = (struct stack_bounds){top, top, false};
    }
    while (!bounds->is_whole && bounds->low - sp - 1 < LONGEST_STEP) {
        uintptr_t page = round_down(bounds->low - 1, PROBE_SIZE);

        if (oct_os_is_readable((const void *)page))
            bounds->low = page;
        else
            bounds->is_whole = true;
    }
}
