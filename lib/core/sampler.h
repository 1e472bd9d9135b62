/* A thread's progress towards its next sample for the heap profile; see profile/sampler.c. */
#ifndef OCT_SAMPLER_H
#define OCT_SAMPLER_H

#include "os/stack_bounds.h"

struct sampler {
    size_t countdown; /* bytes that the thread may allocate before its next sample */
    size_t rest;      /* from that sample to the end of its window; 0 before the first */
    uint32_t random;
    struct stack_bounds bounds;
};

/* Whether no sample falls among the next `size` bytes. Never so for oct_no_cache's sampler. */
ALWAYS_INLINE bool sampler_skips(const struct sampler *sampler, size_t size)
{
    return LIKELY(size < sampler->countdown);
}

#endif
