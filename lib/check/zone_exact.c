/* The checked calls on exact and contiguous zones, which the Mac's are. */
#include "base/check_hooks.h"
#include "fault.h"
#include "heap/foreign.h"
#include "life.h"
#include "os/os.h"
#include "resize.h"
#include "zone/account.h"
#include "zone/compact.h"

#include <errno.h>
#include <string.h>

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
            oct_foreign_report(block, held.finding);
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
        result = oct_resize_held(&held, zone, size, may_move, birth);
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

    if (growing && !(life_look(zone, growing, &held) && held.view.block.zone == zone))
        return false;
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
                         zone_live_bytes(zone) - load_relaxed(zone->quarantine.bytes));
    lock_release(zone->lock);
    return room;
}
