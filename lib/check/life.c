/* Allocating and freeing blocks of every sort. */
#include "life.h"

#include "fault.h"
#include "os/options.h"
#include "os/os.h"
#include "pages.h"
#include "quarantine.h"
#include "slot.h"
#include "slot_queue.h"
#include "zone/tenant.h"

#include <errno.h>
#include <string.h>

bool oct_life_wants_pages(const oct_zone *zone)
{
    return load_relaxed(oct_options.guard) == GUARD_PAGE && !is_buffer(zone);
}

static size_t front_for(const oct_zone *zone, const struct request *request)
{
    return max_size(least_front(zone), request->alignment);
}

/* A paged block ends as near to its guard page as its alignment lets it. */
static size_t paged_size(const struct request *request)
{
    return round_up(request->size, max_size(request->alignment, GRANULE));
}

static struct request with_guards(const oct_zone *zone, struct request request, bool paged)
{
    size_t page = oct_os_page_size();

    if (paged) {
        request.size = round_up(FRONT_GUARD + paged_size(&request), page) + page;
        request.alignment = page;
        request.family |= PINNED_FAMILY;
        request.growing = false;
    } else if (is_default_zone(zone) && request.size <= LARGEST_SLOT_BLOCK &&
               request.alignment <= LARGEST_SLOT) {
        request.size += SLOT_GUARD;
        request.zeroed = false;
    } else {
        request.size = framed_size(zone, front_for(zone, &request), request.size);
    }
    return request;
}

void *oct_life_begin(oct_zone *zone, const struct request *request, struct birth birth)
{
    bool paged = oct_life_wants_pages(zone) && request->size <= LARGEST_REQUEST &&
                 request->alignment <= oct_os_page_size();
    struct request guarded = with_guards(zone, *request, paged);
    int saved_errno = errno;
    char *base = oct_block_alloc(zone, &guarded);

    if (!base && oct_quarantine_make_room(zone)) {
        errno = saved_errno;
        base = oct_block_alloc(zone, &guarded);
    }
    return base ? oct_life_adopt(zone, base, request, birth, paged) : NULL;
}

SHARES_GUARDS static void *adopt_slot(char *slot, const struct request *request, struct birth birth)
{
    uintptr_t sheet = sheet_at(slot);

    if (!slot_is_intact(slot, sheet_shift(sheet), 0))
        oct_slot_examine(slot, true);
    slot_claim(sheet_stamp(sheet, slot), birth.serial,
               stamp_bits(birth.history, STATE_LIVE, request->size));
    if (request->zeroed)
        memset(slot, 0, request->size);
    return slot;
}

void *oct_life_adopt(oct_zone *zone, char *base, const struct request *request, struct birth birth,
                     bool paged)
{
    struct view view;
    enum finding finding;

    if (!is_buffer(zone) && is_slot_kind(kind_at(base)))
        return adopt_slot(base, request, birth);

    struct lock *lock = oct_block_lock(zone, base, &view.block, &finding);
    if (view.block.span && !oct_view_provide(view.block.span)) {
        lock_release(lock);
        oct_block_free(zone, base);
        return oct_no_memory();
    }
    oct_view_read(&view);
    view.flags = paged && oct_pages_guard(&view.block) ? FRAME_PAGED : 0;
    view.start = view.flags ? base + view.block.capacity - oct_os_page_size() - paged_size(request)
                            : base + front_for(view.block.zone, request);
    oct_frame_dress(&view, request->size, request->zeroed ? SIZE_MAX : 0, birth);
    lock_release(lock);
    return view.start;
}

bool oct_life_hold(oct_zone *zone, const void *address, struct held *held)
{
    const struct view *view = &held->view;

    held->lock = oct_view_lock(zone, address, &held->view, &held->finding);
    if (view->state == STATE_LIVE)
        held->finding = view->start == address ? FOUND_LIVE : FOUND_INSIDE;
    else if (held->finding != FOUND_NOTHING)
        held->finding = FOUND_FREE;
    return held->finding == FOUND_LIVE;
}

bool oct_life_note_misuse(const struct view *view, const void *address, enum oct_family family)
{
    static const char *const origins[] = {
        ", which came from malloc or a zone call", ", which came from NewPtr",
        ", which is the data of a handle from NewHandle", ", which is a table of master pointers"};

    if (view->state == STATE_UNUSED)
        return false;
    if (view->start != address)
        oct_fault_note(OCT_ERROR_INVALID_FREE, view, address, "was given", "");
    else if (view->state != STATE_LIVE)
        oct_fault_note(OCT_ERROR_DOUBLE_FREE, view, address, "was given", "");
    else
        oct_fault_note(OCT_ERROR_MISMATCH, view, address, "was given",
                       view_family(view) == family ? ", which is in another zone"
                                                   : origins[view_family(view)]);
    return true;
}

void oct_life_examine(struct view *view)
{
    if (view->entry)
        oct_frame_examine(view, true);
    else
        oct_slot_examine_guards(view);
}

static void end_in_zone(struct view *view)
{
    oct_zone *zone = view->block.zone;

    if (!is_buffer(zone) && oct_quarantine_in_zone(view)) {
        oct_quarantine_trim_zone(zone);
    } else {
        oct_frame_release(view);
        oct_tenant_free(&view->block);
    }
}

SHARES_GUARDS void oct_life_end(struct held *held, const struct trace *trace)
{
    struct view *view = &held->view;
    const oct_zone *zone = view->block.zone;

    oct_life_examine(view);
    if (zone && zone->flags & ZONE_NO_FREE) {
        life_let_go(held);
        return;
    }
    view->history = oct_history_add_trace(view->history, EVENT_FREED, trace);
    if (!view->entry) {
        slot_retire(view->start, view->block.span->shift, view->stamp,
                    stamp_bits(view->history, STATE_FREED, view->size));
        oct_queue_add(view->start);
        return;
    }
    oct_frame_retire(view);
    if (zone)
        end_in_zone(view);
    life_let_go(held);
    if (!zone)
        oct_quarantine_plain_frame(view);
}
