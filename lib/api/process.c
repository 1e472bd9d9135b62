#include "process.h"

#include "base/check_hooks.h"
#include "base/profile_hooks.h"
#include "os/options.h"
#include "os/output.h"

void oct_process_starts(void)
{
    oct_options_load();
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
