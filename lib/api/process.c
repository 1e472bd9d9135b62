#include "process.h"

#include "base/check_hooks.h"
#include "base/profile_hooks.h"
#include "core/cache.h"
#include "heap/heap.h"
#include "os/options.h"
#include "os/output.h"

void oct_process_starts(void)
{
    oct_options_load();
    if (!OCT_CHECKING && load_relaxed(oct_options.classes) == CLASSES_FINE)
        oct_class_use_fine();
    oct_cache_prepare();
    oct_heap_prepare_for_fork();
    oct_lock_allow_bias();
    oct_os_start();
    oct_profile_options_changed();
    if (OCT_CHECKING)
        oct_checked_process_starts();
    if (load_relaxed(oct_options.stats)) {
        oct_os_remember_stderr();
        oct_os_copy_stderr_at_exit();
    }
}

static void note_if_busy(struct lock *lock, void *is_busy)
{
    const struct bias *bias = load_relaxed(lock->bias);

    *(bool *)is_busy |= lock_is_taken(lock) || (bias && load_relaxed(bias->inside) == lock);
}

/* A thread that was stopped under a lock has left the heap unfit to be looked at. */
void oct_process_exits(void)
{
    bool is_busy = false;

    if (oct_os_others_were_stopped())
        oct_heap_each_lock(note_if_busy, &is_busy);
    if (is_busy)
        return;
    if (is_profiling())
        oct_profile_process_exits();
    if (load_relaxed(oct_options.stats))
        oct_malloc_stats();
    if (OCT_CHECKING)
        oct_checked_process_exits();
}
