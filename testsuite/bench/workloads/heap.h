/* The malloc family, linked under HEAP_PREFIX: "" for the libc names, or "oct_", or "mi_".
   The names are weak, so that a preloaded library can supply them, and are called through the PLT
   whatever the prefix. The compiler does not know them, so it removes no call. */
#ifndef BENCH_HEAP_H
#define BENCH_HEAP_H

#include <stddef.h>

#ifndef HEAP_PREFIX
#define HEAP_PREFIX ""
#endif
#define HEAP_NAME(name) __asm__(HEAP_PREFIX name) __attribute__((weak))

void *heap_malloc(size_t size) HEAP_NAME("malloc");
void *heap_calloc(size_t count, size_t size) HEAP_NAME("calloc");
void *heap_realloc(void *block, size_t size) HEAP_NAME("realloc");
void *heap_aligned_alloc(size_t alignment, size_t size) HEAP_NAME("aligned_alloc");
void heap_free(void *block) HEAP_NAME("free");

#endif
