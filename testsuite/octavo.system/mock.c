#include "mock.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdarg.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifdef SYS_mmap2
#define SYS_MAP SYS_mmap2
#else
#define SYS_MAP SYS_mmap
#endif

#ifdef __s390__
#define MAP_TAKES_AN_ARRAY true
#else
#define MAP_TAKES_AN_ARRAY false
#endif

struct mock mock = {.missing_call = -1};

/* The error for a call that is to fail, or 0. */
static int refusal(long number, uintptr_t start, size_t size)
{
    if (number != SYS_MAP && number != SYS_munmap && number != SYS_mremap &&
        number != SYS_madvise && number != SYS_mprotect && number != SYS_mincore)
        return 0;
    CHECK(number != SYS_MAP || start == 0); /* no address is sure to exist on every machine */
    if (number == SYS_madvise || number == SYS_mprotect)
        mock.range_bits |= start | size;
    mock.requests++;
    if (number == mock.missing_call)
        return ENOSYS;
    if (number == SYS_MAP && mock.largest_mapping > 0 && size > mock.largest_mapping)
        return ENOMEM;
    return mock.requests >= mock.first_refused && mock.requests <= mock.last_refused ? ENOMEM : 0;
}

long syscall(long number, ...)
{
    static long (*real)(long, ...);
    uintptr_t words[6];
    va_list arguments;

    va_start(arguments, number);
    for (size_t i = 0; i < COUNT_OF(words); i++)
        words[i] = va_arg(arguments, uintptr_t);
    va_end(arguments);

    const uintptr_t *range = MAP_TAKES_AN_ARRAY && number == SYS_MAP ? (void *)words[0] : words;
    int error = refusal(number, range[0], range[1]);
    if (error) {
        mock.refusals++;
        errno = error;
        return -1;
    }
    if (!real)
        real = (long (*)(long, ...))dlsym(RTLD_NEXT, "syscall");
    return real(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}
