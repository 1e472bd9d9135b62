/* The workloads of the Mac's handles. */
#include "mac-calls.h"
#include "patterns.h"

#include <MacMemory.h>
#include <err.h>
#include <stdbool.h>
#include <stdlib.h>

static void *dereference(void *handle)
{
    return *(Handle)handle;
}

static void *set_size(void *handle, size_t size, size_t step)
{
    SetHandleSize(handle, (Size)(size + step));
    return MemError() == noErr ? handle : NULL;
}

static void *add_bytes(void *handle, size_t size, size_t step)
{
    (void)size;
    return PtrAndHand(filler, handle, (long)step) == noErr ? handle : NULL;
}

#define HANDLE_CALLS(extend) ((struct calls){make_handle, drop_handle, extend, dereference})

static size_t churn_handles(struct job job)
{
    return churn(job, HANDLE_CALLS(NULL));
}

static size_t batch_handles(struct job job)
{
    return batch(job, HANDLE_CALLS(NULL), SAME_ORDER);
}

static size_t grow_handles(struct job job)
{
    return grow(job, HANDLE_CALLS(set_size));
}

static size_t append_to_handles(struct job job)
{
    return grow(job, HANDLE_CALLS(add_bytes));
}

/* Puts a question with `live` handles alive. It is asked of equally many of them, however many
   there are, so that the processor's caches do not decide the result. */
PATTERN size_t ask(struct job job, bool (*answers_well)(Handle handle))
{
    enum {
        ASKED = 128
    };
    void **handles = make_blocks(&job, HANDLE_CALLS(NULL));
    Handle asked[ASKED];
    for (size_t i = 0; i < ASKED; i++)
        asked[i] = handles[random_below(&job, job.live)];

    start_clock();
    for (size_t op = 0; op < job.ops; op++)
        if (!answers_well(asked[op % ASKED]))
            errx(EXIT_FAILURE, "wrong answer from the Memory Manager");
    return job.ops;
}

static bool recovers(Handle handle)
{
    return RecoverHandle(*handle) == handle;
}

static bool has_room(Handle handle)
{
    (void)handle;
    return FreeMem() > 0;
}

static bool has_no_error(Handle handle)
{
    (void)handle;
    return MemError() == noErr;
}

static size_t ask_recover_handle(struct job job)
{
    return ask(job, recovers);
}

static size_t ask_free_mem(struct job job)
{
    return ask(job, has_room);
}

static size_t ask_mem_error(struct job job)
{
    return ask(job, has_no_error);
}

const struct kernel kernels[] = {
    {"churn", churn_handles},
    {"batch", batch_handles},
    {"grow", grow_handles},
    {"append", append_to_handles},
    {"recover-handle", ask_recover_handle},
    {"free-mem", ask_free_mem},
    {"mem-error", ask_mem_error},
    {NULL, NULL},
};
