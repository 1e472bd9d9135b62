/* A span is one or more adjacent segments with a single use. Its descriptor lies apart from it, in
 * the map, so blocks have no headers and nothing that a program writes can damage the heap. */
#ifndef OCT_SPAN_H
#define OCT_SPAN_H

#include "base/bits.h"
#include "base/check_fields.h"
#include "base/class.h"
#include "base/list.h"
#include "base/zone_fields.h"
#include "os/lock.h"

/* The map holds a span's kind at its first segment, and KIND_NONE at the others. */
enum kind {
    KIND_NONE,
    KIND_FREE,  /* a free run, marked at its last segment too */
    KIND_HELD,  /* a zone's reserve, or a span between two uses */
    KIND_LARGE, /* a large block of the default zone */
    /* From MIN_SHIFT to SEGMENT_SHIFT: a segment of that class in the default zone. */
    KIND_ZONE_LARGE = SHIFT_LIMIT,
    KIND_EXTENT, /* a segment of a zone's */
    KIND_RANGE,  /* all of a contiguous zone */
    KIND_META,   /* Octavo's own data */
    KIND_LIMIT
};

struct span {
    struct link link; /* in a bin of free runs, or among its class's segments with room */
    size_t size;
    ZONE_FIELDS
#if OCT_CHECKING
    void *checks;       /* the stamps or entries of its blocks, or NULL */
    struct entry entry; /* of a large block */
#endif
    /* The lock that covers the rest. It is set and cleared only by a holder of that lock, so a
     * thread that holds it and finds it here may trust the descriptor. A free run has its pool's
     * seal instead. */
    _Atomic(struct lock *) lock;
    char *start;       /* in a free run's last descriptor, that of the run */
    struct pool *pool; /* where the memory returns to */
    uint16_t used;     /* a segment's blocks that are not in its bitmap */
    uint8_t shift;     /* a segment's class; 0 in other spans */
    union {
        uint8_t summary; /* bit i is set if free_bits[i] is not 0 */
        uint8_t longest; /* a mixed segment: the longest block that its holes may take */
    };
    uint8_t shelf;    /* of a free run */
    bool movable;     /* it holds handles */
    bool holds_zones; /* a segment of records */
    bool pristine;    /* a segment's free blocks are all zeros */
    union {
        uint64_t free_bits[MOST_BLOCKS / WORD_BITS];
        struct {
            /* Of a large block. The rest of the span is spare, for growth. 0 while the block waits
             * in a thread's cache. */
            atomic_size_t capacity;
        };
    };
};

/* A seal names a pool, and is no address. A look-up may lock any guard that it has read, however
 * long ago, and a contiguous pool's own lock goes with its zone. */
static inline struct lock *seal_of(const struct pool *pool)
{
    return (struct lock *)~(uintptr_t)pool;
}

static inline bool is_seal(const struct lock *guard)
{
    return (uintptr_t)guard & 1;
}

static inline char *span_end(const struct span *span)
{
    return span->start + span->size;
}

static inline struct span *span_of_link(const struct link *link)
{
    return CONTAINER_OF(link, struct span, link);
}

static inline struct span *span_in_zone(const struct link *link)
{
    return CONTAINER_OF(link, struct span, in_zone);
}

#endif
