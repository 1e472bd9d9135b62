/* Allocating and freeing blocks of every sort. */
#include "lifecycle.h"

#include "error.h"
#include "guard_page.h"
#include "heap/heap.h"
#include "limit.h"
#include "os/options.h"
#include "os/os.h"
#include "quarantine.h"
#include "slot.h"
#include "slot_queue.h"
#include "tool.h"
#include "zone/cache.h"
#include "zone/compact.h"

#include <errno.h>
#include <string.h>

/* Ending a thread's quarantine cannot rescue a request as large as this. */
#define HOPELESS_SIZE (1024 * MIB)

bool oct_lifecycle_wants_pages(const oct_zone *zone)
{
    return OCT_HAS_GUARD_PAGES && load_relaxed(oct_options.guard) == GUARD_PAGE && !is_buffer(zone);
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

static struct request with_red_zones(const oct_zone *zone, struct request request, bool paged)
{
    size_t page = oct_os_page_size();

    if (paged) {
        request.size = round_up(FRONT_RED_ZONE + paged_size(&request), page) + page;
        request.alignment = page;
        request.family |= PINNED_FAMILY;
        request.growing = false;
    } else if (oct_has_tool && is_default_zone(zone)) {
        request.size =
            max_size(padded_size(zone, front_for(zone, &request), request.size), LARGEST_SLOT + 1);
    } else if (is_default_zone(zone) && request.size <= LARGEST_SLOT_BLOCK &&
               request.alignment <= LARGEST_SLOT) {
        request.size += SLOT_RED_ZONE;
        request.zeroed = false;
    } else {
        request.size = padded_size(zone, front_for(zone, &request), request.size);
    }
    return request;
}

/* A contiguous zone has four times its capacity, and a block with red zones takes at most three
 * times its charge. Guard pages may have only what the rest of the capacity cannot need. */
static bool can_spare_pages(oct_zone *zone, size_t size)
{
    if (!zone || oct_zones_capacity(zone) == SIZE_MAX)
        return true;
    lock_acquire(zone->lock);

    size_t used = oct_zone_live(zone).bytes - load_relaxed(zone->quarantine.bytes);
    size_t rest = excess(limit_room(zone), limit_charge_for(zone, size));
    lock_release(zone->lock);

    size_t range = distance(oct_compact_base(zone), oct_compact_end(zone));
    return used + size + 3 * oct_os_page_size() + 3 * min_size(rest, range / 4) <= range;
}

static char *take_from_engine(oct_zone *zone, const struct request *request, bool paged)
{
    struct request padded = with_red_zones(zone, *request, paged);
    int saved_errno = errno;
    char *base = oct_block_alloc(zone, &padded);
    if (!base && (zone || request->size < HOPELESS_SIZE) && oct_quarantine_make_room(zone)) {
        errno = saved_errno;
        base = oct_block_alloc(zone, &padded);
    }
    return base;
}

void *oct_lifecycle_alloc(oct_zone *zone, const struct request *request, struct origin origin)
{
    if (!limit_admits(zone, request->size))
        return oct_no_memory();

    bool paged = oct_lifecycle_wants_pages(zone) && request->size <= LARGEST_REQUEST &&
                 request->alignment <= oct_os_page_size() && can_spare_pages(zone, request->size);
    int saved_errno = errno;
    char *base = take_from_engine(zone, request, paged);

    if (!base && paged && zone) {
        errno = saved_errno;
        paged = false;
        base = take_from_engine(zone, request, paged);
    }
    return base
               ? oct_lifecycle_adopt(zone, base, request, origin, paged ? ADOPT_PAGED : ADOPT_PLAIN)
               : NULL;
}

/* Another thread may merge the block's zone at any moment, so `block->zone` is not to be trusted. A
 * trim ends the quarantine of whichever zone has the block by then. */
static char *take_with(const struct block *block, const struct request *padded,
                       enum refusal *refusal)
{
    if (padded->size > LARGEST_REQUEST)
        return NULL;

    char *base = oct_zones_alloc_with(block, padded, refusal);
    if (base || *refusal == REFUSED_DEFAULT_ZONE || oct_heap_is_hopeless(padded->size))
        return base;
    oct_heap_trim(0);
    return oct_zones_alloc_with(block, padded, refusal);
}

void *oct_lifecycle_alloc_with(struct locked_block *locked, const struct request *request,
                               struct origin origin)
{
    const struct block *block = &locked->view.block;
    bool admitted = request->size <= LARGEST_REQUEST && limit_admits(block->zone, request->size);
    bool paged = admitted && oct_lifecycle_wants_pages(block->zone);
    struct request padded = with_red_zones(block->zone, *request, paged);
    struct request unpaged = with_red_zones(block->zone, *request, false);
    enum refusal refusal = REFUSED_NO_MEMORY;

    lifecycle_unlock(locked);
    if (!admitted)
        return oct_no_memory();

    char *base = take_with(block, &padded, &refusal);
    if (!base && paged) {
        paged = false;
        base = take_with(block, &unpaged, &refusal);
    }
    if (base)
        return oct_lifecycle_adopt(NULL, base, request, origin, paged ? ADOPT_PAGED : ADOPT_PLAIN);
    return refusal == REFUSED_DEFAULT_ZONE ? oct_lifecycle_alloc(NULL, request, origin)
                                           : oct_no_memory();
}

SHARES_RED_ZONES static void *adopt_slot(char *slot, const struct request *request,
                                         struct origin origin)
{
    uintptr_t array = shadow_array_at(slot);

    if (!slot_is_intact(slot, shadow_array_shift(array), 0))
        oct_slot_examine(slot, true);
    slot_make_live(slot_shadow(array, slot), origin.serial,
                   shadow_bits(origin.history, STATE_LIVE, request->size));
    if (request->zeroed)
        memset(slot, 0, request->size);
    return slot;
}

void *oct_lifecycle_adopt(oct_zone *zone, char *base, const struct request *request,
                          struct origin origin, enum adoption how)
{
    bool paged = how == ADOPT_PAGED;
    struct view view;
    enum finding finding;

    if (!is_buffer(zone) && is_slot_kind(kind_at(base)))
        return adopt_slot(base, request, origin);

    struct lock *lock = oct_block_lock(zone, base, &view.block, &finding);
    if ((view.block.span && !oct_view_provide(view.block.span)) ||
        (how != ADOPT_ADMITTED && !limit_admits(view.block.zone, request->size))) {
        lock_release(lock);
        oct_block_free(zone, base);
        return oct_no_memory();
    }
    limit_charge(view.block.zone, request->size);
    oct_view_read(&view);
    if (paged)
        view_end_at_page(&view);
    view.flags = paged ? oct_guard_page_add(&view.block) : 0;
    view.start = view.flags ? base + view.block.capacity - oct_os_page_size() - paged_size(request)
                            : base + front_for(view.block.zone, request);
    oct_padded_make_live(&view, request->size, request->zeroed ? SIZE_MAX : 0, origin);
    tool_tell(TOOL_ALLOCATED, &view, request->zeroed ? request->size : 0);
    lock_release(lock);
    return view.start;
}

bool oct_lifecycle_lock(oct_zone *zone, const void *address, struct locked_block *locked)
{
    const struct view *view = &locked->view;

    locked->lock = oct_view_lock(zone, address, &locked->view, &locked->finding);
    if (view->state == STATE_LIVE)
        locked->finding = view->start == address ? FOUND_LIVE : FOUND_INSIDE;
    else if (locked->finding != FOUND_NOTHING)
        locked->finding = FOUND_FREE;
    return locked->finding == FOUND_LIVE;
}

bool oct_lifecycle_defer_misuse(const struct view *view, const void *address,
                                enum oct_family family)
{
    static const char *const origins[] = {
        ", which came from malloc or a zone call", ", which came from NewPtr",
        ", which is the data of a handle from NewHandle", ", which is a table of master pointers"};

    if (view->state == STATE_UNUSED)
        return false;
    if (view->start != address)
        oct_error_defer(OCT_ERROR_INVALID_FREE, view, address, "was given", "");
    else if (view->state != STATE_LIVE)
        oct_error_defer(OCT_ERROR_DOUBLE_FREE, view, address, "was given", "");
    else
        oct_error_defer(OCT_ERROR_MISMATCH, view, address, "was given",
                        view_family(view) == family ? ", which is in another zone"
                                                    : origins[view_family(view)]);
    return true;
}

void oct_lifecycle_examine(struct view *view)
{
    if (view->padded)
        oct_padded_examine(view, true);
    else
        oct_slot_examine_red_zones(view);
}

static void end_in_zone(struct view *view)
{
    oct_zone *zone = view->block.zone;

    if (!is_buffer(zone) && oct_quarantine_in_zone(view)) {
        oct_quarantine_trim_zone(zone);
    } else {
        oct_padded_release(view);
        oct_zones_free(&view->block);
    }
}

SHARES_RED_ZONES void oct_lifecycle_free(struct locked_block *locked,
                                         const struct stack_trace *stack)
{
    struct view *view = &locked->view;
    const oct_zone *zone = view->block.zone;

    oct_lifecycle_examine(view);
    if (zone && zone->flags & ZONE_NO_FREE) {
        lifecycle_unlock(locked);
        return;
    }
    view->history = history_add_call(view->history, EVENT_FREED, stack);
    if (!view->padded) {
        slot_poison(view->start, view->block.span->shift, view->shadow,
                    shadow_bits(view->history, STATE_FREED, view->size));
        oct_queue_add(view->start);
        return;
    }
    oct_padded_poison(view);
    if (zone)
        end_in_zone(view);
    lifecycle_unlock(locked);
    if (!zone)
        oct_quarantine_plain(view);
}
