/* The end of a zone, and the checked calls on exact and contiguous zones. */
#include "base/check_hooks.h"
#include "fault.h"
#include "heap/stray.h"
#include "life.h"
#include "os/os.h"
#include "quarantine.h"
#include "zone/compact.h"
#include "zone/lineage.h"
#include "zone/tray.h"

#include <errno.h>
#include <string.h>

#define GRAVES 256

/* Of the zone that this thread is destroying. */
static _Thread_local uint32_t history_of_end;

/* A dead zone has no use for its step, so that holds the history of its end. */
oct_zone *oct_checked_zone_buried(oct_zone *zone)
{
    static _Atomic(oct_zone *) graves[GRAVES];
    static atomic_uint turn;

    zone->step = history_of_end;
    return atomic_exchange(&graves[atomic_fetch_add(&turn, 1) % GRAVES], zone);
}

bool oct_checked_zone_is_usable(const oct_zone *zone, struct call call)
{
    if (LIKELY(!zone || !(zone->flags & ZONE_DEAD)))
        return true;
    oct_fault_dead_zone(zone, zone->step, call);
    errno = EINVAL;
    return false;
}

struct ending {
    struct trace trace;
    bool all_held;
};

static void orphan(struct view *view, void *context)
{
    struct ending *ending = context;

    if (view->state == STATE_LIVE)
        oct_frame_examine(view, true);
    view->flags |= FRAME_ORPHAN;
    if (view->state == STATE_FREED) {
        oct_view_write(view);
        return;
    }
    view->history = oct_history_add_trace(view->history, EVENT_FREED, &ending->trace);
    oct_frame_retire(view);
    ending->all_held = oct_quarantine_in_zone(view) && ending->all_held;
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
    if (ending->all_held) {
        zone->flags &= (uint16_t)~ZONE_NO_FREE;
        oct_quarantine_trim_zone(zone);
    }
    lock_release(zone->lock);
    if (ending->all_held)
        oct_lineage_merge(zone);
    return ending->all_held;
}

/* A parent with a limit would be charged for the blocks, and could then reuse them unchecked. */
static bool has_heir(const oct_zone *zone)
{
    return !(zone->flags & (ZONE_EXACT | ZONE_CONTIGUOUS)) &&
           !(zone->parent->flags & ZONE_NO_FREE) && zone->parent->limit == SIZE_MAX;
}

void oct_checked_zone_end(oct_zone *zone, bool destroy, struct call call)
{
    struct ending ending = {.all_held = true};

    if (is_default_zone(zone) || !oct_checked_zone_is_usable(zone, call))
        return;
    oct_history_capture(&ending.trace, call.caller);
    history_of_end = oct_history_add_trace(NO_HISTORY, EVENT_FREED, &ending.trace);
    if (!destroy)
        oct_lineage_reset(zone);
    else if (!has_heir(zone) || !end_by_merging(zone, &ending))
        oct_lineage_destroy(zone);
    history_of_end = NO_HISTORY;
    report_noted_faults(call);
}

bool oct_checked_is_orphan(const void *address)
{
    struct held held;

    oct_life_hold(NULL, address, &held);
    life_let_go(&held);
    return held.view.state == STATE_FREED && held.view.flags & FRAME_ORPHAN;
}

static bool hold_exact(oct_zone *zone, const void *block, enum oct_family family, struct held *held)
{
    return oct_life_hold(zone, block, held) && held->view.block.zone == zone &&
           view_family(&held->view) == family;
}

bool oct_checked_exact_free(oct_zone *zone, void *block, enum oct_family family, struct call call)
{
    struct trace trace;
    struct held held;

    oct_history_capture(&trace, call.caller);

    bool found = hold_exact(zone, block, family, &held);
    if (found) {
        oct_life_end(&held, &trace);
    } else {
        bool explained = oct_life_note_misuse(&held.view, block, family);

        life_let_go(&held);
        if (!explained)
            oct_stray_report(block, held.finding);
    }
    report_noted_faults(call);
    return found;
}

