/* Giving a segment its shadow records and patterns, and checking them all. */
#include "shadow_array.h"

#include "base/check_hooks.h"
#include "core/meta.h"
#include "slot.h"

ALWAYS_INLINE void fill_in(unsigned shift, char *start)
{
    for (size_t i = 0; i < blocks_per_segment(shift); i++)
        slot_fill(start + (i << shift), shift, false, 0);
}

WIDE_IF_POSSIBLE static void fill(const struct span *segment)
{
#define FILL_IF(its_shift)                                                                         \
    if (segment->shift == (its_shift))                                                             \
        fill_in(its_shift, segment->start);
    EACH_SLOT_CLASS(FILL_IF)
}

ALWAYS_INLINE void examine_in(unsigned shift, const struct span *segment, bool repair)
{
    const struct shadow *shadows = segment->checks;
    char *slot = segment->start;

    for (size_t i = 0; i < blocks_per_segment(shift); i++, slot += class_size(shift)) {
        if (slot_is_intact(slot, shift, 0))
            continue;

        ptrdiff_t size = live_size(load_relaxed(shadows[i].bits));
        if (size < 0 || !slot_is_intact(slot, shift, (size_t)size))
            oct_slot_examine(slot, repair);
    }
}

SHARES_RED_ZONES WIDE_IF_POSSIBLE static void examine(const struct span *segment, bool repair)
{
#define EXAMINE_IF(its_shift)                                                                      \
    if (segment->shift == (its_shift))                                                             \
        examine_in(its_shift, segment, repair);
    EACH_SLOT_CLASS(EXAMINE_IF)
}

void oct_shadow_array_examine(const struct span *segment, bool repair)
{
    examine(segment, repair);
}

static bool open_for_slots(struct span *segment)
{
    segment->checks = oct_meta_calloc(blocks_per_segment(segment->shift) * sizeof(struct shadow));
    if (!segment->checks)
        return false;
    fill(segment);
    bit_clear(segment->free_bits, 0);
    store_relaxed(LEAF_ENTRY(shadow_arrays, segment->start, SEGMENT_SIZE),
                  (uintptr_t)segment->checks + segment->shift);
    return true;
}

static bool open_for_padded(struct span *segment)
{
    if (!oct_view_provide(segment))
        return false;
    store_relaxed(LEAF_ENTRY(padded_hints, segment->start, SEGMENT_SIZE),
                  (char *)segment->checks + segment->shift);
    return true;
}

bool oct_checked_segment_opens(struct span *segment)
{
    return is_slot_kind(segment->shift) ? open_for_slots(segment) : open_for_padded(segment);
}

void oct_checked_span_ends(struct span *span)
{
    if (!span->checks)
        return;
    if (shadow_array_at(span->start)) {
        examine(span, false);
        store_relaxed(LEAF_ENTRY(shadow_arrays, span->start, SEGMENT_SIZE), 0);
    } else {
        store_relaxed(LEAF_ENTRY(padded_hints, span->start, SEGMENT_SIZE), NULL);
    }
    oct_meta_free(span->checks);
    span->checks = NULL;
}
