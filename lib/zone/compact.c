/* Compaction is local. It starts at a hole and widens a stretch around it, on whichever side has
 * cost less so far, until the holes in the stretch add up to the request. Only then does anything
 * move, and only within the stretch. A block that must stay ends the stretch on its side. */
#include "compact.h"

#include "space.h"

struct pass {
    oct_zone *zone;
    struct range *range;
    const struct oct_mover *mover;
};

/* One end of a stretch. */
struct side {
    size_t edge;  /* of the outermost hole */
    size_t probe; /* how far it has looked */
    size_t cost;  /* the granules of the blocks that it has passed */
    bool closed;
};

struct stretch {
    struct side low, high;
    size_t free_granules;
};

char *oct_compact_base(const oct_zone *zone)
{
    return zone->range->base;
}

char *oct_compact_end(const oct_zone *zone)
{
    return zone->range->base + range_size(zone->range);
}

size_t oct_compact_room(oct_zone *zone)
{
    size_t live =
        has_family_caches(zone) ? mapped_of(zone->range)->live_bytes : oct_zone_live(zone).bytes;

    return excess(min_size(range_size(zone->range), zone_limit(zone)), live);
}

static enum oct_fate fate_of(const struct pass *pass, const struct block *block)
{
    return block->note && block->note->family == OCT_FAMILY_HANDLE
               ? pass->mover->fate(pass->mover->context, block->note->tag)
               : OCT_STAYS;
}

/* What lies just above or below a boundary: a block, or a hole, which has no `start`. Nothing is
 * cached. Returns its length. */
static size_t neighbour(const struct pass *pass, size_t position, bool above, struct block *block)
{
    const struct pieces *pieces = &pass->range->pieces;

    if (oct_contiguous_locate(pass->zone, range_address(pass->range, position - !above), block) !=
        FOUND_FREE)
        return block->footprint / GRANULE;
    return above ? oct_pieces_end(pieces, position) - position
                 : position - oct_pieces_start(pieces, position - 1);
}

static void step_out(const struct pass *pass, struct stretch *stretch, bool upward)
{
    struct side *side = upward ? &stretch->high : &stretch->low;
    struct block block;

    side->closed = side->probe == (upward ? pass->range->pieces.granules : 0);
    if (side->closed)
        return;

    size_t length = neighbour(pass, side->probe, upward, &block);
    side->closed = block.start && fate_of(pass, &block) == OCT_STAYS;
    if (side->closed)
        return;
    side->probe = upward ? side->probe + length : side->probe - length;
    if (block.start) {
        side->cost += length;
    } else {
        side->edge = side->probe;
        stretch->free_granules += length;
    }
}

static struct stretch stretch_at(size_t position)
{
    struct side side = {.edge = position, .probe = position};

    return (struct stretch){side, side, 0};
}

static bool widen(const struct pass *pass, struct stretch *stretch, size_t goal)
{
    while (stretch->free_granules < goal && !(stretch->low.closed && stretch->high.closed))
        step_out(pass, stretch,
                 stretch->low.closed ||
                     (!stretch->high.closed && stretch->high.cost <= stretch->low.cost));
    return stretch->free_granules >= goal;
}

/* Slides the blocks between two boundaries towards the first. */
static void slide(const struct pass *pass, size_t wall, size_t end)
{
    bool upward = wall > end;
    struct block block;

    for (size_t at = wall; at != end;) {
        size_t length = neighbour(pass, at, !upward, &block);
        bool is_packed = at == wall;

        at = upward ? at - length : at + length;
        if (!block.start)
            continue;
        if (is_packed || fate_of(pass, &block) == OCT_STAYS) {
            wall = at;
            continue;
        }

        size_t position = upward ? wall - length : wall;
        uint32_t tag = block.note->tag;
        oct_contiguous_slide(&block, position);
        pass->mover->moved(pass->mover->context, tag, range_address(pass->range, position));
        wall = upward ? position : position + length;
    }
}

