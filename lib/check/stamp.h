/* The bits of a stamp, and the way from an address to the stamp of its slot. */
#ifndef OCT_CHECK_STAMP_H
#define OCT_CHECK_STAMP_H

#include "history.h"
#include "page/map.h"

_Static_assert(HISTORY_SHIFT + HISTORY_BITS == 32, "a stamp's bits are all used");

/* `detail` is a slot's size, or a frame's flags. */
ALWAYS_INLINE uint32_t stamp_bits(uint32_t history, enum state state, size_t detail)
{
    return history << HISTORY_SHIFT | (uint32_t)state << STATE_SHIFT | (uint32_t)detail;
}

ALWAYS_INLINE uint32_t history_in(uint32_t bits)
{
    return bits >> HISTORY_SHIFT;
}

ALWAYS_INLINE enum state state_in(uint32_t bits)
{
    return (enum state)(bits % (1U << HISTORY_SHIFT) >> STATE_SHIFT);
}

ALWAYS_INLINE uint32_t detail_in(uint32_t bits)
{
    return bits % (1U << STATE_SHIFT);
}

/* The size of a live slot; negative for any other. */
ALWAYS_INLINE ptrdiff_t live_size(uint32_t bits)
{
    return (ptrdiff_t)(bits % (1U << HISTORY_SHIFT)) - (STATE_LIVE << STATE_SHIFT);
}

#define SHEET_ALIGNMENT 64 /* so that a shift by the class needs no mask, on most processors */

_Static_assert(SEGMENT_SIZE / LARGEST_SLOT * sizeof(struct stamp) >= SHEET_ALIGNMENT,
               "a record is aligned to its size");

/* A segment of slots has a sheet in the map: the address of its stamps, plus its class. Elsewhere
 * the sheet is 0. */
ALWAYS_INLINE uintptr_t sheet_at(const void *address)
{
    return load_relaxed(LEAF_ENTRY(sheets, address, SEGMENT_SIZE));
}

ALWAYS_INLINE unsigned sheet_shift(uintptr_t sheet)
{
    return sheet % SHEET_ALIGNMENT;
}

/* `shift` is the sheet's own. */
ALWAYS_INLINE struct stamp *stamp_in(uintptr_t sheet, unsigned shift, const void *address)
{
    return (struct stamp *)round_down(sheet, SHEET_ALIGNMENT) + block_index(address, shift);
}

ALWAYS_INLINE struct stamp *sheet_stamp(uintptr_t sheet, const void *address)
{
    return stamp_in(sheet, sheet_shift(sheet), address);
}

ALWAYS_INLINE struct stamped_slot stamped(char *slot)
{
    return (struct stamped_slot){slot, sheet_stamp(sheet_at(slot), slot)};
}

#endif
