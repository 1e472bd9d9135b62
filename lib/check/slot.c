/* Telling what the damage in a slot means. */
#include "slot.h"

#include "error.h"

#include <string.h>

#define PATTERN(n) ((0xC1 + 2 * (n)) * UINT64_C(0x0101010101010101))
#define FOUR(n)    PATTERN(n), PATTERN((n) + 1), PATTERN((n) + 2), PATTERN((n) + 3)
#define CYCLE      FOUR(0), FOUR(4), FOUR(8), FOUR(12)

const uint8_t oct_slot_edge[2 * LARGEST_SLOT] = {[LARGEST_SLOT... 2 * LARGEST_SLOT - 1] = 0xFF};
const uint64_t oct_slot_patterns[2 * PATTERN_COUNT] = {CYCLE, CYCLE};

static size_t red_zone_start(const struct view *view)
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
        if (oct_view_lock_free(slot, &other) && (slot < address || view->state == STATE_UNUSED))
            *view = other;
}

static void defer_wild_write(struct view view, const char *address)
{
    oct_slot_find_nearest(&view);
    defer_bad_write(view.start > address ? OCT_ERROR_UNDERRUN : OCT_ERROR_OVERRUN, &view, address,
                    "");
}

/* Damage that reaches the end of a slot, but not back to its block, came from the next slot. */
static void defer_damage(const struct view *view, const char *first, bool reaches_end)
{
    char *end = view->start + view->block.capacity;
    struct view next = {0};

    if (reaches_end && offset_in(end, SEGMENT_SIZE) != 0)
        oct_view_lock_free(end, &next);

    bool has_next = next.state != STATE_UNUSED;
    bool is_own = view->state != STATE_UNUSED && first == view->start + red_zone_start(view);
    if (has_next && !is_own && (view->state != STATE_FREED || first >= view_end(view)))
        defer_bad_write(OCT_ERROR_UNDERRUN, &next, first, "");
    else if (view->state == STATE_LIVE)
        defer_bad_write(OCT_ERROR_OVERRUN, view, first,
                        has_next ? ", or else just before the next block" : "");
    else if (view->state == STATE_FREED)
        defer_bad_write(OCT_ERROR_USE_AFTER_FREE, view, first, "");
    else
        defer_wild_write(*view, first);
}

SHARES_RED_ZONES bool oct_slot_examine(char *slot, bool repair)
{
    struct view view, again;

    oct_view_lock_free(slot, &view);

    unsigned shift = view.block.span->shift;
    char pattern = (char)*slot_pattern(slot, shift);
    char *first = slot + red_zone_start(&view), *end = slot + class_size(shift);
    while (first < end && *(volatile char *)first == pattern)
        first++;

    bool reaches_end = end[-1] != pattern || end[-2] != pattern;
    slot_fence(memory_order_acquire);
    oct_view_lock_free(slot, &again);
    if (first == end || again.serial != view.serial || again.state != view.state)
        return false;
    defer_damage(&view, first, reaches_end);
    if (repair)
        memset(first, pattern, distance(first, end));
    return true;
}

SHARES_RED_ZONES void oct_slot_examine_red_zones(const struct view *view)
{
    unsigned shift = view->block.span->shift;

    if (!slot_front_is_intact(view->start, shift))
        oct_slot_examine(view->start - class_size(shift), true);
    if (!slot_is_intact(view->start, shift, view->size))
        oct_slot_examine(view->start, true);
}
