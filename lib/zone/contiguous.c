/* Placing and finding blocks in a range. */
#include "contiguous.h"

#include "base/check_hooks.h"
#include "base/profile_hooks.h"
#include "lot.h"

#include <string.h>

/* Returns the offset from which the part is zeros. */
static size_t take(oct_zone *zone, struct range *range, struct piece hole, struct piece part)
{
    size_t dirty_bytes = has_grains(zone) ? oct_mapped_note_take(zone, hole, part) : SIZE_MAX;

    oct_pieces_take(&range->pieces, hole, part);
    return dirty_bytes;
}

static bool may_take(const oct_zone *zone, struct piece part)
{
    return !has_grains(zone) || oct_mapped_allows(zone, part);
}

static struct piece piece_at(const struct range *range, size_t position)
{
    return (struct piece){oct_pieces_start(&range->pieces, position),
                          oct_pieces_end(&range->pieces, position)};
}

/* A hole, and where in it a block is to start. */
struct place {
    struct piece hole;
    size_t from;
};

/* The lowest place within a stretch where a block of `length` granules can start. */
static struct place lowest_place(struct range *range, struct piece within, size_t length)
{
    if (within.from >= within.to)
        return (struct place){0};

    struct piece hole = piece_at(range, within.from);
    if (starts_hole(&range->pieces, hole.from) && within.from + length <= hole.to)
        return (struct place){hole, within.from};
    within.from = hole.to;
    hole = oct_pieces_find(&range->pieces, length, within, false);
    return (struct place){hole, hole.from};
}

static size_t handle_step(const struct range *range)
{
    return range->pieces.granules / 8;
}

/* Less than this is not left free above a handle: a small hole is worth more in one piece. A part's
 * last hole is not the zone's. */
static size_t least_headroom(const struct range *range)
{
    if (HAS_PARTS && range->span && has_parts(range->span->zone))
        return KIB / GRANULE;
    return clamp_size(handle_step(range) / 2, 4 * KIB / GRANULE, 32 * KIB / GRANULE);
}

/* A block grows upward, and a locked handle cannot move to do so. So handles too take the lowest
 * place, but above a floor, which comes down from the top in steps as they need it. */
static struct place handle_place(struct range *range, size_t length)
{
    struct place place =
        lowest_place(range, (struct piece){range->handle_floor, range->pieces.granules}, length);

    if (place.hole.to != 0)
        return place;

    struct piece hole = oct_pieces_find(&range->pieces, length, whole_range(range), true);
    if (hole.to == 0)
        return place;

    size_t headroom = min_size(max_size(excess(handle_step(range), length), length),
                               (piece_length(hole) - length) / 2);
    range->handle_floor = hole.to - length - (headroom >= least_headroom(range) ? headroom : 0);
    return (struct place){hole, range->handle_floor};
}

static struct place place_for(struct range *range, size_t length, bool high)
{
    if (high)
        return handle_place(range, length);

    struct piece hole = oct_pieces_find(&range->pieces, length, whole_range(range), false);
    return (struct place){hole, hole.from};
}

static struct window take_fit(oct_zone *zone, struct range *range, struct fit *fit)
{
    size_t least = fit->least / GRANULE;
    struct place place = {0};

    /* Blocks that grow by turns would leapfrog at each step, unless each leaves room for the one
     * below it. For append-documents in a small heap, or with threads. */
    if (fit->growing && least <= oct_zone_credit(zone) / GRANULE / 16) {
        place = place_for(range, least + least / 4 * 3, fit->high);
        place.from += least / 8 * 3;
    }
    if (place.hole.to == 0)
        place = place_for(range, least, fit->high);
    if (place.hole.to == 0)
        return (struct window){0};

    struct piece part = {place.from, min_size(place.from + fit->most / GRANULE, place.hole.to)};
    if (!may_take(zone, part)) {
        part.to = part.from + least;
        if (!may_take(zone, part))
            return (struct window){0};
    }
    fit->dirty_bytes = take(zone, range, place.hole, part);
    if (fit->dirty_bytes != SIZE_MAX)
        oct_mapped_consider_huge(zone, part, fit);
    return (struct window){range_address(range, part.from), range_address(range, part.to)};
}

