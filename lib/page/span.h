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

/* The map holds a span's kind at its first segment. It holds KIND_NONE at the others, except that a
 * slab is marked at each of its segments, and a free run at its last too. The descriptor of such a
 * segment has the span's `start` and `lock`. */
enum kind {
    KIND_NONE,
    KIND_FREE,  /* a free run */
    KIND_HELD,  /* a reserve, or a span between two uses */
    KIND_LARGE, /* in the default zone, a large block or a slab of medium ones */
    /* From MIN_SHIFT up: a slab of that small class in the default zone. */
    KIND_ZONE_LARGE = FIRST_MEDIUM_CLASS,
    KIND_SAMPLES, /* a slab of the heap profiler's small samples */
    KIND_EXTENT,  /* a segment of a zone's */
    KIND_RANGE,   /* all of a contiguous zone */
    KIND_META,    /* Octavo's own data */
    KIND_LIMIT
};

struct span {
    struct link link; /* in a bucket of free runs, or among its bin's slabs with room */
    char *start;
    size_t size;
    /* The owner lock, which covers the rest. It is set and cleared only by a holder of that lock,
     * so a thread that holds it and finds it here may trust the descriptor. A free run has its
     * pool's seal instead. */
    _Atomic(struct lock *) lock;
    struct pool *pool; /* where the memory returns to */

    /* A slab has: used + the bits set in free_bits = its class's blocks. In a zone's large span
     * it is the number of its lot, which may be stale; see zone/lot.h. */
    uint16_t used;
    uint8_t size_class; /* 0 in other spans */
    uint8_t shift;      /* that class's, or 0 */
    uint8_t summary;    /* bit i is set if free_bits[i] is not 0 */
    uint8_t colour;     /* how many cache lines lie before the first block */
    uint8_t purged : 7; /* how many of a slab's free bytes are not resident, in PURGED_UNITs */
    bool swept : 1;     /* a slab in its bin's `swept` list */
    union {
        uint8_t state;    /* of a free run */
        bool zeroed;      /* what it has not handed out, as blocks or as capacity, is untouched */
        bool holds_zones; /* a slab of metadata */
    };
    union {
        uint64_t free_bits[MOST_BLOCKS / WORD_BITS];
        /* A large block starts in a segment where no other does, and has that descriptor:
         *     capacity <= room, and the span or the slab holds `room` bytes from `block` on */
        struct {
            uint64_t medium_bits;   /* free_bits[0] */
            _Atomic(char *) block;  /* in the default zone; NULL where none starts */
            atomic_size_t capacity; /* its usable bytes; 0 while it is free */
            size_t room;
            struct span *next; /* in a cache or a depot */
        };
    };
    ZONE_FIELDS
#if OCT_CHECKING
    CHECK_SPAN_FIELDS
#endif
};

/* A seal names a pool, and is no lock's address. */
static inline struct lock *seal_of(const struct pool *pool)
{
    return (struct lock *)~(uintptr_t)pool;
}

static inline bool is_seal(const struct lock *lock)
{
    return (uintptr_t)lock & 1;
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
