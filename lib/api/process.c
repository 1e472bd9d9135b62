#include "process.h"

#include "base/check_hooks.h"
#include "os/options.h"
#include "os/output.h"

void oct_process_starts(void)
{
    oct_options_load();
    if (load_relaxed(oct_options.stats) || (OCT_CHECKING && load_relaxed(oct_options.leaks)))
        oct_os_remember_stderr();
}

void oct_process_exits(void)
{
    if (load_relaxed(oct_options.stats))
        oct_malloc_stats();
    if (OCT_CHECKING)
        oct_checked_process_exits();
}
