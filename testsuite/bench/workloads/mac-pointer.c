/* The workloads of the Mac's pointers. */
#include "mac-calls.h"
#include "patterns.h"

#include <MacMemory.h>

#define POINTER_CALLS ((struct calls){.make = make_pointer, .drop = drop_pointer})

static size_t churn_pointers(struct job job)
{
    return churn(job, POINTER_CALLS);
}

static size_t batch_pointers(struct job job)
{
    return batch(job, POINTER_CALLS, SAME_ORDER);
}

const struct kernel kernels[] = {
    {"churn", churn_pointers},
    {"batch", batch_pointers},
    {NULL, NULL},
};
