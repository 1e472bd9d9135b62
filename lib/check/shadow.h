/* The bits of a shadow record, and the way from an address to the shadow record of its slot. */
#ifndef OCT_CHECK_SHADOW_H
#define OCT_CHECK_SHADOW_H

#include "history.h"
#include "page/map.h"

_Static_assert(HISTORY_SHIFT + HISTORY_BITS == 32, "a shadow record's bits are all used");

/* `detail` is a slot's size, or a padded block's flags. */
ALWAYS_INLINE uint32_t shadow_bits(uint32_t history, enum state state, size_t detail)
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

/* So that a shift by the class needs no mask, on most processors. */
#define SHADOW_ARRAY_ALIGNMENT 64

_Static_assert(SEGMENT_SIZE / LARGEST_SLOT * sizeof(struct shadow) >= SHADOW_ARRAY_ALIGNMENT,
               "a record is aligned to its size");

/* For a segment of slots the map holds the address of its shadow array, plus its class; for any
 * other, 0. That sum is the `array` of the calls below. */
ALWAYS_INLINE uintptr_t shadow_array_at(const void *address)
{
    return load_relaxed(LEAF_ENTRY(shadow_arrays, address, SEGMENT_SIZE));
}

ALWAYS_INLINE unsigned shadow_array_shift(uintptr_t array)
{
    return array % SHADOW_ARRAY_ALIGNMENT;
}

/* `shift` is the shadow array's own. */
ALWAYS_INLINE struct shadow *shadow_in(uintptr_t array, unsigned shift, const void *address)
{
    return (struct shadow *)round_down(array, SHADOW_ARRAY_ALIGNMENT) + block_index(address, shift);
}

ALWAYS_INLINE struct shadow *slot_shadow(uintptr_t array, const void *address)
{
    return shadow_in(array, shadow_array_shift(array), address);
}

ALWAYS_INLINE struct queued_slot with_shadow(char *slot)
{
    return (struct queued_slot){slot, slot_shadow(shadow_array_at(slot), slot)};
}

#endif
