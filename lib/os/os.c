/* Linux. The calls go straight to the kernel, because a preloaded wrapper of mmap or open may call
 * malloc, and because libc's write and nanosleep are cancellation points. */
#include "os.h"

#include "kernel.h"
#include "options.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define SMALLEST_PAGE (4 * KIB)
#define MARGIN        (4 * MIB) /* the most that the layers above round an address by */

/* MADV_GUARD_INSTALL and MADV_GUARD_REMOVE, which older headers lack. */
#define GUARD_INSTALL 102
#define GUARD_REMOVE  103

/* The commands of futex(2) and membarrier(2), whose headers not every libc has. */
enum {
    WAIT_PRIVATE = 1 << 7,
    PRIVATE_EXPEDITED = 1 << 3,
    REGISTER_PRIVATE_EXPEDITED = 1 << 4
};

static atomic_size_t requests;
static atomic_bool has_barrier;

/* The count also orders the requests, as the kernel does: whoever maps a range comes after the
 * thread that unmapped it, and takes over its descriptors. */
static long request(long number, void *start, size_t size, uintptr_t c, uintptr_t d, uintptr_t e)
{
    size_t countdown = load_relaxed(oct_options.fail_system);

    atomic_fetch_add_explicit(&requests, 1, memory_order_release);
    while (countdown > (load_relaxed(oct_options.fail_system_stays) ? 1 : 0) &&
           !atomic_compare_exchange_weak(&oct_options.fail_system, &countdown, countdown - 1))
        continue;

    long result = countdown == 1 ? -ENOMEM : kernel(number, (uintptr_t)start, size, c, d, e);
    (void)atomic_load_explicit(&requests, memory_order_acquire);
    return result;
}

size_t oct_os_requests(void)
{
    return load_relaxed(requests);
}

static size_t true_page_size(void)
{
    return getauxval(AT_PAGESZ);
}

size_t oct_os_page_size(void)
{
    static atomic_size_t page_size;

    if (UNLIKELY(load_relaxed(page_size) == 0)) {
        oct_options_load();
        store_relaxed(page_size, max_size(true_page_size(), load_relaxed(oct_options.page_size)));
    }
    return load_relaxed(page_size);
}

static long request_mapping(size_t size, bool sparse)
{
    uintptr_t access = PROT_READ | PROT_WRITE;
    uintptr_t flags = MAP_PRIVATE | MAP_ANONYMOUS | (sparse ? MAP_NORESERVE : 0);

#if defined __s390__ /* its mmap takes the arguments from memory */
    return request(SYS_mmap, (uintptr_t[]){0, size, access, flags, -1UL, 0}, 0, 0, 0, 0);
#elif defined SYS_mmap2
    return request(SYS_mmap2, NULL, size, access, flags, -1UL);
#else
    return request(SYS_mmap, NULL, size, access, flags, -1UL);
#endif
}

/* Maps more than is asked for and trims both ends; an end that cannot be trimmed costs only
 * address space. The highest aligned place is the one that adjoins the previous mapping. */
static char *map_aligned(size_t size, size_t alignment, bool sparse)
{
    size_t padded;

    alignment = max_size(alignment, oct_os_page_size());
    if (__builtin_add_overflow(size, alignment - true_page_size(), &padded))
        return NULL;

    long result = request_mapping(padded, sparse);
    if (is_error(result))
        return NULL;

    char *mapping = (char *)result;
    char *start = align_down(mapping + padded - size, alignment);
    if (start > mapping)
        oct_os_unmap(mapping, distance(mapping, start));
    if (start + size < mapping + padded)
        oct_os_unmap(start + size, distance(start + size, mapping + padded));
    return start;
}

/* Near either end of 32 bits, rounding an address would give NULL. What lands there is left mapped
 * and unused, so that the next try lands elsewhere. */
void *oct_os_map(size_t size, size_t alignment, bool sparse)
{
    for (char *start; (start = map_aligned(size, alignment, sparse));) {
        char *first = higher(start, (char *)MARGIN);
        char *last = lower(start + (size - 1), (char *)(UINTPTR_MAX - MARGIN));

        if (first == start && last == start + (size - 1))
            return start;
        if ((uintptr_t)first < (uintptr_t)last)
            oct_os_unmap(first, distance(first, last) + 1);
    }
    return NULL;
}

bool oct_os_unmap(void *start, size_t size)
{
    return request(SYS_munmap, start, size, 0, 0, 0) == 0;
}

bool oct_os_purge(void *start, size_t size)
{
    return request(SYS_madvise, start, size, MADV_DONTNEED, 0, 0) == 0;
}

/* Tries to grow the range in place, which fails with EFAULT only if it is several mappings. */
bool oct_os_can_remap(void *start, size_t size)
{
    size_t page = true_page_size();
    long result = request(SYS_mremap, start, size, size + page, 0, 0);

    if (!is_error(result))
        return oct_os_unmap((char *)start + size, page);
    return result == -ENOMEM;
}

