/* Which addresses a walk may read. No libc call tells a thread's stack without allocating or
 * locking, so it is found from its top, page by page, as far down as the thread has been seen. */
#ifndef OCT_STACK_BOUNDS_H
#define OCT_STACK_BOUNDS_H

#include "base/base.h"

#define PROBE_SIZE (4 * KIB) /* no page is smaller */
#define TOP_SLACK  64        /* so much above `top` is readable too */

#define READS_STACKS __attribute__((no_sanitize("address", "thread")))

/* [low, top) is the thread's own stack, and stays readable while the thread lives. All zeros is
 * a start. */
struct stack_bounds {
    uintptr_t low, top;
    bool is_whole; /* the page below `low` was found closed */
};

ALWAYS_INLINE bool is_on_own_stack(const struct stack_bounds *bounds, uintptr_t address)
{
    return address - bounds->low < bounds->top - bounds->low;
}

/* Extends the bounds to `sp`, unless that is on another stack: a coroutine's or a signal's. */
void oct_stack_bounds_reach(struct stack_bounds *bounds, uintptr_t sp);

#endif
