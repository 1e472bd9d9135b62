/* A zone's blocks, of all three sorts: packed, in a segment of one class, or large. The caller
 * holds the zone's lock. */
#ifndef OCT_TENANT_H
#define OCT_TENANT_H

#include "extent.h"
#include "tray.h"

/* A block from the frontier of a zone that is neither exact nor in a buffer, or NULL. */
ALWAYS_INLINE char *tenant_from_frontier(oct_zone *zone, size_t size)
{
    struct packed *packed = packed_of_link(zone->extents);
    size_t length = granules_for(size);

    if (UNLIKELY(!zone_admits(zone, length * GRANULE)))
        return NULL;

    size_t position = packed_bump(packed, length);
    if (UNLIKELY(position == NOWHERE))
        return NULL;
    zone->live_bytes += length * GRANULE;
    zone->unracked_blocks++;
    return packed_address(packed, position);
}

/* Returns NULL if there is no room. From the offset `soiled` on, the block is zeros. */
char *oct_tenant_alloc(oct_zone *zone, const struct request *request, size_t *soiled);

/* Describes what lies at `address` in a span of any kind, the default zone's too. A block in a
 * thread's stack or a depot counts as live. */
enum finding oct_tenant_locate(struct span *span, const void *address, struct block *block);

void oct_tenant_free(const struct block *block);

/* Resizes in place, or fails. With `spare`, a large block may keep or take room to grow. */
bool oct_tenant_resize(const struct block *block, size_t size, bool spare);

/* Makes all free space in a ZONE_RANGE free runs: its empty segments and large blocks' spare room.
 */
void oct_tenant_tidy(oct_zone *zone);

#endif
