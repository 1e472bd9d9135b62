/* What stands in for the heap profiler on the systems that have none. */
#include "base/profile_hooks.h"
#include "os/options.h"
#include "os/report.h"

#include <errno.h>

_Atomic(struct sample_filter *) oct_sample_filter;

void oct_profile_options_changed(void)
{
    if (*oct_option_paths[PATH_PROFILE])
        oct_say("octavo: option profile is ignored: the heap profiler runs on Linux alone");
}

int oct_profile_write(const char *path)
{
    (void)path;
    return EINVAL;
}

void oct_profile_before_fork(void)
{
}

void oct_profile_after_fork(bool in_child)
{
    (void)in_child;
}

/* Never called; but at -O0 clang keeps a call that is_profiling() does not guard directly. */
void oct_profile_moved(const void *from, const void *to)
{
    (void)from, (void)to;
}

bool oct_profile_stays_put(const void *block, size_t size)
{
    (void)block, (void)size;
    return false;
}
