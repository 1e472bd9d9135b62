/* Gives the libc and C++ names to a build of mimalloc that exports only its own. With -fno-plt
   each function here is one jump. The workloads in C do without it, and call mimalloc directly. */
#include <stddef.h>

void *mi_malloc(size_t size);
void *mi_calloc(size_t count, size_t size);
void *mi_realloc(void *block, size_t size);
void *mi_aligned_alloc(size_t alignment, size_t size);
void *mi_memalign(size_t alignment, size_t size);
int mi_posix_memalign(void **block, size_t alignment, size_t size);
size_t mi_usable_size(const void *block);
void *mi_new(size_t size);
void mi_free(void *block);

#ifndef ROUNDS_UP
#define ROUNDS_UP 0
#endif

/* With ROUNDS_UP, small requests are rounded as Octavo's are, to show what that alone costs. */
static inline size_t rounded(size_t size)
{
    if (!ROUNDS_UP || size > 8192)
        return size;
    return (size_t)2 << (63 - __builtin_clzll((size - (size != 0)) | 15));
}

#define SHIM(type, symbol, ...)                                                                    \
    __attribute__((visibility("default"))) type shim_##symbol(__VA_ARGS__) __asm__(#symbol);       \
    type shim_##symbol(__VA_ARGS__)

SHIM(void *, malloc, size_t size)
{
    return mi_malloc(rounded(size));
}

SHIM(void *, calloc, size_t count, size_t size)
{
    return mi_calloc(count, size);
}

SHIM(void *, realloc, void *block, size_t size)
{
    return mi_realloc(block, rounded(size));
}

SHIM(void *, aligned_alloc, size_t alignment, size_t size)
{
    return mi_aligned_alloc(alignment, size);
}

SHIM(void *, memalign, size_t alignment, size_t size)
{
    return mi_memalign(alignment, size);
}

SHIM(int, posix_memalign, void **block, size_t alignment, size_t size)
{
    return mi_posix_memalign(block, alignment, size);
}

SHIM(size_t, malloc_usable_size, const void *block)
{
    return mi_usable_size(block);
}

SHIM(void, free, void *block)
{
    mi_free(block);
}

/* operator new, operator delete and its sized form; the rest reach these through the C++ library.
 */
SHIM(void *, _Znwm, size_t size)
{
    return mi_new(rounded(size));
}

SHIM(void, _ZdlPv, void *block)
{
    mi_free(block);
}

SHIM(void, _ZdlPvm, void *block, size_t size)
{
    (void)size;
    mi_free(block);
}
