/* The Linux back end. */
#include "backend.h"
#include "base/bits.h"
#include "kernel.h"

#include <dlfcn.h>
#include <link.h>
#include <signal.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>

/* ---- Memory ---- */

#define SMALLEST_PAGE (4 * KIB)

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
    READING_AFFINITY,
    OPTIONAL_COUNT
};

static atomic_bool refused[OPTIONAL_COUNT];
static atomic_bool seems_locked, was_locked, locks_on_fault;

static long request(long number, void *start, size_t size, uintptr_t c, uintptr_t d, uintptr_t e)
{
    long result = oct_os_may_request() ? kernel(number, (uintptr_t)start, size, c, d, e) : -ENOMEM;

    oct_os_request_ends();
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

size_t oct_os_true_page_size(void)
{
    static atomic_size_t page_size;

    if (UNLIKELY(load_relaxed(page_size) == 0))
        store_relaxed(page_size, getauxval(AT_PAGESZ));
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

char *oct_os_mmap(char *hint, size_t size, bool sparse)
{
    long result = request_mapping(hint, size, sparse);

    return is_error(result) ? NULL : (char *)result;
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

bool oct_os_zero(void *start, size_t size)
{
    return oct_os_purge(start, size);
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
    char *from = align_down(start, oct_os_true_page_size());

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
    size_t page = oct_os_true_page_size();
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

bool oct_os_open_pages(void *start, size_t size, bool marked)
{
    return (marked
                ? kernel(SYS_madvise, (uintptr_t)start, size, GUARD_REMOVE, 0, 0)
                : kernel(SYS_mprotect, (uintptr_t)start, size, PROT_READ | PROT_WRITE, 0, 0)) == 0;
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

/* ---- Threads, processors and time ---- */

#define MOST_PROCESSORS 1024
#define TICKS_MS        30 /* three ticks of the slowest clock that a kernel can be built with */

/* The commands of membarrier(2), whose header not every libc has. */
enum {
    PRIVATE_EXPEDITED = 1 << 3,
    REGISTER_PRIVATE_EXPEDITED = 1 << 4
};

#ifndef SYS_clock_gettime
#define SYS_clock_gettime SYS_clock_gettime32
#endif

typedef uint64_t processor_set[MOST_PROCESSORS / WORD_BITS];

static long get_affinity(long thread, processor_set set)
{
    if (load_relaxed(refused[READING_AFFINITY]))
        return -EPERM;

    long result = kernel(SYS_sched_getaffinity, (uintptr_t)thread, sizeof(processor_set),
                         (uintptr_t)set, 0, 0);
    if (is_refusal(result))
        store_relaxed(refused[READING_AFFINITY], true);
    return result;
}

unsigned oct_os_processors(void)
{
    static processor_set seen;
    processor_set own = {0}, first = {0};
    size_t count = 0;

    if (is_error(get_affinity(0, own)))
        return MOST_PROCESSORS;
    get_affinity(kernel(SYS_getpid, 0, 0, 0, 0, 0), first);
    for (size_t i = 0; i < LENGTH_OF(seen); i++)
        count += count_bits(seen[i] |= own[i] | first[i]);
    return (unsigned)count;
}

struct thread_id oct_os_thread_id(void)
{
    return (struct thread_id){kernel(SYS_getpid, 0, 0, 0, 0, 0), kernel(SYS_gettid, 0, 0, 0, 0, 0)};
}

/* After a clone that ran no fork handlers, the thread lives on under another id. */
bool oct_os_thread_has_ended(struct thread_id id)
{
    processor_set set;

    return id.thread > 0 && get_affinity(id.thread, set) == -ESRCH &&
           id.process == kernel(SYS_getpid, 0, 0, 0, 0, 0);
}

uint32_t oct_os_milliseconds(void)
{
    long seconds_and_nanoseconds[2] = {0, 0};

    kernel(SYS_clock_gettime, CLOCK_MONOTONIC_COARSE, (uintptr_t)seconds_and_nanoseconds, 0, 0, 0);
    return (uint32_t)seconds_and_nanoseconds[0] * 1000 +
           (uint32_t)(seconds_and_nanoseconds[1] / 1000000);
}

bool oct_os_prepare_barrier(void)
{
    return kernel(SYS_membarrier, REGISTER_PRIVATE_EXPEDITED, 0, 0, 0, 0) == 0;
}

bool oct_os_barrier(void)
{
    return kernel(SYS_membarrier, PRIVATE_EXPEDITED, 0, 0, 0, 0) == 0;
}

/* A signal leaves what remains of the time in its place. */
static void sleep_for(long nanoseconds)
{
    long time[2] = {0, nanoseconds};

    while (kernel(SYS_nanosleep, (uintptr_t)time, (uintptr_t)time, 0, 0, 0) == -EINTR)
        continue;
}

void oct_os_wait_for_ticks(void)
{
    sleep_for(TICKS_MS * 1000000L);
}

/* Yielding alone would starve a lock's holder of lower priority. */
void oct_os_yield(unsigned attempts)
{
    if (attempts < FIRST_SLEEP)
        kernel(SYS_sched_yield, 0, 0, 0, 0, 0);
    else
        sleep_for(20000L * (long)min_size(attempts, 100));
}

/* ---- The process ---- */

long oct_os_process_id(void)
{
    return kernel(SYS_getpid, 0, 0, 0, 0, 0);
}

/* glibc sets the name only after this library has started. */
const char *oct_os_program_name(void)
{
    return program_invocation_short_name ? program_invocation_short_name : "";
}

/* Searches `environ` itself: a wrapper of getenv may allocate. */
bool oct_os_environment(const char *name, const char **value)
{
    size_t length = strlen(name);

    *value = NULL;
    for (char **entry = environ; entry && *entry; entry++)
        if (strncmp(*entry, name, length) == 0 && (*entry)[length] == '=' && !getauxval(AT_SECURE))
            *value = *entry + length + 1;
    return environ != NULL;
}

#ifdef __GLIBC__
#define IS_GLIBC true
#else
#define IS_GLIBC false
#endif

/* glibc's own malloc, found at start-up: dlsym takes the loader's lock, and so must not run later.
 */
static struct oct_foreign_heap system_heap;
static struct oct_mallinfo (*system_info)(void);

/* Absent from a static program; the second also before glibc 2.35, and from musl. */
/* NOLINTNEXTLINE(readability-redundant-declaration) */
extern ElfW(Dyn) _DYNAMIC[] __attribute__((weak));
int oct_find_module(const void *address, void *result) __asm__("_dl_find_object")
    __attribute__((weak));

#define NEXT(function, name) ((function) = (__typeof__(function))(uintptr_t)dlsym(RTLD_NEXT, name))

void oct_os_start(void)
{
    if (IS_GLIBC && _DYNAMIC &&
        !(NEXT(system_heap.size, "malloc_usable_size") && NEXT(system_heap.release, "free") &&
          NEXT(system_heap.resize, "realloc") && NEXT(system_info, "mallinfo2")))
        (void)dlerror();
}

static bool system_malloc_was_used(void)
{
    static atomic_bool used;

    if (!load_relaxed(used) && system_info) {
        struct oct_mallinfo info = system_info();

        store_relaxed(used, info.arena > 0 || info.hblks > 0);
    }
    return load_relaxed(used);
}

static bool is_in_a_module(const void *address)
{
    unsigned long long description[16]; /* larger than any struct dl_find_object */

    return oct_find_module && oct_find_module(address, description) == 0;
}

/* The system's malloc cannot be asked about an address. Any that could be a block, with a
 * header before it, is taken to be one, and it makes its own checks. */
const struct oct_foreign_heap *oct_os_malloc_of(const void *address)
{
    return system_malloc_was_used() &&
                   oct_os_is_readable(align_down((const char *)address - 1, 16)) &&
                   !is_in_a_module(address)
               ? &system_heap
               : NULL;
}
