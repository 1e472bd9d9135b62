/* Mixed segments, in which a zone's blocks of up to 1K lie side by side. The descriptor's bitmap
 * has the holes, and run/lengths.h the live blocks; what is in neither, the zone's mixer has at
 * hand. A block may reach into the next segment, which then has the same owner and table. Lengths
 * are in granules. The caller holds the zone's lock. */
#ifndef OCT_MIXED_H
#define OCT_MIXED_H

#include "page/lengths.h"
#include "zone.h"

/* Guards need the slack of a class, and --enable-cache-aligned asks for its alignment. */
#define ZONES_MIX (!OCT_CHECKING && OCT_SMALLEST_BLOCK == GRANULE)

static inline bool is_mixed(const struct span *span)
{
    return kind_at(span->start) == KIND_MIXED;
}

/* Takes any address, and needs no lock if the caller owns the block. 0 unless a live block of a
 * mixed segment starts there. */
static inline size_t mixed_size_at(const void *address)
{
    struct length_table *table = ZONES_MIX ? length_table_of(address) : NULL;

    return table && load_relaxed(*owner_in(table, address)) ? *length_in(table, address) * GRANULE
                                                            : 0;
}

static inline void mixed_set_owner(const struct span *segment, struct mixer *owner)
{
    store_relaxed(*owner_in(length_table_of(segment->start), segment->start), owner);
}

/* Takes `length` granules in a part of a segment, or returns NULL. */
char *oct_mixed_take_in(struct span *segment, struct window part, size_t length);

#define MOST_PIECES 32

/* What a search for room has taken: a hole that any block fits in, or pieces of one length. */
struct haul {
    struct window hole;
    size_t count;
    char *pieces[MOST_PIECES];
};

/* Takes a hole, up to `most` pieces, or nothing; from the segments with the shortest holes first.
 */
void oct_mixed_reuse(struct mixer *mixer, size_t length, size_t most, struct haul *haul);

/* From one to `most` new segments, taken already; or no hole. The zone has a body. */
struct window oct_mixed_open(oct_zone *zone, size_t most);

/* Segments that become empty go. Unless the hole is `offered`, only a search of its own segment
 * will find it. */
void oct_mixed_give(struct window hole, bool offered);

/* The same for blocks of one length, which also leave the zone's accounts. */
void oct_mixed_give_blocks(oct_zone *zone, const struct stashed *blocks, size_t count,
                           size_t length);

/* Fills in the block's start, span, capacity and footprint. */
enum finding oct_mixed_locate(const struct span *segment, const void *address, struct block *block);

/* Whether a segment's records agree. Adds its blocks to `blocks`. Nothing is at hand. */
bool oct_mixed_is_sound(const struct span *segment, size_t *blocks);

#endif
