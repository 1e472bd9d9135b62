/* An extent is a segment of a zone's, in which blocks of any length lie side by side. The bitmap in
 * its descriptor has the holes, and the map has the marks of the live blocks; a granule that is in
 * neither is cached, or a guest's. A block may reach into the next extent of the same zone.
 *
 *     span->used = the granules that are in no hole
 *
 * An extent goes back to the arena as soon as its page is empty. The caller holds the zone's lock.
 */
#ifndef OCT_EXTENT_H
#define OCT_EXTENT_H

#include "cache.h"
#include "page/lengths.h"
#include "page/pool.h"

/* ---- source.c: spans, between the arenas and a zone ---- */

/* Returns a held span that names the zone, or NULL. It is whole mapping units, so that no page is
 * shared with another zone. */
struct span *oct_source_take(oct_zone *zone, struct want *want);

/* Puts such a span in use, and takes it out of use. */
void oct_source_enlist(struct span *span, unsigned kind);
void oct_source_delist(struct span *span);

/* Gives back all extents and large blocks. */
void oct_source_give_all(oct_zone *zone);

/* ---- extent.c ---- */

static inline bool is_extent(const struct span *span)
{
    return kind_at(span->start) == KIND_EXTENT;
}

/* Takes any address, and needs no lock if the caller owns the block. The usable size of a block
 * with a class that starts there in an extent, or 0 if the slow path must tell. */
static inline size_t extent_block_size(const void *address)
{
    struct length_table *table = OCT_CHECKING ? NULL : length_table_of(address);

    return table && load_relaxed(table->lists[segment_in_table(address)])
               ? class_length(*length_in(table, address)) * GRANULE
               : 0;
}

static inline struct guests *guests_of(const void *address)
{
    return &length_table_of(align_down(address, GRANULE))->guests[segment_in_table(address)];
}

/* The lists that a fast path may put the extent's blocks on; NULL if the blocks have notes. */
static inline struct free_lists *extent_lists(const struct span *extent)
{
    if (extent->zone->policy.note_size)
        return NULL;
    return guests_of(extent->start)->count > 0 ? &oct_no_lists : extent->zone->cache.lists;
}

static inline void extent_set_lists(const struct span *extent, struct free_lists *lists)
{
    store_relaxed(length_table_of(extent->start)->lists[segment_in_table(extent->start)], lists);
}

/* Tells free's fast path where the extent's blocks go now. */
void oct_extent_route(const struct span *extent);

/* These give a zone a body, if it has none: a new one, or one that another has left. */
void oct_zone_set_body(oct_zone *zone, struct body *body);
bool oct_zone_make_body(oct_zone *zone);

/* Whether the extents have so many holes that other zones had better use them than grow. */
static inline bool has_surplus(const oct_zone *zone)
{
    return zone->body && zone->body->hole_bytes > 256 * KIB + zone->charge / 4;
}

/* Takes from a hole, or returns no window. With `confined` it stays within one extent. */
struct window oct_extent_reuse(oct_zone *zone, const struct fit *fit, bool confined);

#define SHORT_HOLE KIB

/* Cuts up to `most` blocks of one length from holes, and returns how many. It stops at an extent
 * whose first fit is no short hole: that had better stay whole, for any length. */
size_t oct_extent_harvest(oct_zone *zone, size_t length, struct cached *blocks, size_t most);

/* Takes from new extents, or returns no window. */
struct window oct_extent_grow(oct_zone *zone, const struct fit *fit);

/* See space.h for these. */
char *oct_extent_take_in(oct_zone *zone, struct window within, size_t size);
void oct_extent_give(oct_zone *zone, struct window part);
void oct_extent_give_cached(oct_zone *zone, const struct cached *blocks, size_t count,
                            size_t length);

/* These put an extent with holes where searches find it, and take it away until its next free. */
void oct_extent_offer(struct span *extent);
void oct_extent_withhold(struct span *extent);

/* The length of the live block that starts there. */
size_t oct_extent_block_length(const char *start);

enum finding oct_extent_locate(struct span *extent, const void *address, struct block *block);

/* Visits the live blocks that start in a part of an extent: those of one zone, or with NULL all. */
void oct_extent_each_block(struct window part, const oct_zone *zone, block_visitor *visit,
                           void *context);

#endif
