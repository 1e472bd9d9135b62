/* Size classes. A block of up to 48K lies in a slab, with others of its class.
 *
 *   binary  16, 32 ... 8K; each is numbered by its shift, so class 4 has 16 bytes
 *   fine    3, 5 or 7 times a power of two, from 48 to 7K; used only with classes=fine
 *   medium  9K to 48K, eight to a doubling
 *
 * The first two are the small classes. Their blocks lie at multiples of their size. Zones, metadata
 * and the checking build use the binary ones alone. */
#ifndef OCT_CLASS_H
#define OCT_CLASS_H

#include "base.h"

#define MIN_SHIFT     4
#define SEGMENT_SHIFT 13
#define SHIFT_LIMIT   (SEGMENT_SHIFT + 1)
#define GRANULE       ((size_t)1 << MIN_SHIFT) /* every block's least size and alignment */
#define SEGMENT_SIZE  ((size_t)1 << SEGMENT_SHIFT)
#define MOST_BLOCKS   (SEGMENT_SIZE / GRANULE) /* in a slab */

#define FIRST_MEDIUM_CLASS (SHIFT_LIMIT + 22)
#define CLASS_LIMIT        (FIRST_MEDIUM_CLASS + 20)
#define LARGEST_MEDIUM     (48 * KIB)

/* Any request up to this can be rounded, aligned or doubled without overflow. */
#define LARGEST_REQUEST ((size_t)PTRDIFF_MAX - 16 * MIB)

_Static_assert(SEGMENT_SIZE == OCT_SEGMENT_SIZE, "the public header agrees");
_Static_assert(SHIFT_LIMIT - MIN_SHIFT == OCT_CLASS_COUNT, "the public header agrees");

/* For a small class of size = odd << shift:
 *     segments = odd, stride = size, blocks * size = segments * SEGMENT_SIZE */
struct size_class {
    uint16_t size;
    uint16_t stride; /* from one block to the next */
    uint16_t blocks;
    uint8_t segments;
    uint8_t shift;
    uint64_t reciprocal; /* 2^64 / size, rounded up */
};

extern INTERNAL const struct size_class oct_classes[CLASS_LIMIT];

/* By a size in granules: one load, where counting bits is slow on some processors. */
extern INTERNAL const uint8_t oct_binary_classes[MOST_BLOCKS + 1];
extern INTERNAL uint8_t oct_small_classes[MOST_BLOCKS + 1];

/* Makes class_of choose among all the small classes. Call at start-up. */
void oct_class_use_fine(void);

static inline bool is_small(size_t size)
{
    return size <= SEGMENT_SIZE;
}

static inline bool is_binary_class(unsigned size_class)
{
    return size_class - MIN_SHIFT < OCT_CLASS_COUNT;
}

static inline bool is_small_class(unsigned size_class)
{
    return size_class - MIN_SHIFT < FIRST_MEDIUM_CLASS - MIN_SHIFT;
}

/* The class of a small request in the default zone, and its binary class. */
static inline unsigned class_of(size_t size)
{
    return oct_small_classes[(size + GRANULE - 1) / GRANULE];
}

static inline unsigned binary_class_of(size_t size)
{
    return oct_binary_classes[(size + GRANULE - 1) / GRANULE];
}

/* These four are for a binary class. */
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

struct division {
    uintptr_t quotient;
    bool is_exact;
};

/* Divides an address of up to 48 bits by a small class's size, with one multiplication: the product
 * is the quotient with 64 bits of fraction. Nothing divides exactly with a reciprocal of 0. */
ALWAYS_INLINE struct division divide(const void *address, uint64_t reciprocal)
{
    uint64_t number = (uintptr_t)address;
#if defined __SIZEOF_INT128__ && UINTPTR_MAX > UINT32_MAX /* wasm32 has the type, as a call */
    unsigned __int128 product = (unsigned __int128)number * reciprocal;

    return (struct division){(uintptr_t)(product >> 64), (uint64_t)product < reciprocal};
#else
    uint64_t high = number * (reciprocal >> 32) + (number * (uint32_t)reciprocal >> 32);

    return (struct division){(uintptr_t)(high >> 32), number * reciprocal < reciprocal};
#endif
}

/* Sizes from 8K up fall in buckets, eight to a doubling. Bucket 0 starts at 8K. */
ALWAYS_INLINE unsigned size_bucket(size_t size)
{
    unsigned log = floor_log2(size);

    return 8 * (log - SEGMENT_SHIFT - 1) + (unsigned)(size >> (log - 3));
}

/* The class of a request above 8K, up to LARGEST_MEDIUM. */
static inline unsigned medium_class_of(size_t size)
{
    return FIRST_MEDIUM_CLASS + size_bucket(size - 1);
}

/* What a request of up to LARGEST_REQUEST is rounded to with binary classes and whole segments. */
static inline size_t rounded_size(size_t size)
{
    return is_small(size) ? class_size(binary_class_of(size)) : round_up(size, SEGMENT_SIZE);
}

/* realloc leaves a block where it is while the new size fits, unless over half of
 * a sizeable block would go to waste: programs read into a big buffer, cut it to size and keep it.
 */
static inline size_t least_to_stay_put(size_t capacity)
{
    return capacity < KIB ? 0 : min_size(capacity, SEGMENT_SIZE) / 2;
}

static inline bool stays_put(size_t size, size_t capacity)
{
    return size <= capacity && size >= least_to_stay_put(capacity);
}

#endif
