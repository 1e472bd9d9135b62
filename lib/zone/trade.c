/* Where holes lie far apart, sliding moves all that is between them. A trade instead fills the
 * longest hole with the neighbours of another, and so leaves a longer one. For the row
 * flat-handle-crowd. Work is counted in granules moved. */
#include "pass.h"

#define LOOK_WORK  64
#define TRADE_WORK (16 * LOOK_WORK)

struct trade {
    struct piece longest;
    size_t spacing; /* what sliding moves for each granule that it gathers */
    size_t allowance;
};

/* A hole with the blocks and holes on one side of it, as far as those blocks fit in the longest.
 * Among blocks that could go, it ends the trading: freeing one is cheaper (flat-handle-cache). */
static struct piece reach_from(const struct pass *pass, struct trade *trade, struct piece hole,
                               bool upward)
{
    size_t *edge = upward ? &hole.to : &hole.from, room = piece_length(trade->longest);
    size_t wall = upward ? pass->range->pieces.granules : 0;

    while (trade->allowance > 0 && *edge != wall &&
           *edge != (upward ? trade->longest.from : trade->longest.to)) {
        struct block block;
        size_t length = neighbour(pass, *edge, upward, &block);
        enum oct_fate fate = block.start ? block_fate(&block, pass->mover) : OCT_MOVES;

        trade->allowance = fate == OCT_GOES ? 0 : excess(trade->allowance, LOOK_WORK);
        if (fate != OCT_MOVES || (block.start && length > room))
            break;
        room -= block.start ? length : 0;
        *edge = upward ? *edge + length : *edge - length;
    }
    return hole;
}

/* Finds a part whose blocks fit in the longest hole, and which is itself longer: by enough, or by
 * half of the hole that it was found from. Holes that sliding gathers as cheaply are left alone. */
static struct piece find_trade(const struct pass *pass, struct trade *trade, size_t goal)
{
    size_t length = piece_length(trade->longest);

    for (size_t least = length / 2; least > 4 * (length + TRADE_WORK) / trade->spacing;
         least /= 4) {
        struct piece rest = whole_range(pass->range), hole;

        while (trade->allowance > 0 &&
               (hole = oct_pieces_find(&pass->range->pieces, least, rest, false)).to != 0) {
            for (int upward = 0; upward <= 1 && hole.from != trade->longest.from; upward++) {
                struct piece part = reach_from(pass, trade, hole, upward);

                if (piece_length(part) >= min_size(goal, length + piece_length(hole) / 2 + 1))
                    return part;
            }
            rest.from = hole.to;
        }
    }
    return (struct piece){0};
}

/* Spends at most half of what sliding would. A trade may take room from the best stretch, which
 * must still be able to serve. */
bool oct_trade_up(const struct pass *pass, size_t goal)
{
    struct pieces *pieces = &pass->range->pieces;
    struct trade trade = {oct_pieces_longest(pieces),
                          pieces->granules / max_size(oct_zone_credit(pass->zone) / GRANULE, 1), 0};

    trade.allowance = (goal - piece_length(trade.longest)) / 2 * trade.spacing;
    for (; piece_length(trade.longest) < goal; trade.longest = oct_pieces_longest(pieces)) {
        size_t length = piece_length(trade.longest);
        struct piece part = find_trade(pass, &trade, goal);

        if (part.to == 0 || best_stretch(pass).free_granules < goal + length)
            return false;
        evict(pass, part, trade.longest.from);
        trade.allowance = excess(trade.allowance, length + TRADE_WORK);
    }
    return true;
}
