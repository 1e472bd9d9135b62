/* The malloc family under its oct_ names, with glibc's rules for errors and odd arguments. */
#include "api.h"
#include "base/check_hooks.h"
#include "base/profile_hooks.h"
#include "fast.h"
#include "heap/foreign.h"
#include "heap/heap.h"
#include "os/options.h"
#include "os/os.h"
#include "process.h"
#include "zone_fast.h"

#include <errno.h>

NO_INLINE void *oct_malloc_slow(size_t size)
{
    return oct_block_alloc(NULL, &(struct request){.size = size});
}

ALWAYS_INLINE void *take_cached_large(struct cache *cache, size_t size)
{
    size_t capacity = fitted_capacity(size);

    return large_cache_take(&cache->large, capacity, capacity, 1);
}

/* What pop_unsampled is for a small block. */
NO_INLINE static void *malloc_large_unsampled(size_t size)
{
    struct cache *cache = oct_thread.cache;
    void *block = take_cached_large(cache, size);

    if (!block)
        return oct_malloc_slow(size);
    cache->sampler.countdown -= size;
    return block;
}

void *oct_malloc_large(size_t size)
{
    void *block = size <= LARGEST_REQUEST ? take_cached_large(oct_thread.front, size) : NULL;

    if (LIKELY(block))
        return block;
    return sampler_skips(&oct_thread.cache->sampler, size) ? malloc_large_unsampled(size)
                                                           : oct_malloc_slow(size);
}

void *oct_calloc_slow(size_t size)
{
    void *block;

    if (is_small(size) && pop_unsampled(class_of(size), size, &block))
        return memset(block, 0, oct_classes[class_of(size)].size);
    return oct_block_alloc(NULL, &(struct request){.size = size, .zeroed = true});
}

NO_INLINE static void free_anything(void *block, oct_zone *zone)
{
    if (FAST_PATH(zone_fast_free, block) || zone_unsampled_free(block))
        return;

    enum finding finding = oct_block_free(zone, block);
    if (LIKELY(finding == FOUND_LIVE))
        return;

    const struct oct_foreign_heap *owner = oct_foreign_owner(block, finding);
    int saved_errno = errno;
    if (owner)
        owner->release(block);
    else
        oct_foreign_report(block, finding);
    errno = saved_errno;
}

void oct_free_slow(void *block, size_t kind, oct_zone *zone)
{
    struct span *large = large_at(block, kind);

    if (large && LIKELY(large_cache_keep(&oct_thread.front->large, large)))
        return;
    if (large && is_profiling() && !may_be_sample(block) &&
        large_cache_keep(&oct_thread.cache->large, large))
        return;
    if (block)
        free_anything(block, zone);
}

/* Finds a block that is about to be resized or measured. */
static enum finding find_in_use(oct_zone *zone, const void *address, struct block *block)
{
    size_t kind = own_kind_at(address);

    if (cache_vouches_for(address, kind)) {
        size_t size = oct_classes[kind].size;

        *block = (struct block){.start = (char *)address,
                                .capacity = size,
                                .footprint = size,
                                .span = span_at(address)};
        return FOUND_LIVE;
    }

    enum finding finding = oct_block_find(zone, address, block);
    bool cached =
        finding == FOUND_LIVE && oct_magazine_holds(&oct_thread.cache->magazines[kind], address);
    return cached ? FOUND_FREE : finding;
}

void *oct_realloc_into(oct_zone *zone, void *address, size_t size)
{
    if (stays_put(size, extent_block_size(address)) && !is_profiling())
        return address;

    struct block block;
    enum finding finding = find_in_use(zone, address, &block);
    if (LIKELY(finding == FOUND_LIVE))
        return oct_block_realloc(&block, zone, size);

    const struct oct_foreign_heap *owner = oct_foreign_owner(address, finding);
    if (owner)
        return owner->resize(address, size);
    oct_foreign_report(address, finding);
    return oct_no_memory();
}

/* The inline path's test, which fails while the heap is profiled: see cache_realloc_slack. */
static bool profiled_large_stays_put(const struct span *large, size_t size)
{
    return size > SEGMENT_SIZE && size <= load_relaxed(large->capacity) &&
           load_relaxed(large->capacity) - size < SEGMENT_SIZE &&
           oct_profile_stays_put(load_relaxed(large->block), size);
}

void *oct_realloc_slow(void *block, size_t size)
{
    struct span *large = large_at(block, own_kind_at(block));

    if (large && (is_profiling() ? profiled_large_stays_put(large, size)
                                 : oct_cache_grow_large(large, size)))
        return block;
    if (LIKELY(size > 0))
        return oct_realloc_into(NULL, block, size);
    fast_free(block);
    return NULL;
}

