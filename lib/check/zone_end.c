/* The end of a zone, and catching the use of it or of its blocks afterwards. */
#include "base/check_hooks.h"
#include "error.h"
#include "lifecycle.h"
#include "quarantine.h"
#include "zone/tree.h"

#include <errno.h>

#define DEAD_ZONES 256

/* Of the zone that this thread is destroying. */
static OCT_THREAD_LOCAL uint32_t histories_of_end;
#define history_of_end OCT_OWN(histories_of_end)

/* A dead zone has no use for its step, so that holds the history of its end. */
oct_zone *oct_checked_zone_buried(oct_zone *zone)
{
    static _Atomic(oct_zone *) dead_zones[DEAD_ZONES];
    static atomic_uint turn;

    zone->step = history_of_end;
    return atomic_exchange(&dead_zones[atomic_fetch_add(&turn, 1) % DEAD_ZONES], zone);
}

bool oct_checked_zone_is_usable(const oct_zone *zone, struct call call)
{
    if (LIKELY(!zone || !(zone->flags & ZONE_DEAD)))
        return true;
    oct_error_dead_zone(zone, zone->step, call);
    errno = EINVAL;
    return false;
}

struct ending {
    const struct stack_trace *stack;
    bool all_quarantined;
};

static void orphan(struct view *view, void *context)
{
    struct ending *ending = context;

    if (view->state == STATE_LIVE)
        oct_padded_examine(view, true);
    view->flags |= PADDED_ORPHAN;
    if (view->state == STATE_FREED) {
        oct_view_write(view);
        return;
    }
    view->history = history_add_call(view->history, EVENT_FREED, ending->stack);
    oct_padded_poison(view);
    ending->all_quarantined = oct_quarantine_in_zone(view) && ending->all_quarantined;
}

/* Frees the zone's blocks one by one and merges it, so that its heir's quarantine watches over the
 * last of them. Returns false if there was no memory for that. */
static bool end_by_merging(oct_zone *zone, struct ending *ending)
{
    while (zone->children)
        if (!end_by_merging(zone_of_link(zone->children), ending))
            return false;
    lock_acquire(zone->lock);
    oct_view_each_in_zone(zone, orphan, ending);
    if (ending->all_quarantined) {
        zone->flags &= (uint16_t)~ZONE_NO_FREE;
        oct_quarantine_trim_zone(zone);
    }
    lock_release(zone->lock);
    if (ending->all_quarantined)
        oct_tree_merge(zone, false);
    return ending->all_quarantined;
}

/* A parent with a limit would be charged for the blocks, and could then reuse them unchecked. */
static bool has_heir(const oct_zone *zone)
{
    return !(zone->flags & (ZONE_EXACT | ZONE_CONTIGUOUS)) &&
           !(tree_parent(zone)->flags & ZONE_NO_FREE) && tree_parent(zone)->limit == SIZE_MAX;
}

void oct_checked_zone_end(oct_zone *zone, bool destroy, struct call call)
{
    struct ending ending = {.all_quarantined = true};

    if (is_default_zone(zone) || !oct_checked_zone_is_usable(zone, call))
        return;
    ending.stack = RECORDED_STACK(call.caller);
    history_of_end = history_add_call(NO_HISTORY, EVENT_FREED, ending.stack);
    if (!destroy)
        oct_tree_reset(zone);
    else if (!has_heir(zone) || !end_by_merging(zone, &ending))
        oct_tree_destroy(zone);
    history_of_end = NO_HISTORY;
    report_deferred_errors(call);
}

bool oct_checked_is_orphan(const void *address)
{
    struct locked_block locked;

    lifecycle_look_up(NULL, address, &locked);
    return locked.view.state == STATE_FREED && locked.view.flags & PADDED_ORPHAN;
}
