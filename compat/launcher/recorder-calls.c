/* The malloc family, recorded and passed on to Octavo. A block is recorded after it is made and
 * before it is freed, so no two threads' lines can claim one address at once. Calls that fail are
 * left out. */
#include "recorder.h"

#include <malloc.h>
#include <octavo.h>
#include <stdlib.h>

/* Not every C library declares these. */
void *pvalloc(size_t size); /* NOLINT(readability-redundant-declaration) */
void free_sized(void *block, size_t size);
void free_aligned_sized(void *block, size_t alignment, size_t size);

static void *made(void *block, size_t size, bool zeroed)
{
    if (block && trace_enter()) {
        trace_allocation(block, size, zeroed);
        trace_leave();
    }
    return block;
}

/* memalign rounds an alignment up to a power of two. */
static void *made_aligned(void *block, size_t size, size_t alignment)
{
    if (block && trace_enter()) {
        size_t power = 1;
        while (power < alignment)
            power *= 2;
        trace_aligned(block, size, power);
        trace_leave();
    }
    return block;
}

static void *ending(void *block)
{
    if (block && trace_enter()) {
        trace_free(block);
        trace_leave();
    }
    return block;
}

/* The lock is held throughout, as the old address is free for another thread at some point within.
 */
static void *resized(void *old, size_t size)
{
    if (!old || size == 0)
        return made(oct_realloc(ending(old), size), size, false);
    if (!trace_enter())
        return oct_realloc(old, size);
    void *block = oct_realloc(old, size);
    if (block)
        trace_resize(old, block, size);
    trace_leave();
    return block;
}

OCT_API void *malloc(size_t size)
{
    return made(oct_malloc(size), size, false);
}

OCT_API void *calloc(size_t count, size_t size)
{
    return made(oct_calloc(count, size), count * size, true);
}

OCT_API void *realloc(void *block, size_t size)
{
    return resized(block, size);
}

OCT_API void *reallocarray(void *block, size_t count, size_t size)
{
    size_t total = 0;
    if (__builtin_mul_overflow(count, size, &total))
        return oct_reallocarray(block, count, size);
    return resized(block, total);
}

OCT_API void *aligned_alloc(size_t alignment, size_t size)
{
    return made_aligned(oct_aligned_alloc(alignment, size), size, alignment);
}

OCT_API void *memalign(size_t alignment, size_t size)
{
    return made_aligned(oct_memalign(alignment, size), size, alignment);
}

OCT_API int posix_memalign(void **result, size_t alignment, size_t size)
{
    int error = oct_posix_memalign(result, alignment, size);
    if (!error)
        made_aligned(*result, size, alignment);
    return error;
}

OCT_API void *valloc(size_t size)
{
    return made_aligned(oct_valloc(size), size, oct_page_size());
}

OCT_API void *pvalloc(size_t size)
{
    size_t page = oct_page_size();
    return made_aligned(oct_pvalloc(size), (size + page - 1) / page * page, page);
}

OCT_API void free(void *block)
{
    oct_free(ending(block));
}

OCT_API void free_sized(void *block, size_t size)
{
    oct_free_sized(ending(block), size);
}

OCT_API void free_aligned_sized(void *block, size_t alignment, size_t size)
{
    oct_free_aligned_sized(ending(block), alignment, size);
}
