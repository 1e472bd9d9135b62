/* The checking layer off Linux: faults come through the os layer, and no search for leaks is made.
 */
#include "error.h"
#include "guard_page.h"
#include "leaks.h"
#include "listing.h"
#include "os/report.h"
#include "print.h"
#include "suppress.h"
#include "system.h"
#include "walk.h"

static bool on_fault(const struct fault *fault, bool is_last_chance)
{
    if (!is_last_chance)
        return oct_guard_page_handles(fault->address, fault);
    oct_error_crashed(fault, fault);
    return false;
}

void oct_crash_catch(bool first)
{
    oct_os_catch_faults(on_fault, first);
}

void oct_checked_system_starts(void)
{
    oct_crash_catch(false);
}

/* As on Linux, leaks=all leaves out tables of master pointers, and what is suppressed. */
/* NOLINTNEXTLINE(readability-non-const-parameter) */
size_t oct_leaks_print(size_t mode, bool *left_paused)
{
    struct scratch listing = {0};

    (void)left_paused;
    if (mode != LEAKS_ALL) {
        oct_say("octavo: leak: the search runs on Linux alone; leaks=all lists every live block");
        return SIZE_MAX;
    }
    oct_walk_each(NULL, oct_listing_add, &listing);
    oct_print_lock();
    for (size_t i = 0; i < listing.count; i++) {
        struct listed_block *listed = (struct listed_block *)listing.items + i;

        listed->wanted =
            listed->block.family != OCT_FAMILY_MASTERS && !oct_suppresses_leak(listed->history);
    }
    oct_print_unlock();
    return oct_listing_print(&listing, "leak", "leak");
}
