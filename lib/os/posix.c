/* The plain POSIX back end, for macOS and FreeBSD. */
#include "backend.h"

#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

/* On Linux, where the tests run this back end. */
#ifdef __linux__
#include <sys/auxv.h>
#define SPARSE        MAP_NORESERVE
#define getprogname() program_invocation_short_name
#define issetugid()   getauxval(AT_SECURE)
#else
#define SPARSE 0
#endif

/* Whether a memory request that returns 0 for success did. */
#define GRANTED(call) request_ended(oct_os_may_request() && KEEPING_ERRNO(call) == 0)

static bool request_ended(bool granted)
{
    oct_os_request_ends();
    return granted;
}

size_t oct_os_true_page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

static char *map_with(char *hint, size_t size, int flags)
{
    void *start = MAP_FAILED;

    return GRANTED((start = mmap(hint, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON | flags,
                                 -1, 0)) == MAP_FAILED
                       ? -1
                       : 0)
               ? start
               : NULL;
}

char *oct_os_mmap(char *hint, size_t size, bool sparse)
{
    return map_with(hint, size, sparse ? SPARSE : 0);
}

bool oct_os_unmap(void *start, size_t size)
{
    return GRANTED(munmap(start, size));
}

/* The system takes the pages when it wants them. Until then they keep their contents. */
bool oct_os_purge(void *start, size_t size)
{
    return GRANTED(madvise(start, size, MADV_FREE));
}

bool oct_os_zero(void *start, size_t size)
{
    return map_with(start, size, MAP_FIXED | SPARSE) != NULL;
}

bool oct_os_protect(void *start, size_t size, bool closed)
{
    return GRANTED(mprotect(start, size, closed ? PROT_NONE : PROT_READ | PROT_WRITE));
}

bool oct_os_open_pages(void *start, size_t size, bool marked)
{
    return !marked && KEEPING_ERRNO(mprotect(start, size, PROT_READ | PROT_WRITE)) == 0;
}

/* A write to a pipe fails where we would fault. With no descriptors left, all seems readable. */
bool oct_os_is_readable(const void *address)
{
    int saved_errno = errno, state = oct_os_hold_cancellation(), ends[2];
    bool is_readable = true;

    if (pipe(ends) == 0) {
        is_readable = write(ends[1], address, 1) == 1 || errno != EFAULT;
        close(ends[0]);
        close(ends[1]);
    }
    oct_os_restore_cancellation(state);
    errno = saved_errno;
    return is_readable;
}

size_t oct_os_address_limit(void)
{
    struct rlimit limit;

    return getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY &&
                   (uintmax_t)limit.rlim_cur < SIZE_MAX
               ? (size_t)limit.rlim_cur
               : SIZE_MAX;
}

unsigned oct_os_processors(void)
{
    long count = KEEPING_ERRNO(sysconf(_SC_NPROCESSORS_ONLN));

    return count > 0 ? (unsigned)count : 1;
}

bool oct_os_prepare_barrier(void)
{
    return false;
}

bool oct_os_barrier(void)
{
    return false;
}

void oct_os_yield(unsigned attempts)
{
    struct timespec time = {.tv_nsec = 20000L * (long)min_size(attempts, 100)};
    int state = oct_os_hold_cancellation();

    (void)KEEPING_ERRNO(attempts < FIRST_SLEEP ? sched_yield() : nanosleep(&time, NULL));
    oct_os_restore_cancellation(state);
}

void oct_os_start(void)
{
}

const char *oct_os_program_name(void)
{
    return getprogname();
}

bool oct_os_environment(const char *name, const char **value)
{
    *value = issetugid() ? NULL : getenv(name);
    return true;
}
