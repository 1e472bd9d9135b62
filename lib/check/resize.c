/* Resizing blocks of every sort. */
#include "resize.h"

#include "base/check_hooks.h"
#include "guard_page.h"
#include "limit.h"
#include "quarantine.h"
#include "slot.h"
#include "tool.h"

#include <errno.h>
#include <string.h>

/* A plain block of this size moves without a quarantine, since the engine can move its pages. */
#define VERY_LARGE (2 * MIB)

/* A tag goes with the contents. */
static struct origin with_tag_of(const struct view *view, struct origin origin)
{
    uintptr_t tag =
        load_relaxed(oct_history_has_tags) ? oct_history_word(view->history, EVENT_TAGGED) : 0;

    if (tag)
        origin.history = oct_history_add(origin.history, EVENT_TAGGED, tag);
    return origin;
}

/* Ends the quarantine of the zone that has the block now, and returns whether to try again. */
static bool make_room_beside(const struct block *block)
{
    struct block current;
    enum finding finding;
    struct lock *lock =
        oct_block_lock(block->span ? NULL : block->zone, block->start, &current, &finding);
    oct_zone *zone = unless_default(current.zone);

    if (zone)
        oct_checked_drain_zone(zone);
    lock_switch(lock, NULL);
    return zone || oct_quarantine_make_room(NULL);
}

/* Returns where the engine's block starts afterwards, or NULL. A paged block can only shrink. No
 * lock is held, so a merge may end `block->zone` at any moment. */
static char *resize_around(const struct view *view, size_t size, size_t needed, bool may_move)
{
    const struct block *block = &view->block;

    if (view->flags & PADDED_PAGED)
        return block->start;
    if (oct_block_resize(block, needed, may_move && (size > view->size || !block->note)))
        return block->start;
    if (!may_move)
        return make_room_beside(block) && oct_block_resize(block, needed, false) ? block->start
                                                                                 : NULL;
    return !block->zone && block->capacity >= VERY_LARGE && view_front(view) == FRONT_RED_ZONE &&
                   !oct_has_tool
               ? oct_block_move(block, NULL, needed)
               : NULL;
}

/* While the engine works the padded block counts as released, so that a heap check passes it by. */
static void *resize_padded(struct locked_block *locked, size_t size, bool may_move,
                           struct origin origin)
{
    struct view *view = &locked->view;

    if (!limit_admits_growth(view->block.zone, view->size, size))
        return NULL;
    limit_refund(view->block.zone, view->size);
    limit_reserve(view->block.zone, size);
    oct_guard_page_unwatch(view);
    tool_tell(TOOL_OPEN, view, 0);

    const struct view old = *view;
    oct_zone *buffer = view_buffer(view);
    size_t needed = padded_size(view->block.zone, view_front(view), size);
    view->state = STATE_RELEASED;
    oct_view_write(view);
    lifecycle_unlock(locked);

    char *base = resize_around(&old, size, needed, may_move);
    locked->lock =
        oct_block_lock(buffer, base ? base : old.block.start, &view->block, &locked->finding);
    oct_view_read(view);
    view->start = view->block.start + view_front(&old);
    view->flags = old.flags;
    limit_refund(view->block.zone, size);
    limit_charge(view->block.zone, base ? size : old.size);
    if (base)
        oct_padded_make_live(view, size, old.size, origin);
    else
        oct_padded_make_live(view, old.size, SIZE_MAX, (struct origin){old.serial, old.history});
    tool_tell(base ? TOOL_RESIZED : TOOL_CLOSE, view, old.size);
    return base ? view->start : NULL;
}

static void *resize_in_place(struct locked_block *locked, size_t size, bool may_move,
                             struct origin origin)
{
    const struct view *view = &locked->view;

    if (view->flags & PADDED_PAGED && size > view->size)
        return NULL;
    if (view->padded)
        return resize_padded(locked, size, may_move, origin);
    if (size > view->block.capacity - SLOT_RED_ZONE)
        return NULL;
    slot_resize(view->start, view->block.span->shift, view->shadow, size, origin);
    return view->start;
}

/* As the engine's realloc has it. And a guard page is of use only right behind the block. */
static bool had_better_move(const struct view *view, size_t size)
{
    size_t needed = padded_size(view->block.zone, view_front(view), size);

    if (view->block.note && size <= view->size)
        return false;
    if (view->flags & PADDED_PAGED)
        return round_up(size, GRANULE) != round_up(view->size, GRANULE);
    return !oct_zones_shrinks_in_place(&view->block) && needed < view->block.capacity &&
           !stays_put(size, view->block.capacity);
}

/* An old block that is to be freed is not charged meanwhile, since the fast build might have grown
 * it in place. */
static void *move(struct locked_block *locked, oct_zone *zone, size_t size, struct origin origin)
{
    struct view *view = &locked->view;
    oct_zone *buffer = view_buffer(view);
    struct request request = {.size = size,
                              .growing = size > view->size,
                              .family = view_family(view),
                              .tag = view->block.note ? view->block.note->tag : 0};

    bool is_refunded = view->block.zone && !(view->block.zone->flags & ZONE_NO_FREE);
    if (is_refunded)
        limit_refund(view->block.zone, view->size);

    char *moved;
    if (zone && zone == view->block.zone && !(zone->flags & (ZONE_CONTIGUOUS | ZONE_EXACT))) {
        moved = oct_lifecycle_alloc_with(locked, &request, origin);
    } else {
        lifecycle_unlock(locked);
        moved = oct_lifecycle_alloc(zone, &request, origin);
    }
    if (moved)
        memcpy(moved, view->start, min_size(size, view->size));
    if (!oct_lifecycle_lock(buffer, view->start, locked))
        return moved;
    if (is_refunded)
        limit_charge(view->block.zone, view->size);
    if (moved)
        oct_lifecycle_free(locked, history_stack(origin.history, EVENT_ALLOCATED));
    return moved;
}

void *oct_resize_locked(struct locked_block *locked, oct_zone *zone, size_t size, bool may_move,
                        struct origin origin)
{
    struct view *view = &locked->view;
    bool moves_first = may_move && had_better_move(view, size);
    bool may_remap = is_default_zone(zone) || view->block.capacity < VERY_LARGE || view->block.zone;
    bool keeps_zone = zone && zone == view->block.zone; /* which a merge may change meanwhile */
    int saved_errno = errno;
    void *result = NULL;

    origin = with_tag_of(view, origin);
    oct_lifecycle_examine(view);
    if (!moves_first)
        result = resize_in_place(locked, size, may_move && may_remap, origin);
    if (!result && may_move)
        result = move(locked, keeps_zone ? unless_default(view->block.zone) : zone, size, origin);
    if (!result && may_move && locked->finding == FOUND_LIVE)
        result = resize_in_place(locked, size, false, origin);
    lifecycle_unlock(locked);
    errno = result ? saved_errno : ENOMEM;
    return result;
}
