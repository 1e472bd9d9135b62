/* System calls that go straight to the kernel and leave errno alone. A preloaded wrapper of mmap or
 * open may call malloc, and libc's write and nanosleep are cancellation points. */
#ifndef OCT_KERNEL_H
#define OCT_KERNEL_H

#include "base/base.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Returns the call's result, or its error negated. Even libc's syscall() has wrappers, such as
 * libfaketime's, so the common processors do without it. */
static inline long kernel(long number, uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d,
                          uintptr_t e)
{
#if defined __x86_64__ && defined __LP64__
    register uintptr_t r10 __asm__("r10") = d, r8 __asm__("r8") = e, r9 __asm__("r9") = 0;

    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
#elif defined __aarch64__
    register uintptr_t x0 __asm__("x0") = a, x1 __asm__("x1") = b, x2 __asm__("x2") = c;
    register uintptr_t x3 __asm__("x3") = d, x4 __asm__("x4") = e, x5 __asm__("x5") = 0;
    register long x8 __asm__("x8") = number;

    __asm__ volatile("svc 0"
                     : "+r"(x0)
                     : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
                     : "memory");
    return (long)x0;
#else
    int saved_errno = errno;
    long result = syscall(number, a, b, c, d, e, 0L);

    if (result == -1)
        result = -errno;
    errno = saved_errno;
    return result;
#endif
}

static inline bool is_error(long result)
{
    return (unsigned long)result > -4096UL;
}

/* What a sandbox answers to a call that it filters. */
static inline bool is_refusal(long result)
{
    return result == -EPERM || result == -ENOSYS || result == -EACCES;
}

#endif