size_t oct_checked_exact_size(oct_zone *zone, const void *block, enum oct_family family,
                              unsigned *tag)
{
    struct held held;
    bool found = hold_exact(zone, block, family, &held);

    if (found && tag)
        *tag = held.view.block.note->tag;
    life_let_go(&held);
    return found ? held.view.size : OCT_NO_SIZE;
}

void *oct_checked_exact_resize(oct_zone *zone, void *block, enum oct_family family, size_t size,
                               bool may_move, struct call call)
{
    struct birth birth;
    struct held held;
    bool allowed = oct_serial_take(&birth, call);
    bool found = hold_exact(zone, block, family, &held);
    void *result = NULL;

    if (found && (allowed || size <= held.view.size))
        result = oct_life_resize(&held, zone, size, may_move, birth);
    else
        errno = found ? ENOMEM : EINVAL;
    life_let_go(&held);
    report_noted_faults(call);
    return result;
}

void *oct_checked_exact_clone(oct_zone *zone, const void *block, struct call call)
{
    struct request request = {.family = OCT_FAMILY_HANDLE};
    struct held held;
    bool found = hold_exact(zone, block, OCT_FAMILY_HANDLE, &held);

    if (found)
        request.tag = held.view.block.note->tag;
    life_let_go(&held);
    if (!found) {
        errno = EINVAL;
        return NULL;
    }
    request.size = held.view.size;

    void *twin =
        oct_life_begin(zone, &request, (struct birth){held.view.serial, held.view.history});
    report_noted_faults(call);
    return twin ? memcpy(twin, block, request.size) : NULL;
}

/* The engine's mover, which speaks of the engine's blocks. */
struct go_between {
    const struct oct_mover *mover;
    size_t front;
};

static enum oct_fate pass_on_fate(void *context, unsigned tag)
{
    const struct oct_mover *mover = ((struct go_between *)context)->mover;

    return mover->fate(mover->context, tag);
}

static void pass_on_move(void *context, unsigned tag, void *base)
{
    const struct go_between *between = context;

    between->mover->moved(between->mover->context, tag, (char *)base + between->front);
}

static size_t overhead(const oct_zone *zone)
{
    return oct_life_wants_pages(zone) ? FRONT_GUARD + oct_os_page_size()
                                      : framed_size(zone, least_front(zone), 0);
}

bool oct_checked_compact(oct_zone *zone, const struct oct_mover *mover, size_t size,
                         const void *growing, struct call call)
{
    struct go_between between = {mover, least_front(zone)};
    struct held held;

    if (growing) {
        bool is_own = oct_life_hold(zone, growing, &held) && held.view.block.zone == zone;

        life_let_go(&held);
        if (!is_own)
            return false;
    }
    lock_acquire(zone->lock);
    oct_checked_drain_zone(zone);
    bool done = oct_compact(zone, &(struct oct_mover){pass_on_fate, pass_on_move, &between},
                            size > LARGEST_REQUEST ? size : size + overhead(zone),
                            growing ? &held.view.block : NULL);
    lock_release(zone->lock);
    report_noted_faults(call);
    return done;
}

size_t oct_checked_largest(oct_zone *zone, const struct oct_mover *mover, struct call call)
{
    lock_acquire(zone->lock);
    oct_checked_drain_zone(zone);
    size_t largest = oct_compact_largest(zone, mover);
    lock_release(zone->lock);
    report_noted_faults(call);
    return largest == OCT_NO_SIZE || largest < overhead(zone) ? OCT_NO_SIZE
                                                              : largest - overhead(zone);
}

size_t oct_checked_room(oct_zone *zone)
{
    size_t capacity = distance(oct_compact_base(zone), oct_compact_end(zone));

    lock_acquire(zone->lock);
    size_t room = excess(min_size(capacity, zone->limit),
                         oct_tray_live_bytes(zone) - PEEK(zone->quarantine.bytes));
    lock_release(zone->lock);
    return room;
}
