/* The bodies of malloc, free, calloc and realloc. They are inline so that the libc names and the
 * oct_ names each get a copy, with no jump between them; whatever is not fast is a tail call.
 * They allocate from oct_thread.front, and no magazine takes a sample, so they need no test for the
 * heap profiler. */
#ifndef OCT_FAST_H
#define OCT_FAST_H

#include "check/checked.h"
#include "core/cache.h"

#include <string.h>

void *oct_malloc_slow(size_t size);
void *oct_malloc_large(size_t size);
void *oct_calloc_slow(size_t size);
/* `kind` is the map's for the block. `zone` is NULL but for the zone calls. */
void oct_free_slow(void *block, size_t kind, oct_zone *zone);
/* `block` is not NULL. In the first, the cache vouches for it, and it does not stay put. */
void *oct_realloc_small(void *block, size_t size, size_t size_class);
void *oct_realloc_slow(void *block, size_t size);

ALWAYS_INLINE bool front_pop(size_t size_class, void **block)
{
    return magazine_pop(&oct_thread.front->magazines[size_class], block);
}

/* While the heap is profiled front_pop fails, and this serves what is no sample. At other times the
 * countdown is 0. */
ALWAYS_INLINE bool pop_unsampled(size_t size_class, size_t size, void **block)
{
    struct sampler *sampler = &oct_thread.cache->sampler;

    if (!sampler_skips(sampler, size) || UNLIKELY(!cache_pop(size_class, block)))
        return false;
    sampler->countdown -= size;
    return true;
}

ALWAYS_INLINE void *fast_malloc(size_t size)
{
    if (OCT_CHECKING)
        return oct_checked_malloc(size, CALLER);

    void *block;

    if (UNLIKELY(!is_small(size)))
        return oct_malloc_large(size);

    size_t size_class = class_of(size);
    if (LIKELY(front_pop(size_class, &block)) || pop_unsampled(size_class, size, &block))
        return block;
    return oct_malloc_slow(size);
}

ALWAYS_INLINE void free_unchecked(void *block, oct_zone *zone)
{
    size_t kind = own_kind_at(block);

    if (UNLIKELY(!cache_push(oct_thread.cache, block, kind)))
        oct_free_slow(block, kind, zone);
}

ALWAYS_INLINE void fast_free(void *block)
{
    if (OCT_CHECKING)
        oct_checked_free(block, CALLER);
    else
        free_unchecked(block, NULL);
}

/* SIZE_MAX, which no call can serve, if the product overflows. */
ALWAYS_INLINE size_t product(size_t count, size_t size)
{
    size_t total;

    return __builtin_mul_overflow(count, size, &total) ? SIZE_MAX : total;
}

ALWAYS_INLINE void *fast_calloc(size_t count, size_t size)
{
    if (OCT_CHECKING)
        return oct_checked_calloc(product(count, size), CALLER);

    void *block;

    size = product(count, size);
    if (LIKELY(is_small(size)) && LIKELY(front_pop(class_of(size), &block)))
        return memset(block, 0, oct_thread.cache->magazines[class_of(size)].size);
    return oct_calloc_slow(size);
}

ALWAYS_INLINE void *fast_realloc(void *block, size_t size)
{
    if (OCT_CHECKING)
        return oct_checked_realloc(block, size, CALLER);

    if (UNLIKELY(!block))
        return fast_malloc(size);

    size_t kind = own_kind_at(block);
    const struct magazine *magazine = &oct_thread.cache->magazines[kind];
    if (kind == KIND_LARGE) {
        const struct span *large = large_at(block, kind);

        if (LIKELY(large && size - SEGMENT_SIZE - 1 < LARGEST_REQUEST &&
                   load_relaxed(large->capacity) - size < oct_thread.cache->realloc_slack))
            return block;
    } else if (LIKELY(magazine_vouches_for(magazine, block))) {
        return LIKELY(size - magazine->least_kept <= magazine->kept_range)
                   ? block
                   : oct_realloc_small(block, size, kind);
    }
    return oct_realloc_slow(block, size);
}

#endif
