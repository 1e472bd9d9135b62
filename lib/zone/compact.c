/* Compaction is local. It starts at a hole and widens a stretch around it, on whichever side has
 * cost less so far, until the holes in the stretch add up to the request. Only then does anything
 * move, and only within the stretch. A block that must stay ends the stretch on its side. When such
 * a block grows, those in its way may go anywhere. */
#include "compact.h"

#include "lot.h"
#include "pass.h"

#define SHORT_BACKLOG 32 /* about what one change leaves; for the row flat-refusal */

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

char *oct_compact_top(const oct_zone *zone)
{
    char *top = NULL;

    FOR_EACH_RANGE (range, zone)
        top = higher(top, range->base + range_size(range));
    return top;
}

size_t oct_compact_room(oct_zone *zone)
{
    size_t live =
        has_family_caches(zone) ? mapped_of(zone->range)->live_bytes : oct_zone_live(zone).bytes;

    return excess(min_size(contiguous_size(zone), zone_limit(zone)), live);
}

static void step_out(const struct pass *pass, struct stretch *stretch, bool upward)
{
    struct side *side = upward ? &stretch->high : &stretch->low;
    struct block block;

    side->closed = side->probe == (upward ? pass->range->pieces.granules : 0);
    if (side->closed)
        return;

    size_t length = neighbour(pass, side->probe, upward, &block);
    side->closed = block.start && stays(pass, &block);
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

/* A long stretch may have too few holes. The forecast can tell, and is asked once the walk has cost
 * as much as bringing that up to date will. */
static bool widen(const struct pass *pass, struct stretch *stretch, size_t goal)
{
    const struct forecast *forecast = forecast_of(pass->range);
    size_t start = stretch->low.edge, steps_to_ask = forecast ? forecast->backlog / 4 : SIZE_MAX;

    for (size_t steps = 0; stretch->free_granules < goal; steps++) {
        if ((stretch->low.closed && stretch->high.closed) ||
            (steps == steps_to_ask && oct_forecast_around(pass->zone, pass->mover, start) < goal))
            return false;
        step_out(pass, stretch,
                 stretch->low.closed ||
                     (!stretch->high.closed && stretch->high.cost <= stretch->low.cost));
    }
    return true;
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
        if (is_packed || stays(pass, &block)) {
            wall = at;
            continue;
        }

        size_t position = upward ? wall - length : wall;
        move(pass, &block, position);
        wall = upward ? position : position + length;
    }
}

static bool gather_around(const struct pass *pass, struct piece hole, size_t goal)
{
    struct stretch stretch = stretch_at(hole.from);

    if (!widen(pass, &stretch, goal))
        return false;
    slide(pass, stretch.high.edge, stretch.low.edge);
    return true;
}

/* Tries trading, sliding around the longest hole, and then the stretch that has most room. A
 * forecast that is nearly up to date may refuse at once. */
