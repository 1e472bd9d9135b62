/* The range of a contiguous zone: mapped, or the caller's buffer. Fixed blocks take the lowest hole
 * that fits, and handles lie high. Where untouched memory is not free, a zone may have several
 * ranges instead: its parts, which come as it fills. They share its cache and its accounts, and no
 * block lies in two of them. The caller holds the zone's lock. */
#ifndef OCT_CONTIGUOUS_H
#define OCT_CONTIGUOUS_H

#include "cache.h"
#include "forecast.h"
#include "pieces.h"

#define HAS_PARTS (!OCT_HAS_PAGING)

/* A piece in use is one block, or else a run of blocks with a class, cached or live, which only
 * their marks tell apart. A buffer has no marks, to save room, and so has no zone cache. */
struct range {
    char *base;
    uint8_t *marks; /* NULL in a buffer */
    struct pieces pieces;
    size_t handle_floor; /* no handle lies below this position */
    struct span *span;   /* NULL in a buffer */
};

/* A grain is a segment, or a page if that is larger. Every grain that has a granule in use counts
 * as resident, and
 *
 *     idle = the resident grains that lie wholly in holes
 *
 * A part counts as resident whole, and has nothing idle. */
struct mapped_range {
    struct range range;

    /* These are the zone's, and only its first range has them. */
    struct zone_cache caches[2]; /* for pointers and handles */
    size_t live_bytes; /* right only in an exact zone, where the Mac may ask after every call */
    size_t capacity;
    struct forecast forecast; /* never of a zone in parts */

    struct range *next;    /* the part that was added after it */
    const size_t *root;    /* of its pieces */
    struct span *records;  /* where this structure and its arrays lie */
    uint64_t *resident;    /* a bit for each grain */
    uint16_t *lot_numbers; /* by district; see lot.h */
    unsigned grain_shift;  /* of a grain's length */
    size_t idle, granted;
    size_t stuck;    /* idle bytes that the system would not take */
    size_t dense[2]; /* new memory for small blocks since the last large one: low and high */
    bool has_huge_pages;
};

#define HINTED_SIZE (32 * KIB)

/* It follows the first part's mapped_range.
 *
 *     size = unclaimed + the parts' sizes */
struct parts {
    size_t size, unclaimed;
    struct range *hints[4096]; /* the likely part for each stretch of HINTED_SIZE bytes */
};

struct buffer {
    oct_zone zone;
    struct range range;
    char name[32];
};

static inline struct mapped_range *mapped_of(const struct range *range)
{
    return CONTAINER_OF(range, struct mapped_range, range);
}

static inline struct buffer *buffer_of(const oct_zone *zone)
{
    return CONTAINER_OF(zone, struct buffer, zone);
}

static inline size_t range_size(const struct range *range)
{
    return range->pieces.granules * GRANULE;
}

static inline bool range_holds(const struct range *range, const void *address)
{
    return distance(range->base, address) < range_size(range);
}

static inline size_t range_position(const struct range *range, const void *address)
{
    return distance(range->base, address) / GRANULE;
}

static inline char *range_address(const struct range *range, size_t position)
{
    return range->base + position * GRANULE;
}

static inline struct piece range_piece(const struct range *range, struct window window)
{
    return (struct piece){range_position(range, window.start), range_position(range, window.end)};
}

static inline struct piece whole_range(const struct range *range)
{
    return (struct piece){0, range->pieces.granules};
}

ALWAYS_INLINE bool has_parts(const oct_zone *zone)
{
    return HAS_PARTS && zone->flags & ZONE_IN_PARTS;
}

ALWAYS_INLINE struct parts *parts_of(const oct_zone *zone)
{
    return (struct parts *)(void *)(mapped_of(zone->range) + 1);
}

ALWAYS_INLINE struct range **hint_for(const oct_zone *zone, const void *address)
{
    struct parts *parts = parts_of(zone);

    return &parts->hints[(uintptr_t)address / HINTED_SIZE % LENGTH_OF(parts->hints)];
}

/* One of the zone's ranges. If any holds the address, the first is likely to, and the second sure.
 */
ALWAYS_INLINE struct range *likely_range(const oct_zone *zone, const void *address)
{
    return has_parts(zone) ? *hint_for(zone, address) : zone->range;
}

struct range *oct_parts_search(const oct_zone *zone, const void *address);

static inline struct range *range_at(const oct_zone *zone, const void *address)
{
    struct range *range = likely_range(zone, address);

    return !has_parts(zone) || LIKELY(range_holds(range, address))
               ? range
               : oct_parts_search(zone, address);
}

static inline struct range *next_range(const struct range *range)
{
    return HAS_PARTS && range->span ? mapped_of(range)->next : NULL;
}

#define FOR_EACH_RANGE(each, zone)                                                                 \
    for (struct range * (each) = (zone)->range; (each); (each) = next_range(each))

