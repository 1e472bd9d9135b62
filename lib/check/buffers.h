/* Checking the buffers that a system call reads or fills. */
#ifndef OCT_CHECK_BUFFERS_H
#define OCT_CHECK_BUFFERS_H

#include "access.h"

#include <sys/uio.h>

/* These two go around a system call that moves up to `count` buffers, and has moved `bytes` or
 * returned -1. The kernel would stop at a guard page in silence, so that of a block that is shorter
 * than its buffer is open in between. */
void oct_access_lend(const struct iovec *buffers, size_t count);
void oct_access_moved(const struct iovec *buffers, size_t count, ssize_t bytes, enum access access,
                      struct call call);

/* For a range of at most a page or so. */
static inline bool is_readable(const void *start, size_t size)
{
    return oct_os_is_readable(align_down(start, GRANULE)) &&
           oct_os_is_readable(align_down((const char *)start + size - 1, GRANULE));
}

#endif