static bool open_hole(const struct pass *pass, size_t goal)
{
    struct pieces *pieces = &pass->range->pieces;
    const struct forecast *forecast = forecast_of(pass->range);

    if (forecast && forecast->backlog <= SHORT_BACKLOG && best_stretch(pass).free_granules < goal)
        return false;
    if (piece_length(oct_pieces_longest(pieces)) >= goal ||
        (forecast && oct_trade_up(pass, goal)) ||
        gather_around(pass, oct_pieces_longest(pieces), goal))
        return true;

    struct best_stretch best = best_stretch(pass);
    struct piece rest = {best.from, pieces->granules};
    return best.free_granules >= goal &&
           gather_around(pass, oct_pieces_find(pieces, 1, rest, false), goal);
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

/* The granules of the blocks that start in a part, or SIZE_MAX if one of them stays. */
static size_t in_the_way(const struct pass *pass, struct piece part)
{
    size_t length = 0;

    for (struct block block; next_in(pass, &part, &block); length += block.footprint / GRANULE)
        if (stays(pass, &block))
            return SIZE_MAX;
    return length;
}

/* Empties a part, if one hole elsewhere can take its blocks. */
static bool vacate(const struct pass *pass, struct piece part)
{
    size_t length = in_the_way(pass, part);
    size_t position = length > 0 ? oct_contiguous_place_outside(pass->range, part, length) : 0;

    if (position != SIZE_MAX)
        evict(pass, part, position);
    return position != SIZE_MAX;
}

/* Opens `more` granules just above a block that stays. Eviction comes first, since sliding moves
 * all that lies packed above. If the block's own stretch has too little room, a hole of at least
 * `more` can open only in another. */
static bool clear_above(const struct pass *pass, const struct block *block, size_t more)
{
    size_t end = range_position(pass->range, block->start + block->footprint);
    struct piece wanted = {end, end + more};
    size_t length = wanted.to <= pass->range->pieces.granules ? in_the_way(pass, wanted) : SIZE_MAX;

    return length != SIZE_MAX &&
           (vacate(pass, wanted) || open_above(pass, block, more) ||
            (open_hole(pass, max_size(length, more)) && vacate(pass, wanted)));
}

/* A new part would take the place of those that are empty. */
struct longest {
    size_t hole, new_part;
};

static struct longest no_hole(const oct_zone *zone)
{
    return (struct longest){0, has_parts(zone) ? parts_of(zone)->unclaimed / GRANULE : 0};
}

static void note_hole(struct longest *longest, const oct_zone *zone, const struct range *range,
                      size_t length)
{
    longest->hole = max_size(longest->hole, length);
    if (range != zone->range && length == range->pieces.granules)
        longest->new_part += length;
}

static size_t longest_length(struct longest longest)
{
    return max_size(longest.hole, longest.new_part);
}

static size_t longest_hole(oct_zone *zone)
{
    struct longest longest = no_hole(zone);

    FOR_EACH_RANGE (range, zone)
        note_hole(&longest, zone, range, piece_length(oct_pieces_longest(&range->pieces)));
    return longest_length(longest);
}

static bool open_anywhere(oct_zone *zone, const struct oct_mover *mover, size_t goal)
{
    if (has_parts(zone) && longest_hole(zone) >= goal)
        return true;
    FOR_EACH_RANGE (range, zone)
        if (open_hole(&(struct pass){zone, range, mover}, goal))
            return true;
    return false;
}

static bool make_room(oct_zone *zone, const struct oct_mover *mover, size_t goal,
                      const struct block *growing)
{
    size_t credit = oct_zone_credit(zone) / GRANULE;

    if (!growing)
        return goal <= credit && open_anywhere(zone, mover, goal);

    const struct pass pass = {zone, range_at(zone, growing->start), mover};
    size_t more = excess(goal, growing->footprint / GRANULE);
    if (more > credit)
        return false;
    if (stays(&pass, growing))
        return clear_above(&pass, growing, more);

    bool may_leave = goal <= credit;
    return (may_leave && longest_hole(zone) >= goal) || open_above(&pass, growing, more) ||
           (may_leave && open_anywhere(zone, mover, goal));
}

bool oct_compact(oct_zone *zone, const struct oct_mover *mover, size_t size,
                 const struct block *growing)
{
    bool done = false;

    oct_zone_cache_flush(zone);
    if (size == OCT_NO_SIZE) {
        FOR_EACH_RANGE (range, zone)
            slide(&(struct pass){zone, range, mover}, range->pieces.granules, 0);
    } else if (size <= LARGEST_REQUEST) {
        done = make_room(zone, mover, length_for(zone, size), growing);
    }
    space_review(zone);
    return done;
}

static void release(struct window cached, void *zone)
{
    struct range *range = range_at(zone, cached.start);

    oct_pieces_give(&range->pieces, range_piece(range, cached));
}

static void retake(struct window cached, void *zone)
{
    struct range *range = range_at(zone, cached.start);
    struct pieces *pieces = &range->pieces;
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
    oct_zone_cache_each(zone, release, zone);

    size_t longest = longest_hole(zone);
    oct_zone_cache_each(zone, retake, zone);
    oct_lots_mend(zone);
    return longest;
}

/* The largest block that a hole can give. */
static size_t size_in(oct_zone *zone, size_t length, size_t refund)
{
    length = min_size(length, (oct_compact_room(zone) + refund) / GRANULE);
    return length > 0 ? length * GRANULE - zone->policy.note_size : OCT_NO_SIZE;
}

size_t oct_compact_largest(oct_zone *zone, const struct oct_mover *mover)
{
    if (!mover)
        return size_in(zone, longest_after_flush(zone), 0);

    struct longest longest = no_hole(zone);
    size_t going = 0;
    FOR_EACH_RANGE (range, zone) {
        struct outcome outcome = oct_forecast_walk(zone, range, mover);

        note_hole(&longest, zone, range, outcome.purged.free_granules);
        going += outcome.going;
    }
    return size_in(zone, longest_length(longest), going * GRANULE);
}

bool oct_compact_forecast(oct_zone *zone, const struct oct_mover *mover,
                          struct oct_forecast *forecast)
{
    if (has_parts(zone) || !oct_forecast_open(zone))
        return false;

    struct outcome outcome = oct_forecast_recall(zone, zone->range, mover);
    size_t going = outcome.going * GRANULE;
    *forecast = (struct oct_forecast){size_in(zone, outcome.compacted.free_granules, 0),
                                      size_in(zone, outcome.purged.free_granules, going), going};
    return true;
}
