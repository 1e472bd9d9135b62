/* The range of a contiguous zone: mapped, or the caller's buffer. Fixed blocks take the lowest hole
 * that fits, and handles lie high. The caller holds the zone's lock. */
#ifndef OCT_CONTIGUOUS_H
#define OCT_CONTIGUOUS_H

#include "cache.h"
#include "forecast.h"
#include "pieces.h"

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
 *     idle = the resident grains that lie wholly in holes */
struct mapped_range {
    struct range range;
    struct zone_cache caches[2]; /* for pointers and handles */
    /* Right only in an exact zone, where the Mac may ask for it after every call. */
    size_t live_bytes;
    struct forecast forecast;
    struct span *records; /* where this structure and its arrays lie */
    uint64_t *resident;   /* a bit for each grain */
    unsigned grain_shift; /* of a grain's length */
    size_t idle, granted;
    size_t stuck; /* idle bytes that the system would not take */
    size_t capacity;
    size_t dense[2]; /* new memory for small blocks since the last large one: low and high */
    bool has_huge_pages;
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

/* NULL unless the zone remembers its blocks' fates. */
static inline struct forecast *forecast_of(const struct range *range)
{
    return range->span && mapped_of(range)->forecast.stale ? &mapped_of(range)->forecast : NULL;
}

/* Call these when a block of a mapped range begins and ends its life. */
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

/* ---- contiguous.c ---- */

/* See space.h for these. */
struct window oct_contiguous_take(oct_zone *zone, struct fit *fit);
char *oct_contiguous_take_in(oct_zone *zone, struct window within, size_t size);
void oct_contiguous_give(oct_zone *zone, struct window part);
void oct_contiguous_mark(struct range *range, const char *start, size_t length, size_t bias);

/* For a flush of all the lists: the first call makes a piece of each bump region, and the second
 * then frees with each block all the cached ones beside it. */
void oct_contiguous_fence(struct range *range, struct window region);
void oct_contiguous_give_cached(oct_zone *zone, const struct cached *blocks, size_t count);

/* Moves a live block to a place that is free, or would be without it. */
void oct_contiguous_move(const struct block *block, size_t position);

/* Where a block of `length` granules could lie outside a part of the range, or SIZE_MAX: as near
 * above it as can be, or else as near below. No hole holds the granule just below the part. */
size_t oct_contiguous_place_outside(struct range *range, struct piece part, size_t length);

/* Frees everything. Nothing is cached. */
void oct_contiguous_clear(oct_zone *zone);

/* The live block that starts there. */
struct block oct_contiguous_block(oct_zone *zone, size_t position);

enum finding oct_contiguous_locate(oct_zone *zone, const void *address, struct block *block);

/* Describes the first live block from `position` on, which is inside none, and moves past it. */
bool oct_contiguous_next(oct_zone *zone, size_t *position, struct block *block);

#endif
