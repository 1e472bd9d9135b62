/* Call stacks, from the compiler's unwinder. */
#include "trace.h"

#include <unwind.h>

#if !OCT_HAS_UNWINDER
#define _Unwind_Backtrace(visit, context)     ((void)(visit), (void)(context))
#define _Unwind_GetIPInfo(frame, interrupted) ((void)(frame), 0)
#endif

/* On 32-bit PowerPC, gcc 12's unwinder has been seen to abort at a signal's frame. */
#if defined __powerpc__ && !defined __powerpc64__
#define UNWINDS_FROM_SIGNALS false
#else
#define UNWINDS_FROM_SIGNALS true
#endif

struct capture {
    struct trace *trace;
    uintptr_t first;
    size_t depth;
};

static _Unwind_Reason_Code take_frame(struct _Unwind_Context *frame, void *context)
{
    struct capture *capture = context;
    struct trace *trace = capture->trace;
    int interrupted = 0;
    uintptr_t address = _Unwind_GetIPInfo(frame, &interrupted);

    if (address == 0)
        return _URC_END_OF_STACK;
    /* An interrupted instruction is made to look like a call, by an address just past its start. */
    if (trace->depth > 0 || (capture->first ? address == capture->first : interrupted))
        trace->frames[trace->depth++] = address + (interrupted != 0);
    return trace->depth == capture->depth ? _URC_END_OF_STACK : _URC_NO_REASON;
}

static atomic_uint exiting;

/* In a static program the unwinder frees its tables at exit, with its lock held. */
__attribute__((destructor)) static void stop_unwinding(void)
{
    store_relaxed(exiting, 1);
}

bool oct_trace_capture(struct trace *trace, const void *caller, size_t depth)
{
    /* The unwinder allocates in a static program, and must not then be entered again. */
    static _Thread_local volatile bool unwinding;
    struct capture capture = {trace, (uintptr_t)caller, clamp_size(depth, 1, MOST_FRAMES)};

    trace->depth = 0;
    if (!unwinding && !load_relaxed(exiting) && (caller || UNWINDS_FROM_SIGNALS)) {
        unwinding = true;
        _Unwind_Backtrace(take_frame, &capture);
        unwinding = false;
    }
    if (trace->depth > 0)
        return true;
    trace->frames[0] = (uintptr_t)caller;
    trace->depth = caller != NULL;
    return false;
}
