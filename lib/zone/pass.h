/* The steps of a compaction: looking at a range's blocks, and moving them. The caller holds the
 * zone's lock, and has flushed its cache. */
#ifndef OCT_PASS_H
#define OCT_PASS_H

#include "contiguous.h"

struct pass {
    oct_zone *zone;
    struct range *range;
    const struct oct_mover *mover;
};

static inline bool stays(const struct pass *pass, const struct block *block)
{
    return block_fate(block, pass->mover) == OCT_STAYS;
}

static inline struct best_stretch best_stretch(const struct pass *pass)
{
    return oct_forecast_recall(pass->zone, pass->range, pass->mover).compacted;
}

/* What lies just above or below a boundary: a block, or a hole, which has no `start`. Nothing is
 * cached. Returns its length. */
static inline size_t neighbour(const struct pass *pass, size_t position, bool above,
                               struct block *block)
{
    const struct pieces *pieces = &pass->range->pieces;

    if (oct_contiguous_locate(pass->zone, range_address(pass->range, position - !above), block) !=
        FOUND_FREE)
        return block->footprint / GRANULE;
    return above ? oct_pieces_end(pieces, position) - position
                 : position - oct_pieces_start(pieces, position - 1);
}

static inline void move(const struct pass *pass, const struct block *block, size_t position)
{
    uint32_t tag = block->note->tag;

    oct_contiguous_move(block, position);
    pass->mover->moved(pass->mover->context, tag, range_address(pass->range, position));
}

/* Steps on to the next block that starts in a part, or returns false. */
static inline bool next_in(const struct pass *pass, struct piece *rest, struct block *block)
{
    return rest->from < rest->to &&
           oct_contiguous_next(pass->zone, pass->range, &rest->from, block) &&
           range_position(pass->range, block->start) < rest->to;
}

/* Moves the blocks that start in a part to the free granules from `position` on. Each search starts
 * afresh, since a block's end vanishes in the hole that it leaves. */
static inline void evict(const struct pass *pass, struct piece part, size_t position)
{
    struct block block;

    for (struct piece rest = part; next_in(pass, &rest, &block); rest = part) {
        move(pass, &block, position);
        position += block.footprint / GRANULE;
    }
}

/* In trade.c: tries to open a hole of `goal` granules, in a zone that has a forecast. */
bool oct_trade_up(const struct pass *pass, size_t goal);

#endif
