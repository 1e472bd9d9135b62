/* Large blocks: a run of whole segments each, whose tail may be spare room for growth. These calls
 * lock the pool for themselves. */
#ifndef OCT_LARGE_H
#define OCT_LARGE_H

#include "page/pool.h"

/* Whether a large block of the default zone starts at `address`, for which the map gives `kind`. */
ALWAYS_INLINE bool is_plain_large(const void *address, size_t kind)
{
    return kind == KIND_LARGE &&
           block_number(address, SEGMENT_SHIFT) < LEAF_COUNT * (LEAF_SIZE / SEGMENT_SIZE);
}

/* `size` may be small: a large block that shrinks, or one with a large alignment. */
static inline size_t large_capacity(size_t size)
{
    return round_up(max_size(size, 1), SEGMENT_SIZE);
}

/* A block that moves to grow takes spare address space, so that the bytes copied, however small the
 * steps, stay within a constant times the final size. */
static inline size_t with_spare(size_t capacity)
{
    return capacity <= LARGEST_REQUEST / 2 ? 2 * capacity : capacity;
}

static inline struct want large_want(size_t capacity, size_t alignment, bool growing)
{
    return (struct want){.size = growing ? with_spare(capacity) : capacity,
                         .or_else = capacity,
                         .alignment = alignment};
}

/* Whether a block is growing step by step. One that leaps needs no spare room, and may well be left
 * sparse. */
static inline bool is_step_up(size_t capacity, size_t size)
{
    return size > capacity && size / 4 <= capacity;
}

/* A block that has grown to this size step by step is taken to be filling up. */
#define DENSE_GROWTH (256 * KIB)

/* Sets the capacity in place, or fails. The span stays a multiple of `grain`, and grows by more
 * than it must if `spare`. */
bool oct_large_resize(struct span *span, size_t capacity, size_t grain, bool spare);

#endif
