/* What the files of public calls share. */
#ifndef OCT_API_H
#define OCT_API_H

#include "check/checked.h"
#include "heap/block.h"
#include "os/bias.h"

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

/* A fast path is compiled twice: with no trace of locking for a process of one thread, and with
 * it. It gives up rather than wait for a lock, so that it need call nothing. */
#define FAST_PATH(path, ...)                                                                       \
    (LIKELY(SINGLE_THREADED) ? path(false, __VA_ARGS__) : path(true, __VA_ARGS__))

ALWAYS_INLINE bool fast_lock(bool locking, struct lock *lock)
{
    return !locking || bias_enter(lock);
}

ALWAYS_INLINE void fast_unlock(bool locking, struct lock *lock)
{
    if (locking)
        bias_leave(lock);
}

#endif