struct window oct_contiguous_take(oct_zone *zone, struct fit *fit)
{
    struct window part = {0};

    for (struct range *range = zone->range; range && !part.start; range = next_range(range))
        if (!range->span || *mapped_of(range)->root >= fit->least / GRANULE)
            part = take_fit(zone, range, fit);
    return part;
}

char *oct_contiguous_take_in(oct_zone *zone, struct window within, size_t size)
{
    struct range *range = range_at(zone, within.start);
    size_t from = range_position(range, higher(within.start, range->base)), length = size / GRANULE;
    size_t to = min_size(range_position(range, within.end), range->pieces.granules);

    if (from + length > to)
        return NULL;

    struct place place = lowest_place(range, (struct piece){from, to - length + 1}, length);
    struct piece part = {place.from, place.from + length};
    if (place.hole.to == 0 || !may_take(zone, part))
        return NULL;
    take(zone, range, place.hole, part);
    return range_address(range, part.from);
}

static struct piece give(oct_zone *zone, struct range *range, struct piece part)
{
    struct piece hole = oct_pieces_give(&range->pieces, part);

    if (has_grains(zone))
        oct_mapped_note_give(zone, hole, part);

    /* The floor rises when a whole step is free, and never divides a small hole. */
    if (range->handle_floor - hole.from < piece_length(hole) &&
        (hole.to >= min_size(range->handle_floor + handle_step(range), range->pieces.granules) ||
         piece_length(hole) < 2 * least_headroom(range)))
        range->handle_floor = hole.to;
    return hole;
}

void oct_contiguous_give(oct_zone *zone, struct window part)
{
    struct range *range = range_at(zone, part.start);

    give(zone, range, range_piece(range, part));
}

char *oct_contiguous_piece_end(const oct_zone *zone, const char *address)
{
    const struct range *range = range_at(zone, address);

    return range_address(range, oct_pieces_end(&range->pieces, range_position(range, address)));
}

void oct_contiguous_join(oct_zone *zone, const char *boundary)
{
    struct range *range = range_at(zone, boundary);

    oct_pieces_join(&range->pieces, range_position(range, boundary));
}

void oct_contiguous_fence(oct_zone *zone, struct window region)
{
    struct range *range = range_at(zone, region.start);

    if (region.start != region.end)
        oct_pieces_split(&range->pieces, range_position(range, region.start));
}

void oct_contiguous_give_cached(oct_zone *zone, const struct cached *blocks, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct range *range = range_at(zone, blocks[i].block);
        size_t at = range_position(range, blocks[i].block);
        size_t from = oct_pieces_start(&range->pieces, at);

        if (starts_hole(&range->pieces, from))
            continue;

        size_t live = oct_marks_after_last(range->marks + from, at - from);
        if (live > 0)
            from += live - 1 + class_length(range->marks[from + live - 1] % MARK_FAMILY);
        give(zone, range,
             (struct piece){from,
                            oct_marks_next(range->marks, at, oct_pieces_end(&range->pieces, at))});
    }
}

void oct_contiguous_mark(oct_zone *zone, const char *start, size_t length, size_t bias)
{
    struct range *range = range_at(zone, start);
    size_t position = range_position(range, start), mark = mark_for(length);

    if (range->span)
        range_add_live(zone->range, start, length);
    oct_pieces_split(&range->pieces, position);
    oct_pieces_split(&range->pieces, position + length);
    if (range->marks)
        range->marks[position] = (uint8_t)(mark + bias);
}

size_t oct_contiguous_place_outside(struct range *range, struct piece part, size_t length)
{
    struct place above =
        lowest_place(range, (struct piece){part.to, range->pieces.granules}, length);

    if (above.hole.to != 0)
        return above.from;

    struct piece below =
        oct_pieces_find(&range->pieces, length, (struct piece){0, part.from}, true);
    return below.to != 0 ? below.to - length : SIZE_MAX;
}

