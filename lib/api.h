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

/* A quick path is inlined twice: with no trace of locking for a process of one thread, and with it.
 * It gives up rather than wait for a lock, so that it need call nothing. */
#define QUICKLY(path, ...) (SINGLE_THREADED ? path(false, __VA_ARGS__) : path(true, __VA_ARGS__))

ALWAYS_INLINE bool quick_lock(bool locking, struct lock *lock)
{
    return !locking || LIKELY(lock_take_if_open(lock));
}

ALWAYS_INLINE void quick_unlock(bool locking, struct lock *lock)
{
    if (locking)
        lock_open(lock);
}

/* The segment of a zone in which `address` starts a live block, with its guard locked; or NULL,
 * which proves nothing. */
ALWAYS_INLINE struct span *lock_live_segment(bool locking, const void *address)
{
    if (UNLIKELY(kind_at(address) != KIND_ZONE_SEGMENT || !is_mappable(address)))
        return NULL;

    struct span *segment = span_at(address);
    struct lock *guard = locking ? PEEK(segment->guard) : NULL;
    if (locking && UNLIKELY(!guard || !lock_take_if_open(guard)))
        return NULL;

    bool steady =
        !locking || (PEEK(segment->guard) == guard && segment->shift != 0 && segment->zone);
    if (LIKELY(steady && segment_has_live(segment, address)))
        return segment;
    quick_unlock(locking, guard);
    return NULL;
}

/* A no-free zone's trays have no stash, so its blocks are left to the slow path. */
ALWAYS_INLINE bool zone_quick_free(bool locking, void *address)
{
    struct span *segment = lock_live_segment(locking, address);

    if (UNLIKELY(!segment))
        return false;

    bool done = tray_stash(segment, address);
    quick_unlock(locking, PEEK(segment->guard));
    return done;
}

#endif
