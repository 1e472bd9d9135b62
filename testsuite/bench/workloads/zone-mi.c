/* The zone workloads, on the heaps of a preloaded mimalloc 3. */
#include <stdbool.h>
#include <stddef.h>

struct mi_heap;
__attribute__((weak)) struct mi_heap *mi_heap_new(void);
__attribute__((weak)) void *mi_heap_malloc(struct mi_heap *heap, size_t size);
__attribute__((weak)) void mi_free(void *block);
__attribute__((weak)) void mi_heap_destroy(struct mi_heap *heap);

typedef struct mi_heap zone;

static inline zone *zone_create(bool can_free)
{
    (void)can_free;
    return mi_heap_new();
}

static inline void *zone_malloc(zone *home, size_t size)
{
    return mi_heap_malloc(home, size);
}

static inline void zone_free(zone *home, void *block)
{
    (void)home;
    mi_free(block);
}

static inline void zone_destroy(zone *home)
{
    mi_heap_destroy(home);
}

#include "zone-kernels.h"
