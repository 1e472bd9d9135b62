/* The zone workloads, through Octavo's own calls. */
#include <octavo.h>
#include <stdbool.h>

typedef oct_zone zone;

static inline zone *zone_create(bool can_free)
{
    if (can_free)
        return oct_zone_create(0, 0);
    return oct_zone_create_with(&(struct oct_zone_config){.flags = OCT_ZONE_NO_FREE});
}

static inline void *zone_malloc(zone *home, size_t size)
{
    return oct_zone_malloc(home, size);
}

static inline void zone_free(zone *home, void *block)
{
    oct_zone_free(home, block);
}

static inline void zone_destroy(zone *home)
{
    oct_zone_destroy(home);
}

#include "zone-kernels.h"