/* Tries the longest hole first, and then those above it, wrapping round. */
static bool open_hole(const struct pass *pass, size_t goal)
{
    struct pieces *pieces = &pass->range->pieces;
    struct piece hole = oct_pieces_longest(pieces);
    size_t first = hole.from;

    if (piece_length(hole) >= goal)
        return true;
    for (struct piece rest = whole_range(pass->range); hole.to != 0;) {
        struct stretch stretch = stretch_at(hole.from);

        if (widen(pass, &stretch, goal)) {
            slide(pass, stretch.high.edge, stretch.low.edge);
            return true;
        }
        rest.from = stretch.high.probe;
        hole = oct_pieces_find(pieces, 1, rest, false);
        if (hole.to == 0 && rest.to > first) {
            rest = (struct piece){0, first};
            hole = oct_pieces_find(pieces, 1, rest, false);
        }
    }
    return false;
}

/* Opens `more` granules just above a block, which itself slides down if it may. It gets room to
 * double again and no more: handles that went to the top of a long hole could not grow there. */
static bool open_above(const struct pass *pass, const struct block *block, size_t more)
{
    size_t end = range_position(pass->range, block->start + block->footprint);
    struct stretch stretch = stretch_at(end);

    if (!widen(pass, &stretch, more))
        return false;

    size_t wall = stretch.high.edge;
    if (wall > end)
        wall -= min_size(excess(stretch.free_granules, 2 * more + block->footprint / GRANULE),
                         wall - oct_pieces_start(&pass->range->pieces, wall - 1));
    slide(pass, wall, end);
    slide(pass, stretch.low.edge, end);
    return true;
}

static bool make_room(const struct pass *pass, size_t goal, const struct block *growing)
{
    size_t credit = oct_zone_credit(pass->zone) / GRANULE;

    if (!growing)
        return goal <= credit && open_hole(pass, goal);

    size_t more = excess(goal, growing->footprint / GRANULE);
    bool may_leave = goal <= credit && fate_of(pass, growing) != OCT_STAYS;
    if (may_leave && piece_length(oct_pieces_longest(&pass->range->pieces)) >= goal)
        return true;
    return (more <= credit && open_above(pass, growing, more)) ||
           (may_leave && open_hole(pass, goal));
}

bool oct_compact(oct_zone *zone, const struct oct_mover *mover, size_t size,
                 const struct block *growing)
{
    const struct pass pass = {zone, zone->range, mover};
    bool done = false;

    oct_zone_cache_flush(zone);
    if (size == OCT_NO_SIZE)
        slide(&pass, zone->range->pieces.granules, 0);
    else if (size <= LARGEST_REQUEST)
        done = make_room(&pass, length_for(zone, size), growing);
    if (zone->range->span)
        oct_mapped_review(zone);
    return done;
}

/* The most free granules between two blocks that stay. */
static size_t longest_after_compaction(const struct pass *pass)
{
    size_t longest = 0, floor = 0;
    struct block block;

    for (size_t at = 0; oct_contiguous_next(pass->zone, &at, &block);) {
        enum oct_fate fate = fate_of(pass, &block);

        if (fate == OCT_MOVES)
            floor += block.footprint / GRANULE;
        if (fate == OCT_STAYS) {
            longest = max_size(longest, range_position(pass->range, block.start) - floor);
            floor = at;
        }
    }
    return max_size(longest, pass->range->pieces.granules - floor);
}

static void release(struct window cached, void *range)
{
    oct_pieces_give(&((struct range *)range)->pieces, range_piece(range, cached));
}

static void retake(struct window cached, void *range)
{
    struct pieces *pieces = &((struct range *)range)->pieces;
    struct piece part = range_piece(range, cached);

    oct_pieces_take(
        pieces,
        (struct piece){oct_pieces_start(pieces, part.from), oct_pieces_end(pieces, part.from)},
        part);
}

/* The longest hole that a flush would leave. A question must not change where later blocks go, so
 * the cached blocks are taken back. */
static size_t longest_after_flush(oct_zone *zone)
{
    oct_zone_cache_each(zone, release, zone->range);

    size_t longest = piece_length(oct_pieces_longest(&zone->range->pieces));
    oct_zone_cache_each(zone, retake, zone->range);
    return longest;
}

size_t oct_compact_largest(oct_zone *zone, const struct oct_mover *mover)
{
    size_t length = mover ? longest_after_compaction(&(struct pass){zone, zone->range, mover})
                          : longest_after_flush(zone);

    length = min_size(length, excess(zone_limit(zone), oct_zone_live(zone).bytes) / GRANULE);
    return length > 0 ? length * GRANULE - zone->policy.note_size : OCT_NO_SIZE;
}
