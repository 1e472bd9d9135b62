/* Large blocks: a run of whole segments each, whose tail may be spare room for growth. These calls
 * lock the pool for themselves. */
#ifndef OCT_LARGE_H
#define OCT_LARGE_H

#include "run/pool.h"

/* The span of the default zone's large block that starts at `address`, or NULL. */
ALWAYS_INLINE struct span *plain_large_at(const void *address)
{
    bool is_start = kind_at(address) == KIND_LARGE && offset_in(address, SEGMENT_SIZE) == 0;

    return is_start && is_mappable(address) ? span_at(address) : NULL;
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
