/* What the checking layer does as the process starts and as it exits. */
#include "base/check_hooks.h"
#include "error.h"
#include "leaks.h"
#include "os/exit.h"
#include "print.h"
#include "serial.h"
#include "suppress.h"
#include "system.h"
#include "tally.h"
#include "tool.h"
#include "walk.h"

#include <unistd.h>

static atomic_uint has_started;

/* The file is read at once, since the program may lose its way to it, as by chroot. */
static void load_suppressions(void)
{
    unsigned edition;

    if (!*oct_option_paths[PATH_SUPPRESS] || !load_relaxed(has_started))
        return;
    oct_print_lock();
    oct_rules_load(&edition);
    oct_print_unlock();
}

void oct_checked_options_changed(void)
{
    batches_expire();
    load_suppressions();
}

void oct_checked_process_starts(void)
{
    oct_tool_detect();
    oct_is_starting = true;
    batches_expire();
    oct_checked_system_starts();
    oct_is_starting = false;
    store_relaxed(has_started, 1);
    load_suppressions();
}

/* Threads that the search for leaks has paused never run again, so exit cannot go on: it might want
 * a lock of theirs. `status` is negative if it is unknown, and then they do run again. */
static void finish(int status)
{
    size_t leaks = load_relaxed(oct_options.leaks);
    int failure = (int)load_relaxed(oct_options.exit_code);
    bool left_paused = false;

    oct_walk_examine(NULL, true);
    if (oct_deferred_errors || leaks != LEAKS_OFF)
        oct_os_flush_output();
    report_deferred_errors((struct call){"the check at exit", NULL});

    oct_print_lock();
    bool failed =
        leaks != LEAKS_OFF && oct_leaks_print(leaks, status < 0 ? NULL : &left_paused) > 0;
    failed = oct_tally_print_summary() || failed;
    oct_print_unlock();
    if (failed && failure != 0) {
        if (!left_paused)
            oct_os_flush_all();
        _exit(failure);
    }
    if (left_paused)
        _exit(status);
}

static void finish_with_status(int status, void *unused)
{
    (void)unused;
    finish(status & 0xFF);
}

void oct_checked_process_exits(void)
{
    if (!oct_os_after_destructors(finish_with_status))
        finish(-1);
}
