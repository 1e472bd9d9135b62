/* The libc names. They are one object, so that a static link takes all of them or none: were one
 * missing, libc's own malloc would come with it and clash. */
#include "fast.h"

#include <limits.h>
#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>

/* Not every libc declares these. */
void cfree(void *block);
void free_sized(void *block, size_t size);
void free_aligned_sized(void *block, size_t alignment, size_t size);

OCT_API void *malloc(size_t size)
{
    return fast_malloc(size);
}

OCT_API void free(void *block)
{
    fast_free(block);
}

OCT_API void *calloc(size_t count, size_t size)
{
    return fast_calloc(count, size);
}

OCT_API void *realloc(void *block, size_t size)
{
    return fast_realloc(block, size);
}

/* Weak, for old programs bring their own. */
#define REPLACEABLE OCT_API __attribute__((weak))

/* A program may bring its own realloc and free, and leave their variants to libc. These two are
 * bound by the loader, and so lead to the program's. */
static __typeof__(realloc) *const volatile current_realloc = realloc;
static __typeof__(free) *const volatile current_free = free;

REPLACEABLE void *reallocarray(void *block, size_t count, size_t size)
{
    return current_realloc(block, product(count, size));
}

REPLACEABLE void cfree(void *block)
{
    current_free(block);
}

REPLACEABLE void free_sized(void *block, size_t size)
{
    (void)size;
    current_free(block);
}

REPLACEABLE void free_aligned_sized(void *block, size_t alignment, size_t size)
{
    (void)alignment;
    free_sized(block, size);
}

REPLACEABLE void *aligned_alloc(size_t alignment, size_t size)
{
    return oct_aligned_alloc(alignment, size);
}

REPLACEABLE void *memalign(size_t alignment, size_t size)
{
    return oct_memalign(alignment, size);
}

REPLACEABLE int posix_memalign(void **result, size_t alignment, size_t size)
{
    return oct_posix_memalign(result, alignment, size);
}

REPLACEABLE void *valloc(size_t size)
{
    return oct_valloc(size);
}

/* All that the heap has mapped is about to become resident, and to count against a limit. */
REPLACEABLE int mlockall(int flags)
{
    oct_malloc_trim(0);
    oct_map_release_stock(1);
    return oct_os_lock_all(flags);
}

REPLACEABLE int munlockall(void)
{
    return oct_os_unlock_all();
}

REPLACEABLE size_t malloc_usable_size(void *block)
{
    return oct_malloc_usable_size(block);
}

#ifdef __GLIBC__

REPLACEABLE void *pvalloc(size_t size)
{
    return oct_pvalloc(size);
}

REPLACEABLE int malloc_trim(size_t pad)
{
    return oct_malloc_trim(pad);
}

REPLACEABLE int mallopt(int parameter, int value)
{
    return oct_mallopt(parameter, value);
}

REPLACEABLE void malloc_stats(void)
{
    oct_malloc_stats();
}

REPLACEABLE int malloc_info(int options, FILE *stream)
{
    return oct_malloc_info(options, stream);
}

#if __GLIBC_PREREQ(2, 33)
REPLACEABLE struct mallinfo2 mallinfo2(void)
{
    struct oct_mallinfo ours = oct_mallinfo2();
    struct mallinfo2 info;

    _Static_assert(sizeof info == sizeof ours, "the two have the same fields");
    memcpy(&info, &ours, sizeof info);
    return info;
}
#endif

static int capped(size_t value)
{
    return (int)min_size(value, INT_MAX);
}

REPLACEABLE struct mallinfo mallinfo(void)
{
    struct oct_mallinfo info = oct_mallinfo2();

    return (struct mallinfo){.arena = capped(info.arena),
                             .ordblks = capped(info.ordblks),
                             .smblks = capped(info.smblks),
                             .fsmblks = capped(info.fsmblks),
                             .uordblks = capped(info.uordblks),
                             .fordblks = capped(info.fordblks),
                             .keepcost = capped(info.keepcost)};
}

/* What wrappers of malloc, and parts of a static glibc, call. */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmissing-attributes"
#endif
#define LIBC_ALIAS(name) OCT_API __typeof__(name) __libc_##name __attribute__((alias(#name)))

LIBC_ALIAS(malloc);
LIBC_ALIAS(free);
LIBC_ALIAS(calloc);
LIBC_ALIAS(realloc);
LIBC_ALIAS(memalign);
LIBC_ALIAS(valloc);
LIBC_ALIAS(pvalloc);
LIBC_ALIAS(mallinfo);
LIBC_ALIAS(mallopt);

#endif
