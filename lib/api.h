/* What the files of public calls share. */
#ifndef OCT_API_H
#define OCT_API_H

#include "block.h"
#include "tenant.h"

#include <errno.h>

static inline void *invalid_argument(void)
{
    errno = EINVAL;
    return NULL;
}

/* Reports a destroyed zone. */
bool oct_zone_is_usable(const oct_zone *zone);

/* Resizes a block that is not NULL. If it must move it goes to `zone`, or with NULL stays in its
 * own. */
void *oct_realloc_into(oct_zone *zone, void *address, size_t size);

/* The segment of a zone in which `address` starts a live block, with its guard locked; or NULL,
 * which proves nothing. */
ALWAYS_INLINE struct span *lock_live_segment(const void *address)
{
    if (kind_at(address) != KIND_ZONE_SEGMENT)
        return NULL;

    struct span *segment = span_at(address);
    struct lock *guard = PEEK(segment->guard);
    if (!SINGLE_THREADED && UNLIKELY(!guard || !lock_try(guard)))
        return NULL;
    if (LIKELY(SINGLE_THREADED ||
               (PEEK(segment->guard) == guard && kind_at(address) == KIND_ZONE_SEGMENT)) &&
        LIKELY(distance(segment->start, address) < SEGMENT_SIZE &&
               segment_has_live(segment, address)))
        return segment;
    lock_release(guard);
    return NULL;
}

void oct_unlock_emptied(struct span *segment);

/* Frees a block of the segment that lock_live_segment gave, and unlocks it. */
ALWAYS_INLINE void free_and_unlock(struct span *segment, const void *address)
{
    struct lock *guard = PEEK(segment->guard);

    if (!(segment->zone->flags & ZONE_NO_FREE) && tenant_to_rack(segment, address))
        oct_unlock_emptied(segment);
    else
        lock_release(guard);
}

ALWAYS_INLINE bool zone_quick_free(const void *address)
{
    struct span *segment = lock_live_segment(address);

    if (segment)
        free_and_unlock(segment, address);
    return segment != NULL;
}

#endif
