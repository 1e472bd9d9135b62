/* What a zone is made of. A zone has no thread cache: one lock covers it and its children, which
 * keeps its figures exact.
 *
 * Its memory is either one range (contiguous.h), or else extents (extent.h) and large blocks. In
 * front of either stands the zone cache (cache.h).
 *
 * The default zone's plain blocks lie in the arenas. For all else (placed blocks, children, merged
 * zones) it has a home zone beside each arena, and every other zone descends from a home. */
#ifndef OCT_ZONE_H
#define OCT_ZONE_H

#include "core/slab.h"
#include "marks.h"
#include "request.h"

enum zone_flag {
    ZONE_NO_FREE = OCT_ZONE_NO_FREE,
    ZONE_EXACT = OCT_ZONE_EXACT,
    ZONE_CHILD = 1 << 2,
    ZONE_HOME = 1 << 3,
    ZONE_RANGE = 1 << 4,  /* contiguous, in a mapped range */
    ZONE_BUFFER = 1 << 5, /* contiguous, in the caller's memory */
    ZONE_DEAD = 1 << 6,   /* destroyed; its record says so until it is reused */
    ZONE_SHARD = 1 << 7,
    ZONE_PART = 1 << 8,
    ZONE_IN_PARTS = 1 << 9, /* see contiguous.h */
    ZONE_CONTIGUOUS = ZONE_RANGE | ZONE_BUFFER
};

/* Which mechanisms a zone uses. It follows from the zone's kind, and is set at creation. All zeros
 * makes every fast path fail. */
struct policy {
    uint16_t fast_size;  /* the most that oct_zone_malloc's fast path bumps */
    uint8_t note_size;   /* added to each block */
    bool bumps : 1;      /* it has a bump region */
    bool caches : 1;     /* it has free lists, and rounds to their classes */
    bool fast_range : 1; /* its range has marks, and oct_zone_free may go by them */
    bool fast_exact : 1; /* so may the oct_exact_ calls, at their first try */
    bool may_shard : 1;  /* see shard.h */
    bool borrows : 1;    /* see guest.h */
    bool watched : 1;    /* the checker or the profiler must hear of its blocks first */
};

/* See cache.h. */
struct zone_cache {
    uint64_t bump, bump_end;
    uintptr_t marks_origin;   /* where address 0 would have its mark, going by the bump region */
    struct free_lists *lists; /* oct_no_lists until a block has been cached */
};

/*     charge = the live blocks + the cached blocks + what is left of bump regions and lots
 *     charge <= limit, unless the limit was lowered; then nothing is cached
 *
 * So the fast paths count nothing, and need no look at the limit. */
struct oct_zone {
    struct lock *lock;
    struct policy policy;
    uint32_t step;
    struct zone_cache cache;
    union {
        oct_zone *parent;                /* of a child or a shard */
        _Atomic(struct shards *) shards; /* of any other, or NULL */
    };
    union {
        struct range *range; /* of a contiguous zone: its only one, or its first */
        char *guests;        /* of any other: where its newest guest starts, or NULL */
    };
    uint16_t flags;
    uint8_t home; /* the arena of the home that lists it, unless it is a child */
    bool extra_is_apart;
    struct body *body;  /* NULL until it outgrows its first extent or its guests */
    struct link *spans; /* extents and large blocks */
    size_t charge;
    size_t earlier_peak;        /* of the charge, up to the last time that it fell */
    atomic_size_t limit;        /* SIZE_MAX for none; the checking layer reads it unlocked */
    size_t blocks;              /* live and cached, but for those that the bump pointers count */
    size_t held;                /* in spans and guests; of a range, what is resident */
    struct link among_siblings; /* covered by the lock of the zone that lists it */
    struct link *children;
    char *name;
    _Atomic(void *) extra; /* read without the lock */
    struct link *samples;  /* the heap profiler's */
#if OCT_CHECKING
    struct quarantine quarantine;
#endif
};

#define HOLE_BINS 76 /* the classes up to a segment */

/* What only a zone of some size needs. */
struct body {
    /* The free lists' budget; see cache.c. */
    size_t places, place_bytes; /* what the lists would hold if all were full */
    size_t granted, bonus, spilled;
    uint64_t spilled_classes; /* the bit_mask of each that has had a list at a spill */
    size_t trailed;           /* the bytes of the trails that have paid since the last search */
    bool spills_too_much, keeps_arrays, prefers_trails;
    size_t region_shift; /* how many times the next bump region is halved */

    struct lots *lots; /* or NULL; see lot.h */
    size_t lot_credit; /* the bytes of the lots that it may yet make */

    size_t large_blocks, large_bytes;
    size_t hole_bytes;    /* in the extents */
    struct span *nursery; /* the extent where clusters start, or NULL */
    /* Bin i lists extents that may have a hole of class i, and have none of class i + 1. A bin
     * whose bit is set may have become empty. */
    uint64_t bins_in_use[2];
    struct link *bins[HOLE_BINS + 1];

    unsigned contention; /* how often an allocation has found the zone's lock taken */
};

/* A request for free granules: at least `least` bytes, and up to `most` if the hole has them. */
struct fit {
    size_t least, most;
    bool high;          /* for handles */
    bool growing;       /* see struct request */
    size_t dirty_bytes; /* the answer: from this offset on, it is zeros */
};

/* The checking layer keeps the limits, so that its red zones do not count. In a buffer they must.
 */
#define CHECK_KEEPS_LIMITS OCT_CHECKING

static inline size_t zone_limit(const oct_zone *zone)
{
    return CHECK_KEEPS_LIMITS && !(zone->flags & ZONE_BUFFER) ? SIZE_MAX : zone->limit;
}

static inline struct range *range_of(const oct_zone *zone)
{
    if (!(zone->flags & ZONE_CONTIGUOUS))
        return NULL;
    if (!zone->range)
        __builtin_unreachable(); /* for the linter, and it saves a test */
    return zone->range;
}

static inline oct_zone *zone_of_link(const struct link *link)
{
    return CONTAINER_OF(link, oct_zone, among_siblings);
}

static inline bool is_default_zone(const oct_zone *zone)
{
    return !zone || zone->flags & ZONE_HOME;
}

/* The granules that a block of `size` bytes needs. */
static inline size_t length_for(const oct_zone *zone, size_t size)
{
    return granules_for(size + zone->policy.note_size);
}

ALWAYS_INLINE struct note *note_behind(char *start, size_t length)
{
    return (struct note *)(void *)(start + length * GRANULE) - 1;
}

static inline struct block block_of_granules(oct_zone *zone, struct span *span, char *start,
                                             size_t length)
{
    return (struct block){.start = start,
                          .capacity = length * GRANULE - zone->policy.note_size,
                          .footprint = length * GRANULE,
                          .zone = zone,
                          .span = span,
                          .note = zone->policy.note_size ? note_behind(start, length) : NULL};
}

#endif
