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

/* Resizes a block that is not NULL to a size that is not 0. If it must move it goes to `zone`, or
 * with NULL stays in its own. */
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

ALWAYS_INLINE bool stash_in_mixer(void *address)
{
    struct length_table *table = ZONES_MIX ? length_table_of(address) : NULL;

    return LIKELY(table) && mixer_stash(table, address);
}

ALWAYS_INLINE bool stash_in_tray(void *address)
{
    struct slots slot;

    if (UNLIKELY(own_kind_at(address) != KIND_ZONE_SEGMENT))
        return false;

    struct span *segment = own_span_at(address);
    return LIKELY(!segment->notes) && segment_slot(segment, address, false, &slot) &&
           tray_stash(segment->tray, slot, false);
}

/* A no-free zone has no stashes, so its blocks are left to the slow path. */
ALWAYS_INLINE bool zone_quick_free(bool locking, void *address)
{
    if (!locking)
        return LIKELY(stash_in_mixer(address)) || stash_in_tray(address);

    size_t kind = own_kind_at(address);
    if (UNLIKELY(kind != KIND_MIXED && kind != KIND_ZONE_SEGMENT))
        return false;

    struct span *segment = own_span_at(address);
    struct lock *guard = PEEK(segment->guard);
    if (UNLIKELY(!guard || is_seal(guard) || !favour_enter(guard)))
        return false;

    bool done = LIKELY(PEEK(segment->guard) == guard) &&
                (kind == KIND_MIXED ? stash_in_mixer(address) : stash_in_tray(address));
    favour_leave(guard);
    return done;
}

#endif
