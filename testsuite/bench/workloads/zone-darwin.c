/* The zone workloads, through Darwin's calls, which have no no-free zone. */
#include <malloc/malloc.h>
#include <stdbool.h>

typedef malloc_zone_t zone;

static inline zone *zone_create(bool can_free)
{
    (void)can_free;
    return malloc_create_zone(0, 0);
}

static inline void *zone_malloc(zone *home, size_t size)
{
    return malloc_zone_malloc(home, size);
}

static inline void zone_free(zone *home, void *block)
{
    malloc_zone_free(home, block);
}

static inline void zone_destroy(zone *home)
{
    malloc_destroy_zone(home);
}

#include "zone-kernels.h"
