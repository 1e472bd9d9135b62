/* The zone workloads, through NeXTSTEP's calls. */
#include <mach.h>
#include <stdbool.h>
#include <zone.h>

typedef NXZone zone;

static inline zone *zone_create(bool can_free)
{
    return NXCreateZone(vm_page_size, vm_page_size, can_free);
}

static inline void *zone_malloc(zone *home, size_t size)
{
    return NXZoneMalloc(home, size);
}

static inline void zone_free(zone *home, void *block)
{
    NXZoneFree(home, block);
}

static inline void zone_destroy(zone *home)
{
    NXDestroyZone(home);
}

#include "zone-kernels.h"
