/* Large blocks: those above 8K. In the default zone one of up to 48K lies in a slab of its medium
 * class. Any other has a span to itself, whose tail may be spare room for growth. Either way it is
 * named by the descriptor of the segment that it starts in.
 *
 * Equal arrays that all started a page would fight for the same cache sets. So a block starts some
 * cache lines into its span, by its colour, unless it must be aligned.
 *
 * These calls lock for themselves. */
#ifndef OCT_LARGE_H
#define OCT_LARGE_H

#include "arena.h"

#define COLOUR_ROOM (4 * KIB)

/* Blocks with less room than this are kept whole when they are freed: a megabyte and a header.
 * Larger ones would lie unused in the middle of the runs that their like need. */
#define LARGEST_CACHED (MIB + 2 * SEGMENT_SIZE)

/* The descriptor of the default zone's large block that starts at `address`, live or free; or NULL.
 * `kind` is the map's for that address. */
ALWAYS_INLINE struct span *large_at(const void *address, size_t kind)
{
    if (kind != KIND_LARGE)
        return NULL;

    struct span *large = own_span_at(address);
    return LIKELY(load_relaxed(large->block) == address) ? large : NULL;
}

/* The capacity for `size` bytes in whole segments, as zones and the checking build have it. `size`
 * may be small: a large block that shrinks, or one with a large alignment. */
static inline size_t large_capacity(size_t size)
{
    return round_up(max_size(size, 1), SEGMENT_SIZE);
}

/* The same in the default zone: a medium class, or a multiple of 4K. */
ALWAYS_INLINE size_t fitted_capacity(size_t size)
{
    if (OCT_CHECKING || UNLIKELY(is_small(size)))
        return large_capacity(size);
    return round_up(size, min_size((size_t)1 << (floor_log2(size - 1) - 3), COLOUR_ROOM));
}

/* A block that moves to grow takes spare address space, so that the bytes copied, however small the
 * steps, stay within a constant times the final size. Under mlockall it would be resident. */
static inline size_t with_spare(size_t capacity)
{
    if (capacity > LARGEST_REQUEST / 2)
        return capacity;
    return capacity + (is_under_mlockall() ? round_down(capacity / 8, SEGMENT_SIZE) : capacity);
}

static inline struct want large_want(size_t capacity, size_t alignment, bool growing)
{
    return (struct want){.size = growing ? with_spare(capacity) : capacity,
                         .or_else = capacity,
                         .alignment = alignment};
}

/* Whether a block is growing step by step. One that leaps needs no spare room. */
static inline bool is_step_up(size_t capacity, size_t size)
{
    return size > capacity && size / 4 <= capacity;
}

/* A block for the default zone, with no capacity yet; or NULL. `want` is in bytes of room, and its
 * answer counts from the block. */
struct span *oct_large_take(struct want *want);

/* Takes back a chain of free blocks. Another arena's wait in its depot, for its threads to cache.
 */
void oct_large_give(struct span *chain);

/* Returns a chain of about `bytes` from this thread's arena's depot. */
struct span *oct_large_collect(size_t bytes);

/* Sets the capacity of any zone's block in place, or fails. The span stays a multiple of `grain`,
 * and with `spare` may keep or take room to grow. */
bool oct_large_resize(struct span *large, size_t capacity, size_t grain, bool spare);

/* The end of the usable bytes of a block that has a span to itself. */
static inline char *large_end(const struct span *large)
{
    return large->start + large->colour * CACHE_LINE + load_relaxed(large->capacity);
}

/* Whether a block of a megabyte or more would reach into another huge page, at that capacity. */
static inline bool large_enters_huge_page(const struct span *large, size_t capacity)
{
    if (LIKELY(capacity < HUGE_PAGE / 2))
        return false;

    char *end = large_end(large);
    return distance(end, align_up(end, HUGE_PAGE)) + load_relaxed(large->capacity) < capacity;
}

/* Moves the pages of a default zone's block to a bigger span, with spare room if it is `growing`.
 * Returns its new descriptor, or NULL if they cannot be moved. */
struct span *oct_large_remap(struct span *large, size_t capacity, bool growing);

#endif
