/* System calls that go straight to the kernel and leave errno alone. A preloaded wrapper of mmap or
 * open may call malloc, and libc's write and nanosleep are cancellation points. */
#ifndef OCT_KERNEL_H
#define OCT_KERNEL_H

#include "base/base.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Returns the call's result, or its error negated. */
static inline long kernel(long number, uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d,
                          uintptr_t e)
{
    int saved_errno = errno;
    long result = syscall(number, a, b, c, d, e, 0L);

    if (result == -1)
        result = -errno;
    errno = saved_errno;
    return result;
}

static inline bool is_error(long result)
{
    return (unsigned long)result > -4096UL;
}

#endif
