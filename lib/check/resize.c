/* Resizing blocks of every sort. */
#include "resize.h"

#include "pages.h"
#include "quarantine.h"
#include "slot.h"

#include <errno.h>
#include <string.h>

/* A plain block of this size moves without a quarantine, since the engine can move its pages. */
#define VERY_LARGE (2 * MIB)

/* A tag goes with the contents. */
static struct birth with_tag_of(const struct view *view, struct birth birth)
{
    uintptr_t tag =
        load_relaxed(oct_history_has_tags) ? oct_history_word(view->history, EVENT_TAGGED) : 0;

    if (tag)
        birth.history = oct_history_add(birth.history, EVENT_TAGGED, tag);
    return birth;
}

/* Returns where the engine's block starts afterwards, or NULL. A paged frame can only shrink. */
static char *resize_around(const struct view *view, size_t size, bool may_move)
{
    const struct block *block = &view->block;
    size_t needed = framed_size(view->block.zone, view_front(view), size);

    if (view->flags & FRAME_PAGED)
        return block->start;
    if (oct_block_resize(block, needed, may_move && (size > view->size || !block->note)))
        return block->start;
    if (!may_move)
        return oct_quarantine_make_room(block->zone) && oct_block_resize(block, needed, false)
                   ? block->start
                   : NULL;
    return !block->zone && block->capacity >= VERY_LARGE && view_front(view) == FRONT_GUARD
               ? oct_block_move(block, NULL, needed)
               : NULL;
}

/* While the engine works the frame counts as released, so that a heap check passes it by. */
static void *resize_frame(struct held *held, size_t size, bool may_move, struct birth birth)
{
    struct view *view = &held->view;

    oct_pages_unwatch(view);

    const struct view old = *view;
    oct_zone *buffer = view_buffer(view);
    view->state = STATE_RELEASED;
    oct_view_write(view);
    life_let_go(held);

    char *base = resize_around(&old, size, may_move);
    held->lock =
        oct_block_lock(buffer, base ? base : old.block.start, &view->block, &held->finding);
    oct_view_read(view);
    view->start = view->block.start + view_front(&old);
    view->flags = old.flags;
    if (base)
        oct_frame_dress(view, size, old.size, birth);
    else
        oct_frame_dress(view, old.size, SIZE_MAX, (struct birth){old.serial, old.history});
    return base ? view->start : NULL;
}

static void *resize_in_place(struct held *held, size_t size, bool may_move, struct birth birth)
{
    const struct view *view = &held->view;

    if (view->flags & FRAME_PAGED && size > view->size)
        return NULL;
    if (view->entry)
        return resize_frame(held, size, may_move, birth);
    if (size > view->block.capacity - SLOT_GUARD)
        return NULL;
    slot_resize(view->start, view->block.span->shift, view->stamp, size, birth);
    return view->start;
}

/* As the engine's realloc has it. And a guard page is of use only right behind the block. */
static bool had_better_move(const struct view *view, size_t size)
{
    size_t needed = framed_size(view->block.zone, view_front(view), size);

    if (view->block.note && size <= view->size)
        return false;
    if (view->flags & FRAME_PAGED)
        return round_up(size, GRANULE) != round_up(view->size, GRANULE);
    return !view->block.packed && needed < view->block.capacity &&
           !stays_put(size, view->block.capacity);
}

static void *move(struct held *held, oct_zone *zone, size_t size, struct birth birth)
{
    struct view *view = &held->view;
    oct_zone *buffer = view_buffer(view);
    struct request request = {.size = size,
                              .growing = size > view->size,
                              .family = view_family(view),
                              .tag = view->block.note ? view->block.note->tag : 0};
    struct trace trace;

    life_let_go(held);

    char *moved = oct_life_begin(zone, &request, birth);
    if (moved)
        memcpy(moved, view->start, min_size(size, view->size));
    if (oct_life_hold(buffer, view->start, held) && moved) {
        oct_history_trace(birth.history, EVENT_ALLOCATED, &trace);
        oct_life_end(held, &trace);
    }
    return moved;
}

void *oct_resize_held(struct held *held, oct_zone *zone, size_t size, bool may_move,
                      struct birth birth)
{
    struct view *view = &held->view;
    bool moves_first = may_move && had_better_move(view, size);
    bool may_remap = is_default_zone(zone) || view->block.capacity < VERY_LARGE || view->block.zone;
    int saved_errno = errno;
    void *result = NULL;

    birth = with_tag_of(view, birth);
    oct_life_examine(view);
    if (!moves_first)
        result = resize_in_place(held, size, may_move && may_remap, birth);
    if (!result && may_move)
        result = move(held, zone, size, birth);
    if (!result && may_move && held->finding == FOUND_LIVE)
        result = resize_in_place(held, size, false, birth);
    life_let_go(held);
    errno = result ? saved_errno : ENOMEM;
    return result;
}
