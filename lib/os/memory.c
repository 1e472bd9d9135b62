/* Linux's calls on memory. */
#include "kernel.h"
#include "options.h"
#include "os.h"

#include <signal.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>

#define SMALLEST_PAGE (4 * KIB)
#define MARGIN        (4 * MIB) /* the most that the layers above round an address by */
#define LOW_END       ((uintptr_t)1 << 31)
#define LOW_STRIDE    (16 * MIB)

/* Advice for madvise(2), and commands of futex(2), that older headers lack. */
enum {
    POPULATE_WRITE = 23,
    DONTNEED_LOCKED = 24,
    GUARD_INSTALL = 102,
    GUARD_REMOVE = 103,
    WAIT_PRIVATE = 1 << 7,
    COMPARE_AND_REQUEUE_PRIVATE = 1 << 7 | 4
};

/* Requests that the heap can do without. One that a sandbox refuses is not made again. */
enum optional {
    PURGING,
    PURGING_LOCKED,
    POPULATING,
    ADVISING_HUGE,
    REMAPPING,
    READING_LIMITS,
    OPTIONAL_COUNT
};

static atomic_bool refused[OPTIONAL_COUNT];
static atomic_bool seems_locked, was_locked, locks_on_fault;
static atomic_size_t requests;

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

static long optional_request(enum optional which, long number, void *start, size_t size,
                             uintptr_t c)
{
    long result = load_relaxed(refused[which]) ? -EPERM : request(number, start, size, c, 0, 0);

    if (is_refusal(result))
        store_relaxed(refused[which], true);
    return result;
}

/* For advice that only newer kernels know, or only some configurations. */
static bool advise_if_known(enum optional which, void *start, size_t size, uintptr_t advice)
{
    long result = optional_request(which, SYS_madvise, start, size, advice);

    if (result == -EINVAL && request(SYS_madvise, start, 0, advice, 0, 0) == -EINVAL)
        store_relaxed(refused[which], true);
    return result == 0;
}

size_t oct_os_requests(void)
{
    return load_relaxed(requests);
}

