/* The bytes of slots. A slot holds its pattern wherever the program has not written: as junk in a
 * new block, as the guard behind it, and as poison once it is freed. The guard has two bytes at
 * least, which also guard the front of the next slot; a segment's first slot is never handed out.
 * Neighbours differ in their patterns, so that copying too much from one to another shows. */
#ifndef OCT_CHECK_SLOT_H
#define OCT_CHECK_SLOT_H

#include "serial.h"
#include "view.h"

#include <string.h>

#define SLOT_GUARD         2
#define LARGEST_SLOT_BLOCK (LARGEST_SLOT - SLOT_GUARD)
#define PATTERN_COUNT      16

/* A thread rewrites the guard that its neighbour reads, with the bytes that are there. */
#define SHARES_GUARDS __attribute__((no_sanitize("thread")))

#ifdef __SANITIZE_THREAD__
#define slot_fence atomic_signal_fence
#else
#define slot_fence atomic_thread_fence
#endif

/* Functions with loops over slots get a second copy for processors with 32-byte vectors. They
 * must be static, or gcc exports them. */
#if defined __x86_64__ && defined __GLIBC__ && !defined __clang__ && !defined __SANITIZE_THREAD__
#define WIDE_IF_POSSIBLE __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define WIDE_IF_POSSIBLE
#endif

/* The smallest slot is one narrow chunk, and the others are wide ones. */
typedef uint64_t narrow_chunk __attribute__((vector_size(16), may_alias, aligned(1)));
typedef uint64_t wide_chunk __attribute__((vector_size(32), may_alias, aligned(1)));
typedef uint16_t slot_guard __attribute__((may_alias));

/* 512 bytes of zeros and then of ones: a window on it masks off the first N bytes of a slot. */
extern INTERNAL const uint8_t oct_slot_edge[2 * LARGEST_SLOT];
extern INTERNAL const uint64_t oct_slot_patterns[PATTERN_COUNT];

/* Odd bytes from 0xC1 to 0xDF. Eight of them make an address that is never valid. */
ALWAYS_INLINE uint8_t pattern_byte(size_t number)
{
    return (uint8_t)(0xC1 + 2 * (number % PATTERN_COUNT));
}

ALWAYS_INLINE size_t slot_number(const char *slot, unsigned shift)
{
    return (((uintptr_t)slot >> shift) + 5 * shift) % PATTERN_COUNT;
}

/* Whether the slot holds its pattern from `size` on. */
ALWAYS_INLINE bool slot_is_intact(const char *slot, unsigned shift, size_t size)
{
    const uint8_t *edge = oct_slot_edge + LARGEST_SLOT - size;
    uint64_t pattern = oct_slot_patterns[slot_number(slot, shift)];
    bool whole = __builtin_constant_p(size) && size == 0;
    wide_chunk damage = {0};

    if (shift == MIN_SHIFT) {
        narrow_chunk change = (*(const narrow_chunk *)slot ^ pattern) & *(const narrow_chunk *)edge;

        return (change[0] | change[1]) == 0;
    }
#pragma GCC unroll 8
    for (size_t at = 0; at < class_size(shift); at += sizeof(wide_chunk)) {
        wide_chunk change = *(const wide_chunk *)(slot + at) ^ pattern;

        if (!whole)
            change &= *(const wide_chunk *)(edge + at);
        damage |= change;
    }

    narrow_chunk folded =
        (narrow_chunk){damage[0], damage[1]} | (narrow_chunk){damage[2], damage[3]};
    return (folded[0] | folded[1]) == 0;
}

ALWAYS_INLINE bool slot_front_is_intact(const char *slot, unsigned shift)
{
    size_t before = (slot_number(slot, shift) - 1) % PATTERN_COUNT;

    return ((const slot_guard *)slot)[-1] == *(const slot_guard *)&oct_slot_patterns[before];
}

/* Writes `zeros` bytes of zeros, and the pattern after them. */
ALWAYS_INLINE void slot_fill(char *slot, unsigned shift, size_t zeros)
{
    const uint8_t *edge = oct_slot_edge + LARGEST_SLOT - zeros;
    uint64_t pattern = oct_slot_patterns[slot_number(slot, shift)];
    bool whole = __builtin_constant_p(zeros) && zeros == 0;

    if (shift == MIN_SHIFT) {
        *(narrow_chunk *)slot = pattern & *(const narrow_chunk *)edge;
        return;
    }
#pragma GCC unroll 8
    for (size_t at = 0; at < class_size(shift); at += sizeof(wide_chunk)) {
        wide_chunk bytes = {pattern, pattern, pattern, pattern};

        if (!whole)
            bytes &= *(const wide_chunk *)(edge + at);
        *(wide_chunk *)(slot + at) = bytes;
    }
}

/* A heap check runs while other threads allocate. It finds no false damage, because a stamp claims
 * bytes before they are written, and gives them up only once they hold the pattern again. */
ALWAYS_INLINE void slot_claim(struct stamp *stamp, struct birth birth, size_t size)
{
    POKE(stamp->serial, (uint32_t)birth.serial);
    POKE(stamp->bits, stamp_bits(birth.history, STATE_LIVE, size));
    slot_fence(memory_order_release);
}

ALWAYS_INLINE void slot_resize(char *slot, unsigned shift, struct stamp *stamp, size_t old_size,
                               size_t size, struct birth birth)
{
    if (size < old_size) {
        memset(slot + size, pattern_byte(slot_number(slot, shift)), old_size - size);
        slot_fence(memory_order_release);
    }
    slot_claim(stamp, birth, size);
}

ALWAYS_INLINE void slot_retire(char *slot, unsigned shift, struct stamp *stamp, uint32_t history,
                               size_t size)
{
    slot_fill(slot, shift, 0);
    atomic_store_explicit(&stamp->bits, stamp_bits(history, STATE_FREED, size),
                          memory_order_release);
}

/* Notes any damage in a slot, and returns whether there was some. With `mend` it is not found
 * again. The second looks at every slot of a segment. */
bool oct_slot_examine(char *slot, bool mend);
void oct_slot_examine_segment(const struct span *segment, bool mend);

/* Replaces the view of a slot that never held a block with that of the nearest one below that has,
 * or else above, if the segment has any. */
void oct_slot_find_nearest(struct view *view);

/* A live slot's own guard, and the one in front of it. */
void oct_slot_examine_guards(const struct view *view);

#endif
