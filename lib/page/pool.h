/* Spans, taken from a pool and given back to it. Sizes are whole segments, and the caller holds
 * the pool's lock. */
#ifndef OCT_POOL_H
#define OCT_POOL_H

#include "os/os.h"
#include "resident.h"

static inline size_t mapping_unit(void)
{
    return max_size(oct_os_page_size(), SEGMENT_SIZE);
}

/* Blocks up to this size are taken to be touched throughout, unless alignment spaces them out. */
#define DENSE_SIZE (32 * KIB)

struct want {
    size_t size;
    size_t or_else;     /* 0, or a smaller size to settle for if memory is short */
    size_t alignment;   /* 0, or a power of two */
    bool dense;         /* it will be touched throughout */
    bool eager;         /* and much more is likely to follow */
    bool movable;       /* in a contiguous pool it goes high; all else goes low */
    bool or_less;       /* a shorter span will do, if that is all that is resident */
    bool only_dirty;    /* fail rather than take memory that is not resident */
    size_t dirty_bytes; /* the answer: from this offset on, the span is zeros */
};

/* Returns a span of KIND_HELD with no guard, or NULL. */
struct span *oct_pool_take(struct pool *pool, struct want *want);

/* Takes a span back. Follow a batch of these with resident_relax. */
void oct_pool_give(struct span *span);

/* Grows a span in place to at least `least` bytes, and to `most` if there is room. */
bool oct_pool_extend(struct span *span, size_t least, size_t most, bool dense);
void oct_pool_shorten(struct span *span, size_t size);

/* Moves a span's pages to a new span of `size` bytes, as oct_pool_take returns one. Returns NULL,
 * and changes nothing, if they cannot be moved. */
struct span *oct_pool_remap(struct span *span, size_t size, bool dense);

/* Moves a span and its contents within the hole around it. The descriptor that it returns is a copy
 * of the old one, but for its start; the caller mends the lists and publishes it. */
struct span *oct_pool_slide(struct span *span, char *start);

/* Returns the first segment of a held span, and leaves the rest, or NULL, in its place. */
struct span *oct_pool_cut_segment(struct span **held);

/* Cuts a held span to `size` bytes, and returns the rest as another, or NULL. */
struct span *oct_pool_split(struct span *span, size_t size);

struct span *oct_pool_hold(struct pool *pool, char *start, size_t size);
struct span *oct_pool_adopt(struct pool *pool, char *start, size_t size);
void oct_pool_give_clean(struct span *span);

/* Makes one span of two adjacent ones, to give them back together. Like splitting, it needs their
 * guard and not the pool's lock. */
void oct_pool_join(struct span *span, struct span *above);

/* Maps a contiguous pool, with `prefix` bytes of its own below the base. */
bool oct_pool_open_range(struct pool *pool, size_t prefix, size_t size);
/* Unmaps it, after all its spans have come back. */
void oct_pool_close_range(struct pool *pool, char *mapping);

#endif