/* A wait of no time compares the word, and does not fault if it is unmapped. */
static bool word_is(const uint32_t *word, uint32_t value)
{
    long no_time[2] = {0, 0};
    long result = kernel(SYS_futex, (uintptr_t)word, WAIT_PRIVATE, value, (uintptr_t)no_time, 0);

    return result == -ETIMEDOUT || result == -EINTR;
}

/* The kernel may fail before or after it has unmapped the target, whose place another thread may
 * then take. A mark tells whether it is still ours. */
bool oct_os_remap(void *start, size_t size, void *target, size_t target_size)
{
    uint32_t mark = (uint32_t)((uintptr_t)start / SMALLEST_PAGE) * 2654435761U | 1;

    *(uint32_t *)target = mark;
    if (!is_error(request(SYS_mremap, start, size, target_size, MREMAP_MAYMOVE | MREMAP_FIXED,
                          (uintptr_t)target)))
        return true;
    if (word_is(target, mark))
        oct_os_unmap(target, target_size);
    return false;
}

bool oct_os_advise_huge(void *start, size_t size, bool huge)
{
    return request(SYS_madvise, start, size, huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE, 0, 0) == 0;
}

bool oct_os_protect(void *start, size_t size, bool closed)
{
    return request(SYS_mprotect, start, size, closed ? PROT_NONE : PROT_READ | PROT_WRITE, 0, 0) ==
           0;
}

bool oct_os_mark_guard(void *start, size_t size, bool closed)
{
    return request(SYS_madvise, start, size, closed ? GUARD_INSTALL : GUARD_REMOVE, 0, 0) == 0;
}

/* The kernel reads the set of signals before it refuses the operation. */
bool oct_os_is_readable(const void *address)
{
    return kernel(SYS_rt_sigprocmask, -1UL, (uintptr_t)address, 0, NSIG / 8, 0) != -EFAULT;
}

size_t oct_os_resident_bytes(void *start, size_t size)
{
    unsigned char pages[2 * MIB / SMALLEST_PAGE] = {0};
    size_t resident = 0;

    if (size > 2 * MIB || request(SYS_mincore, start, size, (uintptr_t)pages, 0, 0) != 0)
        return 0;
    for (size_t i = 0; i < sizeof pages; i++)
        resident += pages[i] & 1U;
    return resident * true_page_size();
}

static size_t soft_limit(unsigned resource)
{
    uint64_t soft_and_hard[2] = {UINT64_MAX, UINT64_MAX};

    kernel(SYS_prlimit64, 0, resource, 0, (uintptr_t)soft_and_hard, 0);
    return soft_and_hard[0] < SIZE_MAX ? (size_t)soft_and_hard[0] : SIZE_MAX;
}

size_t oct_os_address_limit(void)
{
    return min_size(soft_limit(RLIMIT_AS), soft_limit(RLIMIT_DATA));
}

unsigned oct_os_processors(void)
{
    cpu_set_t set;

    CPU_ZERO(&set);
    if (is_error(kernel(SYS_sched_getaffinity, 0, sizeof set, (uintptr_t)&set, 0, 0)))
        return CPU_SETSIZE; /* more than the set holds */
    return (unsigned)CPU_COUNT(&set);
}

uint32_t oct_os_milliseconds(void)
{
    struct timespec now = {0, 0};

    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return (uint32_t)now.tv_sec * 1000 + (uint32_t)(now.tv_nsec / 1000000);
}

void oct_os_prepare_barrier(void)
{
    store_relaxed(has_barrier, kernel(SYS_membarrier, REGISTER_PRIVATE_EXPEDITED, 0, 0, 0, 0) == 0);
}

bool oct_os_has_barrier(void)
{
    return load_relaxed(has_barrier);
}

/* A sandbox set up since may refuse the call. Then a few clock ticks do the same, as each
 * interrupts the processors. */
void oct_os_barrier(void)
{
    if (kernel(SYS_membarrier, PRIVATE_EXPEDITED, 0, 0, 0, 0) == 0)
        return;
    store_relaxed(has_barrier, false);
    for (uint32_t start = oct_os_milliseconds(); oct_os_milliseconds() - start < 30;)
        oct_os_yield(100);
}

/* Yielding alone would starve a lock's holder of lower priority. */
void oct_os_yield(unsigned attempts)
{
    long seconds_and_nanoseconds[2] = {0, 20000L * (long)min_size(attempts, 100)};

    if (attempts < FIRST_SLEEP)
        kernel(SYS_sched_yield, 0, 0, 0, 0, 0);
    else
        kernel(SYS_nanosleep, (uintptr_t)seconds_and_nanoseconds, 0, 0, 0, 0);
}
