/* Allocating in one zone, whose lock the caller holds. */
#ifndef OCT_ZONE_ALLOC_H
#define OCT_ZONE_ALLOC_H

#include "base/profile_hooks.h"
#include "space.h"

/* Returns NULL if there is no room. The first `*dirty_bytes` of the block may be other than zero.
 */
char *oct_zone_alloc_block(oct_zone *zone, const struct request *request, size_t *dirty_bytes);

/* Takes `length` granules, flushing the cache if it must, and counts them as one block. */
char *oct_zone_alloc_granules(oct_zone *zone, size_t length);

/* Makes the block that `request` asks for of granules that are counted already. */
static inline char *block_begin(oct_zone *zone, char *start, size_t length,
                                const struct request *request)
{
    space_mark(zone, start, length, request->family);
    if (zone->policy.note_size)
        *note_behind(start, length) = note_for(request, length * GRANULE - sizeof(struct note));
    if (is_profiling() && !request->is_unprofiled)
        oct_profile_allocated(zone, start, request->size);
    return start;
}

/* What the zone would like to give a block, if it can; at least length_for its size. */
size_t oct_zone_preferred_length(const oct_zone *zone, const struct request *request);

/* Whether a request takes a span of its own. */
static inline bool is_large_request(const oct_zone *zone, const struct request *request)
{
    return !range_of(zone) &&
           length_for(zone, request->size) * GRANULE + excess(request->alignment, GRANULE) >
               SEGMENT_SIZE;
}

#endif
