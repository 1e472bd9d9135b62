/* While the heap is profiled, the inline paths all fail. These serve from the cache what is no
 * sample, and leave the rest to the heap layer, which tells the profiler. */
#ifndef OCT_PROFILED_H
#define OCT_PROFILED_H

#include "base/profile_hooks.h"
#include "core/cache.h"

/* It fails unless profiling is on, for the countdown is then 0. */
ALWAYS_INLINE bool pop_unsampled(size_t size_class, size_t size, void **block)
{
    struct sampler *sampler = &oct_thread.cache->sampler;

    if (!sampler_skips(sampler, size) || UNLIKELY(!cache_pop(size_class, block)))
        return false;
    sampler->countdown -= size;
    return true;
}

ALWAYS_INLINE bool push_unsampled(void *block, size_t kind)
{
    return !may_be_sample(block) && LIKELY(cache_push(oct_thread.cache, block, kind));
}

/* Neither `block` nor `size` is 0. */
void *oct_realloc_profiled(void *block, size_t size);

#endif
