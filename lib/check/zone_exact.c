/* The checked calls on exact and contiguous zones, which the Mac's are. */
#include "base/check_hooks.h"
#include "error.h"
#include "heap/foreign.h"
#include "lifecycle.h"
#include "limit.h"
#include "resize.h"
#include "tool.h"
#include "zone/compact.h"
#include "zone/contiguous.h"

#include <errno.h>
#include <string.h>

static bool lock_exact(oct_zone *zone, const void *block, enum oct_family family,
                       struct locked_block *locked)
{
    return oct_lifecycle_lock(zone, block, locked) && locked->view.block.zone == zone &&
           view_family(&locked->view) == family;
}

bool oct_checked_exact_free(oct_zone *zone, void *block, enum oct_family family, struct call call)
{
    struct locked_block locked;
    const struct stack_trace *stack = RECORDED_STACK(call.caller);
    bool found = lock_exact(zone, block, family, &locked);
    if (found) {
        oct_lifecycle_free(&locked, stack);
    } else {
        bool explained = oct_lifecycle_defer_misuse(&locked.view, block, family);

        lifecycle_unlock(&locked);
        if (!explained)
            oct_foreign_report(block, locked.finding);
    }
    report_deferred_errors(call);
    return found;
}

size_t oct_checked_exact_size(oct_zone *zone, const void *block, enum oct_family family,
                              unsigned *tag)
{
    struct locked_block locked;
    bool found = lock_exact(zone, block, family, &locked);

    if (found && tag)
        *tag = locked.view.block.note->tag;
    lifecycle_unlock(&locked);
    return found ? locked.view.size : OCT_NO_SIZE;
}

void *oct_checked_exact_resize(oct_zone *zone, void *block, enum oct_family family, size_t size,
                               bool may_move, struct call call)
{
    struct origin origin;
    struct locked_block locked;
    bool allowed = oct_serial_take(&origin, call);
    bool found = lock_exact(zone, block, family, &locked);
    void *result = NULL;

    if (found && (allowed || size <= locked.view.size))
        result = oct_resize_locked(&locked, zone, size, may_move, origin);
    else
        errno = found ? ENOMEM : EINVAL;
    lifecycle_unlock(&locked);
    report_deferred_errors(call);
    return result;
}

void *oct_checked_exact_clone(oct_zone *zone, const void *block, struct call call)
{
    struct request request = {.family = OCT_FAMILY_HANDLE};
    struct locked_block locked;
    bool found = lock_exact(zone, block, OCT_FAMILY_HANDLE, &locked);

    if (found)
        request.tag = locked.view.block.note->tag;
    lifecycle_unlock(&locked);
    if (!found) {
        errno = EINVAL;
        return NULL;
    }
    request.size = locked.view.size;

    void *twin = oct_lifecycle_alloc(zone, &request,
                                     (struct origin){locked.view.serial, locked.view.history});
    report_deferred_errors(call);
    return twin ? memcpy(twin, block, request.size) : NULL;
}

/* The engine's mover, which speaks of the engine's blocks. */
struct mover_adapter {
    const struct oct_mover *mover;
    size_t front;
};

static enum oct_fate pass_on_fate(void *context, unsigned tag)
{
    const struct oct_mover *mover = ((struct mover_adapter *)context)->mover;

    return mover->fate(mover->context, tag);
}

static void pass_on_move(void *context, unsigned tag, void *base)
{
    const struct mover_adapter *adapter = context;

    adapter->mover->moved(adapter->mover->context, tag, (char *)base + adapter->front);
}

static size_t overhead(const oct_zone *zone)
{
    return padded_size(zone, least_front(zone), 0);
}

