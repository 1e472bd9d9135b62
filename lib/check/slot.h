/* The bytes of slots. A slot holds its pattern wherever the program has not written: as junk in a
 * new block, as the red zone behind it, and as poison once it is freed. The red zone has two bytes
 * at least, which also protect the front of the next slot; a segment's first slot is never handed
 * out. Neighbours differ in their patterns, so that copying too much from one to another shows. */
#ifndef OCT_CHECK_SLOT_H
#define OCT_CHECK_SLOT_H

#include "serial.h"
#include "view.h"

#include <string.h>

#define SLOT_RED_ZONE      2
#define LARGEST_SLOT_BLOCK (LARGEST_SLOT - SLOT_RED_ZONE)
#define PATTERN_COUNT      16

/* A thread rewrites the red zone that its neighbour reads, with the bytes that are there. */
#define SHARES_RED_ZONES __attribute__((no_sanitize("thread")))

#ifdef __SANITIZE_THREAD__
#define slot_fence atomic_signal_fence
#else
#define slot_fence atomic_thread_fence
#endif

/* Expands `macro` for the class of each slot, so that each can have its loops unrolled. */
#define EACH_SLOT_CLASS(macro) macro(4) macro(5) macro(6) macro(7) macro(8) macro(9)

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
typedef uint16_t slot_red_zone __attribute__((may_alias));

/* 512 bytes of zeros and then of ones: a window on it masks off the first N bytes of a slot. */
extern INTERNAL const uint8_t oct_slot_edge[2 * LARGEST_SLOT];
extern INTERNAL const uint64_t oct_slot_patterns[2 * PATTERN_COUNT];

/* Odd bytes from 0xC1 to 0xDF. Eight of them make an address that is never valid. */
ALWAYS_INLINE uint8_t pattern_byte(size_t number)
{
    return (uint8_t)(0xC1 + 2 * (number % PATTERN_COUNT));
}

ALWAYS_INLINE unsigned slot_class(size_t size)
{
    return binary_class_of(size + SLOT_RED_ZONE);
}

/* Points at the slot's pattern, just behind that of the slot before it. The classes start the cycle
 * of patterns at different places. */
ALWAYS_INLINE const uint64_t *slot_pattern(const char *slot, unsigned shift)
{
    return oct_slot_patterns + 1 + 5 * shift % PATTERN_COUNT +
           ((uintptr_t)slot >> shift) % PATTERN_COUNT;
}

/* The whole chunks that a block covers in any slot of its own class. */
ALWAYS_INLINE size_t least_covered(unsigned shift)
{
    return round_down(class_size(shift) / 2 - 1, sizeof(wide_chunk));
}

ALWAYS_INLINE bool is_constant_zero(size_t size)
{
    return __builtin_constant_p(size) && size == 0;
}

/* Whether the chunks between two offsets hold `pattern`, the slot's first `size` bytes aside. */
ALWAYS_INLINE bool chunks_are_intact(const char *slot, size_t from, size_t to, uint64_t pattern,
                                     size_t size)
{
    const uint8_t *edge = oct_slot_edge + LARGEST_SLOT - size;
    wide_chunk damage = {0};

#pragma GCC unroll 16
    for (size_t at = from; at < to; at += sizeof(wide_chunk)) {
        wide_chunk change = *(const wide_chunk *)(slot + at) ^ pattern;

        if (!is_constant_zero(size))
            change &= *(const wide_chunk *)(edge + at);
        damage |= change;
    }

    narrow_chunk folded =
        (narrow_chunk){damage[0], damage[1]} | (narrow_chunk){damage[2], damage[3]};
    return (folded[0] | folded[1]) == 0;
}

ALWAYS_INLINE bool narrow_chunk_is_intact(const char *slot, size_t at, uint64_t pattern,
                                          size_t size)
{
    narrow_chunk change = (*(const narrow_chunk *)(slot + at) ^ pattern) &
                          *(const narrow_chunk *)(oct_slot_edge + LARGEST_SLOT - size + at);

    return (change[0] | change[1]) == 0;
}

/* Whether the slot holds its pattern from `size` on. Its first half is left unread if possible: a
 * wide load waits long for the narrow stores that a program has just made there. */
ALWAYS_INLINE bool slot_is_intact(const char *slot, unsigned shift, size_t size)
{
    uint64_t pattern = *slot_pattern(slot, shift);
    size_t half = class_size(shift) / 2;

    if (shift == MIN_SHIFT)
        return narrow_chunk_is_intact(slot, 0, pattern, size);
    if (UNLIKELY(size < half))
        return chunks_are_intact(slot, 0, 2 * half, pattern, size);
    return half == sizeof(narrow_chunk) ? narrow_chunk_is_intact(slot, half, pattern, size)
                                        : chunks_are_intact(slot, half, 2 * half, pattern, size);
}

ALWAYS_INLINE bool slot_front_is_intact(const char *slot, unsigned shift)
{
    return ((const slot_red_zone *)slot)[-1] ==
           ((const slot_red_zone *)slot_pattern(slot, shift))[-1];
}

/* Writes `zeros` bytes of zeros, and the pattern after them. If there are any, they are a block of
 * the slot's own class. */
ALWAYS_INLINE void slot_fill(char *slot, unsigned shift, bool has_zeros, size_t zeros)
{
    const uint8_t *edge = oct_slot_edge + LARGEST_SLOT - zeros;
    uint64_t pattern = *slot_pattern(slot, shift);

    if (shift == MIN_SHIFT) {
        *(narrow_chunk *)slot = pattern & *(const narrow_chunk *)edge;
        return;
    }
#pragma GCC unroll 16
    for (size_t at = 0; at < class_size(shift); at += sizeof(wide_chunk)) {
        wide_chunk bytes = {pattern, pattern, pattern, pattern};

        if (has_zeros)
            bytes &= at < least_covered(shift) ? (wide_chunk){0} : *(const wide_chunk *)(edge + at);
        *(wide_chunk *)(slot + at) = bytes;
    }
}

/* A heap check runs while other threads allocate. It finds no false damage, because a shadow record
 * claims bytes before they are written, and gives them up only once they hold the pattern again. */
ALWAYS_INLINE void slot_make_live(struct shadow *shadow, size_t serial, uint32_t bits)
{
    store_relaxed(shadow->serial, (uint32_t)serial);
    store_relaxed(shadow->bits, bits);
    slot_fence(memory_order_release);
}

ALWAYS_INLINE void slot_resize(char *slot, unsigned shift, struct shadow *shadow, size_t size,
                               struct origin origin)
{
    size_t old_size = detail_in(load_relaxed(shadow->bits));

    if (size < old_size) {
        memset(slot + size, (uint8_t)*slot_pattern(slot, shift), old_size - size);
        slot_fence(memory_order_release);
    }
    slot_make_live(shadow, origin.serial, shadow_bits(origin.history, STATE_LIVE, size));
}

ALWAYS_INLINE void slot_poison(char *slot, unsigned shift, struct shadow *shadow, uint32_t bits)
{
    slot_fill(slot, shift, false, 0);
    atomic_store_explicit(&shadow->bits, bits, memory_order_release);
}

/* Defers an error for any damage in a slot, and returns whether there was some. With `repair` it is
 * not found again. */
bool oct_slot_examine(char *slot, bool repair);

/* Replaces the view of a slot that never held a block with that of the nearest one below that has,
 * or else above, if the segment has any. */
void oct_slot_find_nearest(struct view *view);

/* A live slot's own red zone, and the one in front of it. */
void oct_slot_examine_red_zones(const struct view *view);

#endif
