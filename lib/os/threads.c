/* Linux's calls on threads, processors and time. */
#include "kernel.h"
#include "os.h"

#include "base/bits.h"

#include <time.h>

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
    static atomic_bool refused;

    if (load_relaxed(refused))
        return -EPERM;

    long result = kernel(SYS_sched_getaffinity, (uintptr_t)thread, sizeof(processor_set),
                         (uintptr_t)set, 0, 0);
    if (is_refusal(result))
        store_relaxed(refused, true);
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
