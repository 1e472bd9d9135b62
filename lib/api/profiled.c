/* realloc while the heap is profiled. */
#include "profiled.h"

#include "api.h"
#include "fast.h"
#include "os/options.h"

/* A buffer that grows by a few bytes at a time would be sampled at every step. It keeps its sample
 * and that sample's size until its capacity changes, unless the profile is to be exact. */
static bool is_small_step(const struct span *large, size_t size)
{
    return large && size > SEGMENT_SIZE && load_relaxed(large->capacity) - size < COLOUR_ROOM &&
           load_relaxed(oct_options.profile_rate) > 1;
}

void *oct_realloc_profiled(void *block, size_t size)
{
    struct cache *cache = oct_thread.cache;
    size_t kind = own_kind_at(block), capacity = cache->magazines[kind].size;
    void *moved;

    if (!cache_vouches_for(block, kind))
        return is_small_step(large_at(block, kind), size) ? block
                                                          : oct_realloc_into(NULL, block, size);
    if (stays_put(size, capacity) && sampler_skips(&cache->sampler, size) &&
        !may_be_sample(block)) {
        cache->sampler.countdown -= size;
        return block;
    }
    if (size <= capacity || !is_small(size) || !pop_unsampled(binary_class_of(size), size, &moved))
        return oct_realloc_into(NULL, block, size);
    memcpy(moved, block, capacity);
    oct_free_slow(block, kind, NULL);
    return moved;
}
