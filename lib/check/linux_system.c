/* The checking layer's start-up on Linux. */
#include "interpose.h"
#include "os/output.h"
#include "roots.h"
#include "system.h"

void oct_checked_system_starts(void)
{
    oct_os_remember_stderr();
    if (oct_interpose_start)
        oct_interpose_start();
    else
        oct_os_copy_stderr_at_exit();
    oct_roots_watch_forks();
}