void oct_contiguous_move(const struct block *block, size_t position)
{
    oct_zone *zone = block->zone;
    struct range *range = range_at(zone, block->start);
    size_t from = range_position(range, block->start), length = block->footprint / GRANULE;

    give(zone, range, (struct piece){from, from + length});
    if (OCT_NEEDS_COMMIT)
        oct_mapped_commit(range, (struct piece){position, position + length});
    take(zone, range, piece_at(range, position), (struct piece){position, position + length});
    memmove(range_address(range, position), block->start, block->footprint);
    range->handle_floor = min_size(range->handle_floor, position);
    if (!range->marks)
        return;
    range->marks[position] = range->marks[from];
    range->marks[from] = 0;
    range_remove_live(zone->range, block->start, length);
    range_add_live(zone->range, range_address(range, position), length);
    if (is_profiling())
        oct_profile_moved(block->start, range_address(range, position));
    if (OCT_CHECKING)
        oct_checked_block_moved(range->span, block->start, range_address(range, position));
}

static bool is_own_piece(const struct range *range, size_t position)
{
    return !range->marks || range->marks[position] % MARK_FAMILY == MARK_LONG;
}

static void clear(oct_zone *zone, struct range *range)
{
    for (size_t at = 0; at < range->pieces.granules;) {
        struct piece piece = {at, oct_pieces_end(&range->pieces, at)};

        if (!starts_hole(&range->pieces, at)) {
            if (range->marks)
                memset(range->marks + at, 0, is_own_piece(range, at) ? 1 : piece_length(piece));
            piece = give(zone, range, piece);
        }
        at = piece.to;
    }
}

void oct_contiguous_clear(oct_zone *zone)
{
    FOR_EACH_RANGE (range, zone)
        clear(zone, range);
    if (zone->range->span) {
        mapped_of(zone->range)->live_bytes = 0;
        oct_forecast_close(&mapped_of(zone->range)->forecast);
    }
}

struct block oct_contiguous_block(oct_zone *zone, const struct range *range, size_t position)
{
    size_t length = is_own_piece(range, position)
                        ? oct_pieces_end(&range->pieces, position) - position
                        : class_length(range->marks[position] % MARK_FAMILY);
    const struct lot *lot =
        length > LONGEST_CLASS ? lot_at(zone, range_address(range, position)) : NULL;

    if (lot)
        length = lot->used / GRANULE;
    return block_of_granules(zone, range->span, range_address(range, position), length);
}

enum finding oct_contiguous_locate(oct_zone *zone, const void *address, struct block *block)
{
    const struct range *range = range_at(zone, address);
    size_t position = range_position(range, address);

    *block = (struct block){.zone = zone, .span = range->span};
    if (position >= range->pieces.granules)
        return FOUND_FREE;

    size_t start = position;
    if (!range->marks || range->marks[position] == 0) {
        start = oct_pieces_start(&range->pieces, position);
        if (starts_hole(&range->pieces, start))
            return FOUND_FREE;
    }
    if (start < position && !is_own_piece(range, start)) {
        size_t floor = max_size(start, excess(position, LONGEST_CLASS));

        start = floor + excess(oct_marks_after_last(range->marks + floor, position - floor), 1);
    }

    struct block found = oct_contiguous_block(zone, range, start);
    if (distance(found.start, address) >= found.footprint)
        return FOUND_FREE;
    *block = found;
    return found.start == address ? FOUND_LIVE : FOUND_INSIDE;
}

bool oct_contiguous_next(oct_zone *zone, const struct range *range, size_t *position,
                         struct block *block)
{
    size_t at = *position;

    while (at < range->pieces.granules) {
        bool is_hole = starts_hole(&range->pieces, at);

        if (!is_hole && (!range->marks || range->marks[at] != 0)) {
            *block = oct_contiguous_block(zone, range, at);
            *position = at + block->footprint / GRANULE;
            return true;
        }

        size_t end = oct_pieces_end(&range->pieces, at);
        at = is_hole ? end : oct_marks_next(range->marks, at, end);
    }
    return false;
}
