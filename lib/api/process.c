/* Start-up and exit, for the layers in their order. */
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
    if (*oct_option_paths[PATH_PROFILE])
        oct_profile_options_changed();
    if (OCT_CHECKING)
        oct_checked_process_starts();
    if (load_relaxed(oct_options.stats)) {
        oct_os_remember_stderr();
        oct_os_copy_stderr_at_exit();
    }
}

void oct_process_exits(void)
{
    if (is_profiling())
        oct_profile_process_exits();
    if (load_relaxed(oct_options.stats))
        oct_malloc_stats();
    if (OCT_CHECKING)
        oct_checked_process_exits();
}