/* The bytes of all its ranges, with the parts that are yet to come. */
static inline size_t contiguous_size(const oct_zone *zone)
{
    return has_parts(zone) ? parts_of(zone)->size : range_size(zone->range);
}

static inline bool has_grains(const oct_zone *zone)
{
    return zone->flags & ZONE_RANGE && !has_parts(zone);
}

/* NULL unless the zone remembers its blocks' fates. */
static inline struct forecast *forecast_of(const struct range *range)
{
    return range->span && mapped_of(range)->forecast.stale ? &mapped_of(range)->forecast : NULL;
}

/* Call these, with the zone's first range, when a block that is in no buffer begins and ends its
 * life. */
ALWAYS_INLINE void range_add_live(const struct range *range, const void *block, size_t length)
{
    mapped_of(range)->live_bytes += length * GRANULE;
    forecast_note_change(&mapped_of(range)->forecast, range_position(range, block));
}

ALWAYS_INLINE void range_remove_live(const struct range *range, const void *block, size_t length)
{
    range_add_live(range, block, 0 - length);
}

static inline enum oct_fate block_fate(const struct block *block, const struct oct_mover *mover)
{
    return block->note && block->note->family == OCT_FAMILY_HANDLE
               ? mover->fate(mover->context, block->note->tag)
               : OCT_STAYS;
}

/* ---- mapped.c: a mapped range's life, and its resident memory ---- */

/* Gives the zone a range, whose first pages are its extra bytes. */
bool oct_mapped_open(oct_zone *zone, const struct oct_zone_config *config);
void oct_mapped_close(oct_zone *zone);

/* Map and unmap a later part. */
struct range *oct_mapped_take(oct_zone *zone, size_t size);
void oct_mapped_give(oct_zone *zone, struct range *range);

/* The rest are for a zone that has_grains. */

/* Whether the limit option and the system let `part` become resident; it is then committed. The
 * second only commits, for a move that cannot fail. */
bool oct_mapped_allows(const oct_zone *zone, struct piece part);
void oct_mapped_commit(const struct range *range, struct piece part);

/* Account for a part of a hole that is about to be taken, and for one that has been given. The
 * first returns the offset from which it is zeros. */
size_t oct_mapped_note_take(oct_zone *zone, struct piece hole, struct piece part);
void oct_mapped_note_give(oct_zone *zone, struct piece hole, struct piece part);

/* Call when a part that was not resident has been taken, and before it is touched. */
void oct_mapped_consider_huge(oct_zone *zone, struct piece part, const struct fit *fit);

/* These purge the idle grains: always, and if they are over the budget. */
void oct_mapped_purge(oct_zone *zone);
void oct_mapped_review(oct_zone *zone);

/* ---- parts.c ---- */

/* Lets a zone that has its first part grow to `size` bytes. */
void oct_parts_open(oct_zone *zone, size_t size);

/* Whether so much of the parts is free that the zone had better flush its cache than grow. */
bool oct_parts_are_roomy(oct_zone *zone);

/* Adds a part of at least `least` bytes, in place of those that are empty. */
bool oct_parts_add(oct_zone *zone, size_t least);
void oct_parts_end_empty(oct_zone *zone);

/* When so large a block is freed, the empty parts go at once, so that the host can use them. */
#define HUGE_IN_PART (4 * MIB)

/* ---- contiguous.c ---- */

/* See space.h for these. */
struct window oct_contiguous_take(oct_zone *zone, struct fit *fit);
char *oct_contiguous_take_in(oct_zone *zone, struct window within, size_t size);
void oct_contiguous_give(oct_zone *zone, struct window part);
void oct_contiguous_mark(oct_zone *zone, const char *start, size_t length, size_t bias);

char *oct_contiguous_piece_end(const oct_zone *zone, const char *address);

/* Removes the boundary between two pieces in use. */
void oct_contiguous_join(oct_zone *zone, const char *boundary);

/* For a flush of all the lists: the first call makes a piece of each bump region, and the second
 * then frees with each block all the cached ones beside it. */
void oct_contiguous_fence(oct_zone *zone, struct window region);
void oct_contiguous_give_cached(oct_zone *zone, const struct cached *blocks, size_t count);

/* Moves a live block to a place that is free, or would be without it. */
void oct_contiguous_move(const struct block *block, size_t position);

/* Where a block of `length` granules could lie outside a part of the range, or SIZE_MAX: as near
 * above it as can be, or else as near below. No hole holds the granule just below the part. */
size_t oct_contiguous_place_outside(struct range *range, struct piece part, size_t length);

/* Frees everything. Nothing is cached. */
void oct_contiguous_clear(oct_zone *zone);

/* The live block that starts there. */
struct block oct_contiguous_block(oct_zone *zone, const struct range *range, size_t position);

enum finding oct_contiguous_locate(oct_zone *zone, const void *address, struct block *block);

/* Describes the first live block from `position` on, which is inside none, and moves past it. */
bool oct_contiguous_next(oct_zone *zone, const struct range *range, size_t *position,
                         struct block *block);

#endif
