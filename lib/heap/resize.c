/* Resizing any block, in place or by moving it. */
#include "base/profile_hooks.h"
#include "block.h"
#include "core/cache.h"
#include "heap.h"

#include <errno.h>
#include <string.h>

/* From this size up, moving a block's pages beats copying it to memory that is not resident. */
#define REMAP_SIZE (2 * MIB)

static bool resize_plain_large(const struct block *block, size_t size, bool spare)
{
    size_t capacity = fitted_capacity(size);

    if (!oct_large_resize(block->span, capacity, SEGMENT_SIZE, spare))
        return false;
    oct_cache_count_large(0, capacity - block->capacity);
    if (is_profiling())
        oct_profile_resized(NULL, block->start, size, capacity == block->capacity);
    return true;
}

static bool resize_plain_small(const struct block *block, size_t size)
{
    if (is_profiling() && size <= block->capacity && kind_at(block->start) == KIND_SAMPLES)
        oct_profile_resized(NULL, block->start, size, true);
    return size <= block->capacity;
}

bool oct_block_resize(const struct block *block, size_t size, bool spare)
{
    struct block current;
    enum finding finding;

    if (size > LARGEST_REQUEST)
        return false;
    if (!block->zone && kind_at(block->start) != KIND_LARGE)
        return resize_plain_small(block, size);
    if (!block->zone)
        return resize_plain_large(block, size, spare);
    if (!block->note && block->capacity == large_capacity(size) && !is_profiling() &&
        kind_at(block->start) == KIND_ZONE_LARGE)
        return true;

    /* The block may have been merged into another zone since it was found. */
    struct lock *lock =
        oct_block_lock(block->span ? NULL : block->zone, block->start, &current, &finding);
    bool done = finding == FOUND_LIVE && oct_zones_resize(&current, size, spare);
    lock_switch(lock, NULL);
    return done;
}

static void *copy_and_free(const struct block *block, void *start, size_t size)
{
    memcpy(start, block->start, min_size(size, block_size(block)));
    oct_block_free(block->span ? NULL : block->zone, block->start);
    return start;
}

/* A very large block is copied only to memory that is resident already. */
static void *move_very_large(const struct block *block, const struct request *request)
{
    size_t dirty_bytes;
    char *start = oct_block_take_large(request, true, &dirty_bytes);

    /* A remap frees the old address at once. If it fails, the block is next moved by copying. */
    if (is_profiling())
        oct_profile_freed(block->start);
    if (start)
        return copy_and_free(block, start, request->size);

    size_t capacity = fitted_capacity(request->size);
    struct span *moved = oct_large_remap(block->span, capacity, request->growing);
    if (!moved)
        return NULL;
    oct_cache_count_large(0, capacity - block->capacity);
    return load_relaxed(moved->block);
}

/* Another thread may merge the block's zone at any moment, so `block->zone` is not to be trusted.
 */
static void *alloc_with(const struct block *block, const struct request *request)
{
    enum refusal refusal;

    if (request->size > LARGEST_REQUEST)
        return oct_no_memory();

    void *start = oct_zones_alloc_with(block, request, &refusal);
    if (!start && refusal == REFUSED_NO_MEMORY) {
        oct_heap_trim(0);
        start = oct_zones_alloc_with(block, request, &refusal);
    }
    if (start)
        return start;
    return refusal == REFUSED_DEFAULT_ZONE ? oct_block_alloc(NULL, request) : oct_no_memory();
}

void *oct_block_move(const struct block *block, oct_zone *zone, size_t size)
{
    struct request request = request_like(block, size);
    void *start;

    request.growing = is_step_up(block->capacity, size);
    if (!block->zone && is_default_zone(zone) && block->capacity >= REMAP_SIZE &&
        size > block->capacity && size <= LARGEST_REQUEST &&
        (start = move_very_large(block, &request))) {
        if (is_profiling())
            oct_profile_allocated(NULL, start, size);
        return start;
    }
    start = !zone && block->zone ? alloc_with(block, &request) : oct_block_alloc(zone, &request);
    return start ? copy_and_free(block, start, size) : NULL;
}

/* A large block gives back its tail instead, unless a slab would hold it more closely. */
static bool shrinking_would_waste(const struct block *block, size_t size)
{
    if (size >= block->capacity || (block->zone && oct_zones_shrinks_in_place(block)))
        return false;
    if (!block->zone && kind_at(block->start) == KIND_LARGE && !OCT_CHECKING)
        return size < block->span->room / 2 && size <= LARGEST_MEDIUM;
    return !stays_put(size, block->capacity);
}

void *oct_block_realloc(const struct block *block, oct_zone *zone, size_t size)
{
    bool would_waste = shrinking_would_waste(block, size);

    if (!would_waste && oct_block_resize(block, size, true))
        return block->start;

    int saved_errno = errno;
    void *moved = oct_block_move(block, zone, size);
    if (moved || !would_waste)
        return moved;
    errno = saved_errno; /* shrinking never fails */
    oct_block_resize(block, size, true);
    return block->start;
}
