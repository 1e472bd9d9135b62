/* Telling what the damage in a slot means. */
#include "slot.h"

#include "fault.h"

#include <string.h>

#define PATTERN(n) ((0xC1 + 2 * (n)) * UINT64_C(0x0101010101010101))
#define FOUR(n)    PATTERN(n), PATTERN((n) + 1), PATTERN((n) + 2), PATTERN((n) + 3)
#define CYCLE      FOUR(0), FOUR(4), FOUR(8), FOUR(12)

const uint8_t oct_slot_edge[2 * LARGEST_SLOT] = {[LARGEST_SLOT... 2 * LARGEST_SLOT - 1] = 0xFF};
const uint64_t oct_slot_patterns[2 * PATTERN_COUNT] = {CYCLE, CYCLE};

static size_t guard_start(const struct view *view)
{
    return view->state == STATE_LIVE ? view->size : 0;
}

void oct_slot_find_nearest(struct view *view)
{
    const struct span *segment = view->block.span;
    const char *address = view->start;
    struct view other;

    if (view->state != STATE_UNUSED)
        return;
    for (char *slot = segment->start; slot < span_end(segment); slot += class_size(segment->shift))
        if (oct_view_glance(slot, &other) && (slot < address || view->state == STATE_UNUSED))
            *view = other;
}

static void note_stray_write(struct view view, const char *address)
{
    oct_slot_find_nearest(&view);
    note_write(view.start > address ? OCT_ERROR_UNDERRUN : OCT_ERROR_OVERRUN, &view, address, "");
}

/* Damage that reaches the end of a slot, but not back to its block, came from the next slot. */
static void note_damage(const struct view *view, const char *first, bool reaches_end)
{
    char *end = view->start + view->block.capacity;
    struct view next = {0};

    if (reaches_end && offset_in(end, SEGMENT_SIZE) != 0)
        oct_view_glance(end, &next);

    bool has_next = next.state != STATE_UNUSED;
    bool is_own = view->state != STATE_UNUSED && first == view->start + guard_start(view);
    if (has_next && !is_own && (view->state != STATE_FREED || first >= view_end(view)))
        note_write(OCT_ERROR_UNDERRUN, &next, first, "");
    else if (view->state == STATE_LIVE)
        note_write(OCT_ERROR_OVERRUN, view, first,
                   has_next ? ", or else just before the next block" : "");
    else if (view->state == STATE_FREED)
        note_write(OCT_ERROR_USE_AFTER_FREE, view, first, "");
    else
        note_stray_write(*view, first);
}

SHARES_GUARDS bool oct_slot_examine(char *slot, bool mend)
{
    struct view view, again;

    oct_view_glance(slot, &view);

    unsigned shift = view.block.span->shift;
    char pattern = (char)*slot_pattern(slot, shift);
    char *first = slot + guard_start(&view), *end = slot + class_size(shift);
    while (first < end && *(volatile char *)first == pattern)
        first++;

    bool reaches_end = end[-1] != pattern || end[-2] != pattern;
    slot_fence(memory_order_acquire);
    oct_view_glance(slot, &again);
    if (first == end || again.serial != view.serial || again.state != view.state)
        return false;
    note_damage(&view, first, reaches_end);
    if (mend)
        memset(first, pattern, distance(first, end));
    return true;
}

SHARES_GUARDS void oct_slot_examine_guards(const struct view *view)
{
    unsigned shift = view->block.span->shift;

    if (!slot_front_is_intact(view->start, shift))
        oct_slot_examine(view->start - class_size(shift), true);
    if (!slot_is_intact(view->start, shift, view->size))
        oct_slot_examine(view->start, true);
}
