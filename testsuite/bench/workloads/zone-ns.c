/* The zone workloads, through OpenStep's calls. */
#include <Foundation/NSZone.h>
#include <stdbool.h>
#include <zone.h>

typedef NSZone zone;

static inline zone *zone_create(bool can_free)
{
    return NSCreateZone(NSPageSize(), NSPageSize(), can_free);
}

static inline void *zone_malloc(zone *home, size_t size)
{
    return NSZoneMalloc(home, size);
}

static inline void zone_free(zone *home, void *block)
{
    NSZoneFree(home, block);
}

static inline void zone_destroy(zone *home)
{
    NXDestroyZone((NXZone *)home); /* NSRecycleZone would keep the blocks */
}

#include "zone-kernels.h"
