/* Moving bytes, with their range checked in the checking build. */
#ifndef OCTM_MOVE_H
#define OCTM_MOVE_H

#include "stray.h"

#include <string.h>

/* Returns false, after a report, if the checking build finds the access out of range. It needs the
 * lock. */
static inline bool is_in_range(const void *address, size_t count, bool writing, const char *call)
{
    if (!octm_checking || count == 0)
        return true;
    struct heap *buffer = octm_buffer_of(address);
    return oct_check_access(buffer ? buffer->engine : NULL, address, count, writing, call);
}

/* After its report a bad read goes ahead, as it would unchecked, since some programs depend on
 * one. This copy keeps it from the checking memmove, which would report it again. */
void octm_move_quietly(volatile char *target, const volatile char *source, size_t count);

static inline void move(void *target, const void *source, size_t count, bool overreads)
{
    if (UNLIKELY(overreads))
        octm_move_quietly(target, source, count);
    else if (count > 0)
        memmove(target, source, count);
}

#endif
