/* What the files of public calls share. */
#ifndef OCT_API_H
#define OCT_API_H

#include "check/checked.h"
#include "heap/block.h"
#include "os/favour.h"
#include "zone/tenant.h"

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

/* A quick path is compiled twice: with no trace of locking for a process of one thread, and with
 * it. It gives up rather than wait for a lock, so that it need call nothing. */
#define QUICKLY(path, ...)                                                                         \
    (LIKELY(SINGLE_THREADED) ? path(false, __VA_ARGS__) : path(true, __VA_ARGS__))

ALWAYS_INLINE bool quick_lock(bool locking, struct lock *lock)
{
    return !locking || favour_enter(lock);
}

ALWAYS_INLINE void quick_unlock(bool locking, struct lock *lock)
{
    if (locking)
        favour_leave(lock);
}

/* A no-free zone's trays have no stash, so its blocks are left to the slow path. */
ALWAYS_INLINE bool zone_quick_free(bool locking, void *address)
{
    if (UNLIKELY(own_kind_at(address) != KIND_ZONE_SEGMENT))
        return false;

    struct span *segment = own_span_at(address);
    struct lock *guard = locking ? PEEK(segment->guard) : NULL;
    struct slots slot;
    if (locking && UNLIKELY(!guard || is_seal(guard) || !favour_enter(guard)))
        return false;

    bool steady =
        !locking || (PEEK(segment->guard) == guard && segment->shift != 0 && segment->zone);
    bool done = LIKELY(steady && !segment->notes) && segment_slot(segment, address, false, &slot) &&
                tray_stash(segment->tray, slot, false);
    quick_unlock(locking, guard);
    return done;
}

#endif
