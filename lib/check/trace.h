/* Call stacks, from the compiler's unwinder. */
#ifndef OCT_CHECK_TRACE_H
#define OCT_CHECK_TRACE_H

#include "base/base.h"

#define MOST_FRAMES 64

/* Return addresses, innermost first. */
struct trace {
    size_t depth;
    uintptr_t frames[MOST_FRAMES];
};

/* Takes up to `depth` frames, starting with the one that `caller` lies in; with no caller, at the
 * instruction that a signal interrupted. If there is no such frame it takes `caller` alone, and
 * returns false. */
bool oct_trace_capture(struct trace *trace, const void *caller, size_t depth);

#endif
