/* Giving a segment its stamps and patterns, and checking them all. */
#include "sheet.h"

#include "base/check_hooks.h"
#include "core/meta.h"
#include "slot.h"

ALWAYS_INLINE void fill_in(unsigned shift, char *start)
{
    for (size_t i = 0; i < blocks_per_segment(shift); i++)
        slot_fill(start + (i << shift), shift, 0);
}

WIDE_IF_POSSIBLE static void fill(const struct span *segment)
{
#define FILL_IF(its_shift)                                                                         \
    if (segment->shift == (its_shift))                                                             \
        fill_in(its_shift, segment->start);
    EACH_SLOT_CLASS(FILL_IF)
}

ALWAYS_INLINE void examine_in(unsigned shift, const struct span *segment, bool mend)
{
    const struct stamp *stamps = segment->checks;
    char *slot = segment->start;

    for (size_t i = 0; i < blocks_per_segment(shift); i++, slot += class_size(shift)) {
        if (slot_is_intact(slot, shift, 0))
            continue;

        ptrdiff_t size = live_size(load_relaxed(stamps[i].bits));
        if (size < 0 || !slot_is_intact(slot, shift, (size_t)size))
            oct_slot_examine(slot, mend);
    }
}

SHARES_GUARDS WIDE_IF_POSSIBLE static void examine(const struct span *segment, bool mend)
{
#define EXAMINE_IF(its_shift)                                                                      \
    if (segment->shift == (its_shift))                                                             \
        examine_in(its_shift, segment, mend);
    EACH_SLOT_CLASS(EXAMINE_IF)
}

void oct_sheet_examine(const struct span *segment, bool mend)
{
    examine(segment, mend);
}

static bool open_for_slots(struct span *segment)
{
    segment->checks = oct_meta_calloc(blocks_per_segment(segment->shift) * sizeof(struct stamp));
    if (!segment->checks)
        return false;
    fill(segment);
    bit_clear(segment->free_bits, 0);
    segment->pristine = false;
    store_relaxed(LEAF_ENTRY(sheets, segment->start, SEGMENT_SIZE),
                  (uintptr_t)segment->checks + segment->shift);
    return true;
}

static bool open_for_frames(struct span *segment)
{
    if (!oct_view_provide(segment))
        return false;
    store_relaxed(LEAF_ENTRY(frame_hints, segment->start, SEGMENT_SIZE),
                  (char *)segment->checks + segment->shift);
    return true;
}

bool oct_checked_segment_opens(struct span *segment)
{
    return is_slot_kind(segment->shift) ? open_for_slots(segment) : open_for_frames(segment);
}

void oct_checked_span_ends(struct span *span)
{
    if (!span->checks)
        return;
    if (sheet_at(span->start)) {
        examine(span, false);
        store_relaxed(LEAF_ENTRY(sheets, span->start, SEGMENT_SIZE), 0);
    } else {
        store_relaxed(LEAF_ENTRY(frame_hints, span->start, SEGMENT_SIZE), NULL);
    }
    oct_meta_free(span->checks);
    span->checks = NULL;
}