static size_t true_page_size(void)
{
    static atomic_size_t page_size;

    if (UNLIKELY(load_relaxed(page_size) == 0))
        store_relaxed(page_size, getauxval(AT_PAGESZ));
    return load_relaxed(page_size);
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

static long request_mapping(char *hint, size_t size, bool sparse)
{
    uintptr_t access = PROT_READ | PROT_WRITE;
    uintptr_t flags = MAP_PRIVATE | MAP_ANONYMOUS | (sparse ? MAP_NORESERVE : 0);

#if defined __s390__ /* its mmap takes the arguments from memory */
    return request(SYS_mmap, (uintptr_t[]){(uintptr_t)hint, size, access, flags, -1UL, 0}, 0, 0, 0,
                   0);
#elif defined SYS_mmap2
    return request(SYS_mmap2, hint, size, access, flags, -1UL);
#else
    return request(SYS_mmap, hint, size, access, flags, -1UL);
#endif
}

/* Maps more than is asked for and trims both ends; an end that cannot be trimmed costs only
 * address space. The highest aligned place is the one that adjoins the previous mapping. */
static char *map_aligned(char *hint, size_t size, size_t alignment, bool sparse)
{
    size_t padded;

    alignment = max_size(alignment, oct_os_page_size());
    if (__builtin_add_overflow(size, alignment - true_page_size(), &padded))
        return NULL;

    long result = request_mapping(hint, padded, sparse);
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
    for (char *start; (start = map_aligned(NULL, size, alignment, sparse));) {
        char *first = higher(start, (char *)MARGIN);
        char *last = lower(start + (size - 1), (char *)(UINTPTR_MAX - MARGIN));

        if (first == start && last == start + (size - 1))
            return start;
        if ((uintptr_t)first < (uintptr_t)last)
            oct_os_unmap(first, distance(first, last) + 1);
    }
    return NULL;
}

/* The kernel follows a hint if the place is free. The search starts at the top, away from a program
 * that is not position-independent, and from its break. */
void *oct_os_map_low(size_t size, size_t alignment)
{
    size_t padded = round_up(size + alignment, MARGIN);

    for (size_t hint = excess(LOW_END - MARGIN, padded); hint >= MARGIN;
         hint = excess(hint, LOW_STRIDE)) {
        char *start = map_aligned((char *)hint, size, alignment, true);

        if (!start || distance((char *)MARGIN, start) <= LOW_END - MARGIN - size)
            return start;
        oct_os_unmap(start, size);
    }
    return NULL;
}

bool oct_os_unmap(void *start, size_t size)
{
    return request(SYS_munmap, start, size, 0, 0, 0) == 0;
}

bool oct_os_purge(void *start, size_t size)
{
    long result = optional_request(PURGING, SYS_madvise, start, size, MADV_DONTNEED);

    return result == 0 ||
           (result == -EINVAL && advise_if_known(PURGING_LOCKED, start, size, DONTNEED_LOCKED));
}

void oct_os_populate(void *start, size_t size)
{
    advise_if_known(POPULATING, start, size, POPULATE_WRITE);
}

bool oct_os_is_locked(void)
{
    return load_relaxed(seems_locked) || load_relaxed(was_locked);
}

void oct_os_populate_if_locked(const void *start, size_t size)
{
    char *from = align_down(start, true_page_size());

    if (size > 0 && oct_os_is_locked() && !load_relaxed(locks_on_fault))
        oct_os_populate(from, distance(from, start) + size);
}

void oct_os_forget_locking(void)
{
    store_relaxed(was_locked, false);
    store_relaxed(seems_locked, false);
    store_relaxed(locks_on_fault, false);
}

/* The kernel will not purge locked pages on the plain advice. */
void oct_os_probe_locking(void *untouched)
{
    store_relaxed(seems_locked, optional_request(PURGING, SYS_madvise, untouched,
                                                 oct_os_page_size(), MADV_DONTNEED) == -EINVAL);
}

static int change_locking(long number, int flags)
{
    long result = kernel(number, (uintptr_t)flags, 0, 0, 0, 0);

    if (is_error(result)) {
        errno = (int)-result;
        return -1;
    }
    store_relaxed(was_locked, (flags & MCL_FUTURE) != 0);
    store_relaxed(locks_on_fault, (flags & MCL_ONFAULT) != 0);
    store_relaxed(seems_locked, false);
    return 0;
}

int oct_os_lock_all(int flags)
{
    return change_locking(SYS_mlockall, flags);
}

int oct_os_unlock_all(void)
{
    return change_locking(SYS_munlockall, 0);
}

/* Tries to grow the range in place, which fails with EFAULT only if it is several mappings. */
bool oct_os_can_remap(void *start, size_t size)
{
    size_t page = true_page_size();
    long result = optional_request(REMAPPING, SYS_mremap, start, size, size + page);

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
    return advise_if_known(ADVISING_HUGE, start, size, huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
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

/* Asked to wake and move no waiters, the call only compares the word with its last argument, 0. */
bool oct_os_word_is_set(const void *address)
{
    return kernel(SYS_futex, (uintptr_t)address, COMPARE_AND_REQUEUE_PRIVATE, 0, 0,
                  (uintptr_t)address) == -EAGAIN;
}

static size_t soft_limit(unsigned resource)
{
    uint64_t soft_and_hard[2] = {UINT64_MAX, UINT64_MAX};

    if (!load_relaxed(refused[READING_LIMITS]) &&
        is_refusal(kernel(SYS_prlimit64, 0, resource, 0, (uintptr_t)soft_and_hard, 0)))
        store_relaxed(refused[READING_LIMITS], true);
    return soft_and_hard[0] < SIZE_MAX ? (size_t)soft_and_hard[0] : SIZE_MAX;
}

size_t oct_os_address_limit(void)
{
    return min_size(soft_limit(RLIMIT_AS), soft_limit(RLIMIT_DATA));
}

void oct_os_purge_within(const void *start, size_t size)
{
    char *from = align_up(start, oct_os_page_size());
    char *to = align_down((const char *)start + size, oct_os_page_size());

    if (from < to)
        oct_os_purge(from, distance(from, to));
}
