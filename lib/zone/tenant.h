/* A zone's blocks, of all four sorts: packed, mixed, in a segment of one class, or large. The
 * caller holds the zone's lock. */
#ifndef OCT_TENANT_H
#define OCT_TENANT_H

#include "account.h"
#include "extent.h"
#include "interface.h"

/* Takes a block at the frontier of a zone that is neither exact nor in a buffer, or returns false.
 */
ALWAYS_INLINE bool tenant_from_frontier(oct_zone *zone, size_t size, void **block)
{
    struct packed *packed = packed_of_link(zone->extents);
    size_t length = granules_for(size), position = packed->frontier;

    if (UNLIKELY(length > packed->granules - position || !zone_has_credit(zone, length * GRANULE)))
        return false;
    packed->frontier = (uint32_t)(position + length);
    packed_divide(packed, position);
    zone->charge += length * GRANULE;
    zone->unracked_blocks++;
    *block = packed_address(packed, position);
    return true;
}

/* Returns NULL if there is no room. From the offset `dirty_bytes` on, the block is zeros. */
char *oct_tenant_alloc(oct_zone *zone, const struct request *request, size_t *dirty_bytes);

/* Makes all free space in a ZONE_RANGE free runs: its empty segments and large blocks' spare room.
 */
void oct_tenant_tidy(oct_zone *zone);

/* The names that lib/check still uses. */
#define oct_tenant_locate oct_block_locate
#define oct_tenant_free   oct_zones_free
#define oct_tenant_resize oct_zones_resize

#endif
