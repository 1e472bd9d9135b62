/* Starting the profiler, and writing the file: at peaks, on a signal, on request and at exit. */
#include "profiler.h"

#include "base/profile_hooks.h"
#include "core/cache.h"
#include "file.h"
#include "heap/heap.h"
#include "os/kernel.h"
#include "os/os.h"
#include "os/output.h"
#include "os/report.h"
#include "samples.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

/* A peak is written if it is half as high again as the last one written, and LARGE_STEP higher; or
 * a sixteenth and SMALL_STEP higher, after a pause of PAUSE_FACTOR times what writing takes. */
#define LARGE_STEP   (4 * MIB)
#define SMALL_STEP   (256 * KIB)
#define PAUSE_FACTOR 100

/* Not a struct lock, which does nothing while there is one thread: the signal handler needs it.
 * Its holder may take it again, since many programs call exit from a handler of their own. */
static _Atomic(struct thread *) holder;
static unsigned retaken;
static atomic_uint signalled;

static char path[PATH_SIZE + 24];
static bool has_failed;
static struct {
    uint64_t peak_bytes, time, duration;
} written;

static long own_pid(void)
{
    return kernel(SYS_getpid, 0, 0, 0, 0, 0);
}

static int write_own_file(const char *reason)
{
    int error = oct_profile_file_write(path, reason, profile_rate());
    uint64_t start = oct_ledger.now;

    oct_ledger_read_clock();
    written.peak_bytes = oct_ledger.peak_bytes;
    written.time = oct_ledger.now;
    written.duration = oct_ledger.now - start;
    return error;
}

static bool peak_is_due(void)
{
    uint64_t step = oct_ledger.peak_bytes - written.peak_bytes;

    return (step >= LARGE_STEP && step >= written.peak_bytes / 2) ||
           (step >= SMALL_STEP && step >= written.peak_bytes / 16 &&
            oct_ledger.now - written.time >= PAUSE_FACTOR * (written.duration + 1));
}

static bool try_lock(void)
{
    struct thread *none = NULL;

    return !load_relaxed(holder) && atomic_compare_exchange_strong(&holder, &none, &oct_thread);
}

void oct_profiler_lock(void)
{
    if (load_relaxed(holder) == &oct_thread) {
        retaken++;
        return;
    }
    for (unsigned attempts = 0; !try_lock(); attempts++)
        if (attempts >= 1000)
            oct_os_yield((attempts - 1000) / 16);
}

void oct_profiler_unlock(void)
{
    if (retaken > 0) {
        retaken--;
        return;
    }
    do {
        if (load_relaxed(signalled) && atomic_exchange(&signalled, 0))
            write_own_file("signal");
        else if (peak_is_due())
            write_own_file("peak");
        atomic_store(&holder, NULL);
    } while (atomic_load(&signalled) && try_lock());
}

/* If the lock is taken, perhaps by the code that this interrupts, its holder writes the file. */
static void on_signal(int number)
{
    int saved_errno = errno;

    (void)number;
    atomic_store(&signalled, 1);
    if (try_lock())
        oct_profiler_unlock();
    errno = saved_errno;
}

void oct_profiler_out_of_memory(void)
{
    oct_profiler_lock();
    if (oct_ledger.peak_bytes - written.peak_bytes > written.peak_bytes / 64)
        write_own_file("failure");
    oct_profiler_unlock();
}

static void write_or_complain(const char *reason)
{
    oct_profiler_lock();

    int error = write_own_file(reason);
    oct_profiler_unlock();
    if (error && !has_failed)
        oct_say("octavo: cannot write the profile %s: %s", path,
                error == EEXIST ? "it is not a regular file" : strerror(error));
    has_failed = error != 0;
}

/* `octavo run` names the first process. Without it, a file stays its writer's while that lives. */
static bool file_is_anothers(void)
{
    long owner = (long)load_relaxed(oct_options.profile_owner);

    if (owner)
        return owner != own_pid();
    owner = oct_profile_file_writer(path);
    return owner && owner != own_pid() && kernel(SYS_kill, (uintptr_t)owner, 0, 0, 0, 0) != -ESRCH;
}

static bool names_the_process(const char *pattern)
{
    while ((pattern = strchr(pattern, '%')) && pattern[1] != 'p')
        pattern += pattern[1] == '%' ? 2 : 1;
    return pattern != NULL;
}

static void choose_path(bool is_forked)
{
    const char *pattern = oct_option_paths[PATH_PROFILE];

    oct_os_expand_path(path, PATH_SIZE, pattern);
    if (!names_the_process(pattern) && (is_forked || file_is_anothers()))
        snprintf(path + strlen(path), sizeof path - PATH_SIZE, ".%ld", own_pid());
}

static void catch_signal(void)
{
    static int caught;
    int number = (int)load_relaxed(oct_options.profile_signal);

    if (number && number != caught)
        sigaction(number, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_RESTART},
                  NULL);
    caught = number;
}

static void note_other_cache(struct cache *cache, void *found)
{
    *(bool *)found |= cache != oct_thread.cache;
}

/* Another thread's inline paths cannot be closed, and it would free samples unseen. The frozen heap
 * keeps out a fork too. Returns NULL, or the obstacle. */
static const char *start(void)
{
    bool others = false, froze = oct_heap_freeze();

    oct_cache_each(note_other_cache, &others);
    if (!others) {
        oct_ledger_restart();
        if (oct_samples_open())
            oct_thread.front = &oct_no_cache;
    }
    oct_heap_thaw(froze);
    if (others)
        return "other threads are allocating already";
    return is_profiling() ? NULL : "there is no memory";
}

/* The first file claims the name, and shows at once whether it can be written. */
void oct_profile_options_changed(void)
{
    static uint64_t pattern_hash;
    const char *pattern = oct_option_paths[PATH_PROFILE];

    if (*pattern && oct_hash_bytes(1, pattern, strlen(pattern)) != pattern_hash) {
        const char *obstacle = OCT_CHECKING ? "this is the checking library" : NULL;

        if (obstacle || (!is_profiling() && (obstacle = start()))) {
            oct_say("octavo: cannot take a profile: %s", obstacle);
            return;
        }
        pattern_hash = oct_hash_bytes(1, pattern, strlen(pattern));
        oct_profiler_lock();
        choose_path(false);
        oct_profiler_unlock();
        write_or_complain("start");
    }
    if (!is_profiling())
        return;
    if (oct_thread.cache != &oct_no_cache) {
        oct_thread.cache->realloc_slack = cache_realloc_slack();
        oct_thread.cache->sampler.countdown = oct_thread.cache->sampler.rest = 0;
    }
    catch_signal();
}

void oct_profile_process_exits(void)
{
    write_or_complain("exit");
}

void oct_profile_before_fork(void)
{
    if (is_profiling())
        oct_profiler_lock();
}

void oct_profile_after_fork(bool in_child)
{
    if (!is_profiling())
        return;
    if (in_child) {
        atomic_store(&signalled, 0);
        choose_path(true);
        oct_ledger_restart();
        written.peak_bytes = oct_ledger.peak_bytes;
        written.time = 0;
    }
    oct_profiler_unlock();
}

int oct_profile_write(const char *to)
{
    if (!is_profiling())
        return EINVAL;
    oct_profiler_lock();

    int error = to ? oct_profile_file_write(to, "call", profile_rate()) : write_own_file("call");
    oct_profiler_unlock();
    return error;
}
