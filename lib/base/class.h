/* Size classes. A class is named by its shift: its blocks have 1 << shift bytes, and are aligned
 * to their size. */
#ifndef OCT_CLASS_H
#define OCT_CLASS_H

#include "base.h"

#define MIN_SHIFT     4
#define SEGMENT_SHIFT 13
#define SHIFT_LIMIT   (SEGMENT_SHIFT + 1)
#define GRANULE       ((size_t)1 << MIN_SHIFT) /* every block's least size and alignment */
#define SEGMENT_SIZE  ((size_t)1 << SEGMENT_SHIFT)
#define MOST_BLOCKS   (SEGMENT_SIZE / GRANULE) /* in a segment */

/* Any request up to this can be rounded, aligned or doubled without overflow. */
#define LARGEST_REQUEST ((size_t)PTRDIFF_MAX - 16 * MIB)

_Static_assert(SEGMENT_SIZE == OCT_SEGMENT_SIZE, "the public header agrees");
_Static_assert(SHIFT_LIMIT - MIN_SHIFT == OCT_CLASS_COUNT, "the public header agrees");

extern INTERNAL const uint8_t oct_class_by_granules[MOST_BLOCKS + 1];

static inline bool is_small(size_t size)
{
    return size <= SEGMENT_SIZE;
}

static inline bool is_binary_class(unsigned shift)
{
    return shift - MIN_SHIFT < OCT_CLASS_COUNT;
}

/* The class of a small request. */
static inline unsigned binary_class_of(size_t size)
{
    return oct_class_by_granules[(size + GRANULE - 1) / GRANULE];
}

static inline size_t class_size(size_t shift)
{
    return (size_t)1 << shift;
}

static inline size_t blocks_per_segment(unsigned shift)
{
    return SEGMENT_SIZE >> shift;
}

/* The position in its segment of the block that holds `address`. */
static inline size_t block_index(const void *address, unsigned shift)
{
    return offset_in(address, SEGMENT_SIZE) >> shift;
}

/* A block's address over its size. The low bits of an interior pointer turn into high ones, so one
 * comparison rejects both that and an address too high for the map. */
ALWAYS_INLINE uintptr_t block_number(const void *address, size_t shift)
{
    return (uintptr_t)address >> shift | (uintptr_t)address << (-shift % (8 * sizeof address));
}

/* What a request of up to LARGEST_REQUEST is rounded to. */
static inline size_t rounded_size(size_t size)
{
    return is_small(size) ? class_size(binary_class_of(size)) : round_up(size, SEGMENT_SIZE);
}

/* Whether realloc leaves a block where it is. It does while the new size fits, unless most of a
 * sizeable block would go to waste: programs read into a big buffer, cut it to a few bytes, and
 * keep it. */
static inline bool stays_put(size_t size, size_t capacity)
{
    return size <= capacity && (capacity < KIB || size >= min_size(capacity, SEGMENT_SIZE) / 8);
}

#endif