void *oct_realloc_small(void *block, size_t size, size_t size_class)
{
    struct cache *cache = oct_thread.cache;
    size_t capacity = cache->magazines[size_class].size;
    void *moved;

    if (UNLIKELY(size <= capacity || !is_small(size) ||
                 !(LIKELY(front_pop(binary_class_of(size), &moved)) ||
                   pop_unsampled(binary_class_of(size), size, &moved))))
        return oct_realloc_slow(block, size);
    memcpy(moved, block, capacity);
    if (UNLIKELY(!cache_push(cache, block, size_class)))
        oct_free_slow(block, size_class, NULL);
    return moved;
}

void *oct_malloc(size_t size)
{
    return fast_malloc(size);
}

void *oct_calloc(size_t count, size_t size)
{
    return fast_calloc(count, size);
}

void *oct_realloc(void *block, size_t size)
{
    return fast_realloc(block, size);
}

void *oct_reallocarray(void *block, size_t count, size_t size)
{
    return oct_realloc(block, product(count, size));
}

void oct_free(void *block)
{
    fast_free(block);
}

/* The size is no help: after a realloc that stayed put, it may name another class. */
void oct_free_sized(void *block, size_t size)
{
    (void)size;
    oct_free(block);
}

void oct_free_aligned_sized(void *block, size_t alignment, size_t size)
{
    (void)alignment;
    oct_free_sized(block, size);
}

/* A block of a binary class is aligned to its size. */
ALWAYS_INLINE void *aligned(size_t alignment, size_t size)
{
    if (OCT_CHECKING)
        return oct_checked_alloc(NULL, &(struct request){.size = size, .alignment = alignment},
                                 THIS_CALL("an aligned allocation"));

    size_t aligned_size = max_size(size, alignment);
    void *block;

    if (LIKELY(is_small(aligned_size)) && LIKELY(front_pop(binary_class_of(aligned_size), &block)))
        return block;
    return oct_block_alloc(NULL, &(struct request){.size = size, .alignment = alignment});
}

void *oct_aligned_alloc(size_t alignment, size_t size)
{
    return is_power_of_two(alignment) ? aligned(alignment, size) : invalid_argument();
}

void *oct_memalign(size_t alignment, size_t size)
{
    if (alignment > SIZE_MAX / 2 + 1)
        return invalid_argument();
    return aligned(alignment <= GRANULE ? GRANULE : (size_t)2 << floor_log2(alignment - 1), size);
}

int oct_posix_memalign(void **result, size_t alignment, size_t size)
{
    if (!is_power_of_two(alignment) || alignment < sizeof(void *))
        return EINVAL;

    void *block = aligned(alignment, size);
    if (!block)
        return ENOMEM;
    *result = block;
    return 0;
}

void *oct_valloc(size_t size)
{
    return oct_memalign(oct_os_page_size(), size);
}

void *oct_pvalloc(size_t size)
{
    return oct_valloc(size > LARGEST_REQUEST ? size : round_up(size, oct_os_page_size()));
}

size_t oct_malloc_usable_size(const void *address)
{
    if (OCT_CHECKING)
        return oct_checked_usable_size(address);

    size_t kind = own_kind_at(address);
    struct block block;

    if (LIKELY(cache_vouches_for(address, kind)))
        return oct_classes[kind].size;

    size_t extent_size = extent_block_size(address);
    if (extent_size > 0 || !address)
        return extent_size;

    enum finding finding = find_in_use(NULL, address, &block);
    if (finding == FOUND_LIVE)
        return block_size(&block);

    const struct oct_foreign_heap *owner = oct_foreign_owner(address, finding);
    return owner ? owner->size(address) : 0;
}

void *oct_resize_in_place(void *address, size_t size)
{
    if (OCT_CHECKING)
        return oct_checked_resize_in_place(address, size, THIS_CALL("oct_resize_in_place"));

    struct block block;

    if (find_in_use(NULL, address, &block) != FOUND_LIVE)
        return invalid_argument();
    return oct_block_resize(&block, size, false) ? address : oct_no_memory();
}

size_t oct_good_size(size_t size)
{
    if (OCT_CHECKING || size > LARGEST_REQUEST)
        return size;
    return is_small(size) ? oct_classes[class_of(size)].size : fitted_capacity(size);
}

/* `used` is for the linker of WebAssembly, which drops the constructors of a file that has no live
 * function. */
__attribute__((used)) size_t oct_page_size(void)
{
    return oct_os_page_size();
}

/* These two stand here because every program that allocates links this file. */
AT_START(oct_process_starts)
OCT_AT_EXIT(oct_process_exits, 101)
