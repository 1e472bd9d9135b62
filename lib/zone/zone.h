/* What a zone is made of. A zone has no thread cache: one lock covers it and its children, which
 * keeps its figures exact. It begins with packed blocks alone, and gets a body when it outgrows
 * them. If threads compete for it, it gets lanes too: see lane.h.
 *
 * The default zone's plain blocks lie in the arenas. For all else (placed blocks, children, merged
 * zones) it has a home zone beside each arena, and every other zone descends from a home. */
#ifndef OCT_ZONE_H
#define OCT_ZONE_H

#include "core/slab.h"
#include "holes.h"
#include "request.h"

enum zone_flag {
    ZONE_NO_FREE = OCT_ZONE_NO_FREE,
    ZONE_EXACT = OCT_ZONE_EXACT,
    ZONE_CHILD = 1 << 2,
    ZONE_HOME = 1 << 3,
    ZONE_RANGE = 1 << 4,  /* contiguous, in a pool of its own */
    ZONE_BUFFER = 1 << 5, /* contiguous, in the caller's memory */
    ZONE_DEAD = 1 << 6,   /* destroyed; its record says so until it is reused */
    ZONE_LANE = 1 << 7,
    ZONE_CONTIGUOUS = ZONE_RANGE | ZONE_BUFFER
};

struct oct_zone {
    struct lock *lock;
    struct body *body;      /* or NULL */
    struct link *extents;   /* packed; new blocks are bumped from the first */
    size_t charge;          /* the bytes of the live blocks, and of those at hand: see account.h */
    size_t earlier_peak;    /* of the charge, up to the last time that it fell */
    size_t limit;           /* SIZE_MAX for none */
    size_t unracked_blocks; /* packed and large; the bins and the mixer count the others */
    uint32_t step;
    uint16_t flags;
    bool extra_is_record;
    uint8_t home; /* the arena of the home that lists it, unless it is a child */
    union {
        oct_zone *parent;              /* of a child or a lane */
        _Atomic(struct lanes *) lanes; /* of any other, or NULL */
    };
    struct link among_siblings; /* covered by the lock of the zone that lists it */
    struct link *children;
    char *name;
    _Atomic(void *) extra; /* read without the lock */
#if OCT_CHECKING
    struct quarantine quarantine;
#endif
};

/* Blocks that share a word of a segment's bitmap. */
struct slots {
    char *block; /* if there is just one; else that of the word's bit 0 */
    uint64_t *word;
    uint64_t mask;
    struct note *note; /* of `block`, in an exact zone */
};

/* See tray.h. */
struct tray {
    struct slots *top, *stash, *stash_end;
    struct slots claim;
    struct bin bin;
};

#define LONGEST_MIXED 64 /* granules */
#define LARGEST_MIXED (LONGEST_MIXED * GRANULE)

struct stashed {
    char *block;
    uint8_t *length; /* its entry in the map */
};

/* A frontier is the number of a granule times this, plus the count of blocks that it has passed: so
 * one addition moves it and counts. */
#define FRONTIER_STEP ((uint64_t)1 << 16)

/* See mixer.h. */
struct mixer {
    uint64_t frontier, frontier_end; /* the second has the highest count; both are 0 for none */
    uintptr_t lengths_origin; /* where address 0 would have its length, by the frontier's table */
    size_t earlier_blocks;    /* see mixer_blocks */
    size_t caution;           /* how many times the next frontier's room is halved */

    /* These three go by length. */
    struct stashed *stashes[LONGEST_MIXED + 1];
    struct stashed *tops[LONGEST_MIXED + 1];
    struct stashed *ends[LONGEST_MIXED + 1];
    size_t all_places, all_bytes; /* what the stashes would come to if all were full */
    size_t bonus;                 /* bytes that they may hold beyond the usual */

    size_t segments;
    /* Bit i is for length i + 1. A bin whose bit is set may have become empty. */
    uint64_t stashes_in_use, bins_in_use;
    struct link *bins[LONGEST_MIXED]; /* segments, by their `longest` less 1 */
};

#define EXTENT_BINS 10

struct body {
    struct tray trays[OCT_CLASS_COUNT];
    struct link *spans;   /* segments and large blocks */
    struct span *reserve; /* where the next segments come from, or NULL */
    struct link *spares;  /* empty segments that share a page with others */
    size_t next_step;
    unsigned kept_empty; /* a bit for each class that has kept an empty segment since it settled */
    unsigned clashes;    /* how often an allocation has found the zone's lock taken */
    /* Packed segments for placed blocks. In bin i, the longest hole is below 2^(i + 1) granules. */
    struct link *bins[EXTENT_BINS];
    struct packed *nursery; /* the one where clusters start, or NULL */
    /* Not first: much that programs read starts a page, and a processor holds up a load behind any
     * store to the same offset of another page. */
    struct mixer mixer;
};

/* The body of a ZONE_RANGE. */
struct range {
    struct body body;
    struct tray handle_trays[OCT_CLASS_COUNT]; /* kept apart, so that a whole segment can move */
    bool has_spare;                            /* some large block may have spare room */
    char *mapping;
    struct pool pool; /* locked only by a holder of the zone's lock */
};

/* A ZONE_BUFFER. Its one extent's record and the index's nodes follow it. */
struct buffer {
    oct_zone zone;
    struct hole_index index;
    char name[32];
};

static inline struct range *range_of(const oct_zone *zone)
{
    return CONTAINER_OF(zone->body, struct range, body);
}

static inline struct buffer *buffer_of(const oct_zone *zone)
{
    return CONTAINER_OF(zone, struct buffer, zone);
}

static inline oct_zone *zone_of_link(const struct link *link)
{
    return CONTAINER_OF(link, oct_zone, among_siblings);
}

static inline bool is_default_zone(const oct_zone *zone)
{
    return !zone || zone->flags & ZONE_HOME;
}

/* The zone has a body. */
ALWAYS_INLINE struct tray *zone_tray(const oct_zone *zone, size_t shift, bool movable)
{
    return &(movable ? range_of(zone)->handle_trays : zone->body->trays)[shift - MIN_SHIFT];
}

static inline struct bin *zone_bin(const oct_zone *zone, unsigned shift, bool movable)
{
    return &zone_tray(zone, shift, movable)->bin;
}

static inline bool is_movable(const oct_zone *zone, enum oct_family family)
{
    return family == OCT_FAMILY_HANDLE && zone->flags & ZONE_RANGE;
}

ALWAYS_INLINE bool zone_has_credit(const oct_zone *zone, size_t footprint)
{
    return LIKELY(zone->limit == SIZE_MAX) || footprint <= excess(zone->limit, zone->charge);
}

/* The room that a frontier has left. */
ALWAYS_INLINE size_t frontier_room(const struct mixer *mixer)
{
    return (size_t)(mixer->frontier_end / FRONTIER_STEP - mixer->frontier / FRONTIER_STEP) *
           GRANULE;
}

ALWAYS_INLINE size_t zone_peak(const oct_zone *zone)
{
    return max_size(zone->earlier_peak,
                    excess(zone->charge, zone->body ? frontier_room(&zone->body->mixer) : 0));
}

ALWAYS_INLINE void zone_refund(oct_zone *zone, size_t footprint)
{
    zone->earlier_peak = zone_peak(zone);
    zone->charge -= footprint;
}

static inline struct note note_for(const struct request *request, size_t capacity)
{
    return (struct note){request->tag, (uint16_t)(capacity - request->size),
                         (uint16_t)request->family};
}

#endif
