/* Spans, taken from a pool and given back to it. Sizes are whole segments, and the caller holds
 * the pool's lock unless a call says otherwise. */
#ifndef OCT_POOL_H
#define OCT_POOL_H

#include "os/os.h"
#include "resident.h"
#include "run.h"

/* A segment, or a page if that is larger. */
static inline size_t mapping_unit(void)
{
    return max_size(oct_os_page_size(), SEGMENT_SIZE);
}

struct want {
    size_t size;        /* becomes what the span has */
    size_t or_else;     /* 0, or a smaller size to settle for if memory is short */
    size_t alignment;   /* 0, a power of two, or a multiple of a segment */
    bool dense;         /* it will be touched throughout */
    bool is_metadata;   /* its pages say nothing of the program's */
    bool or_less;       /* any multiple of `or_else` will do, if that is what is resident */
    bool only_dirty;    /* fail rather than take memory that the process does not hold yet */
    size_t dirty_bytes; /* the answer: from this offset on, the span is zeros */
};

/* Returns a span of KIND_HELD with no owner lock, or NULL. */
struct span *oct_pool_take(struct pool *pool, struct want *want);

/* Takes a span back, as a dirty run. */
void oct_pool_give(struct span *span);

/* Grows a span in place to at least `least` bytes, and to `most` if there is room. */
bool oct_pool_extend(struct span *span, size_t least, size_t most);
void oct_pool_shorten(struct span *span, size_t size);

/* Moves a span's pages to a new span of at least `size` bytes, as oct_pool_take returns one.
 * Returns NULL, and changes nothing, if they cannot be moved. */
struct span *oct_pool_remap(struct span *span, size_t size);

/* The first cuts a held span to `size` bytes, and returns the rest as another, or NULL. The second
 * makes one span of two adjacent ones. Their holder needs no pool's lock for these. */
struct span *oct_pool_split(struct span *span, size_t size);
void oct_pool_join(struct span *span, struct span *above);

/* Makes a clean run of a new mapping, or unmaps it and returns NULL. See oct_map_cover. */
struct span *oct_pool_adopt(struct pool *pool, char *start, size_t size, bool sparse);

/* Makes a held span of a range that has been cut from a run. */
struct span *oct_pool_hold(struct pool *pool, char *start, size_t size);

#endif