bool oct_checked_compact(oct_zone *zone, const struct oct_mover *mover, size_t size,
                         const void *growing, struct call call)
{
    struct mover_adapter adapter = {mover, least_front(zone)};
    struct locked_block locked;

    if (growing && !(lifecycle_look_up(zone, growing, &locked) && locked.view.block.zone == zone))
        return false;
    bool may_fit =
        growing ? limit_admits_growth(zone, locked.view.size, size) : limit_admits(zone, size);
    if (!may_fit && size <= LARGEST_REQUEST)
        return false;
    lock_acquire(zone->lock);
    oct_checked_drain_zone(zone);
    oct_tool_tell_zone(TOOL_OPEN, zone);
    bool done = oct_compact(zone, &(struct oct_mover){pass_on_fate, pass_on_move, &adapter},
                            size > LARGEST_REQUEST ? size : size + overhead(zone),
                            growing ? &locked.view.block : NULL);
    oct_tool_tell_zone(TOOL_CLOSE, zone);
    lock_release(zone->lock);
    report_deferred_errors(call);
    return done;
}

/* What the first range would offer once its quarantine had ended, found without ending it. */
struct prospect {
    const struct oct_mover *mover; /* or NULL */
    const char *fixed_end;         /* of the last block that stays */
    size_t moving;                 /* the bytes of the blocks since then that would move */
    size_t longest;                /* the engine can make a hole at least this long */
    size_t refund;                 /* for the blocks that would go */
};

static void end_stretch(struct prospect *prospect, const char *end)
{
    prospect->longest =
        max_size(prospect->longest, distance(prospect->fixed_end, end) - prospect->moving);
    prospect->moving = 0;
}

/* A range's blocks come in address order. */
static void add_to_prospect(struct view *view, void *context)
{
    struct prospect *prospect = context;
    const struct oct_mover *mover = prospect->mover;

    if (view->state != STATE_LIVE)
        return;

    enum oct_fate fate = mover && view_family(view) == OCT_FAMILY_HANDLE
                             ? mover->fate(mover->context, view->block.note->tag)
                             : OCT_STAYS;
    if (fate == OCT_GOES) {
        prospect->refund += limit_charge_for(view->block.zone, view->size);
    } else if (!range_holds(view->block.zone->range, view->block.start)) {
        return;
    } else if (fate == OCT_MOVES && !(view->flags & PADDED_PAGED)) {
        prospect->moving += view->block.footprint;
    } else {
        end_stretch(prospect, view->block.start);
        prospect->fixed_end = view->block.start + view->block.footprint;
    }
}

/* In a mapped range the limit is nearly always what counts. Then the quarantine is left alone, so
 * that a program that polls MaxBlock is checked as well as any. */
size_t oct_checked_largest(oct_zone *zone, const struct oct_mover *mover, struct call call)
{
    struct prospect prospect = {.mover = mover, .fixed_end = oct_compact_base(zone)};

    lock_acquire(zone->lock);

    size_t largest = is_buffer(zone) ? OCT_NO_SIZE : oct_compact_largest(zone, NULL);
    prospect.longest = largest == OCT_NO_SIZE ? 0 : largest;
    if (!is_buffer(zone) &&
        (mover || excess(prospect.longest, overhead(zone)) < limit_room(zone))) {
        oct_view_each_in_zone(zone, add_to_prospect, &prospect);
        end_stretch(&prospect, oct_compact_end(zone));
    }

    size_t room = round_down(limit_room(zone) + prospect.refund, GRANULE);
    largest = prospect.longest;
    if (excess(largest, overhead(zone)) < room) {
        oct_checked_drain_zone(zone);
        largest = oct_compact_largest(zone, mover);
    }
    lock_release(zone->lock);
    report_deferred_errors(call);
    if (largest == OCT_NO_SIZE || largest < overhead(zone) || room == 0)
        return OCT_NO_SIZE;
    return min_size(largest - overhead(zone), room - zone->policy.note_size);
}

size_t oct_checked_room(oct_zone *zone)
{
    size_t capacity = distance(oct_compact_base(zone), oct_compact_end(zone));

    lock_acquire(zone->lock);
    size_t used = oct_zone_live(zone).bytes - load_relaxed(zone->quarantine.bytes);
    size_t room =
        is_buffer(zone) ? excess(min_size(capacity, zone->limit), used) : limit_room(zone);
    lock_release(zone->lock);
    return room;
}
