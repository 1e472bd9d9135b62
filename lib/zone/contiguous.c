/* Placing and finding blocks in a range. */
#include "contiguous.h"

#include "base/check_hooks.h"
#include "base/profile_hooks.h"

#include <string.h>

/* Less than this is not left free above a handle: a small hole is worth more in one piece. */
#define LEAST_HEADROOM (32 * KIB / GRANULE)

/* Returns the offset from which the part is zeros. */
static size_t take(oct_zone *zone, struct piece hole, struct piece part)
{
    size_t dirty_bytes = zone->range->span ? oct_mapped_note_take(zone, hole, part) : SIZE_MAX;

    oct_pieces_take(&zone->range->pieces, hole, part);
    return dirty_bytes;
}

static bool may_take(const oct_zone *zone, struct piece part)
{
    return !zone->range->span || oct_mapped_allows(zone, part);
}

/* A block grows upward, and a locked handle cannot move to do so. So handles fill the zone from the
 * top in steps of an eighth, and each step from its bottom. */
static size_t place_high(const struct range *range, struct piece hole, size_t length)
{
    size_t left = piece_length(hole) - length, step = range->pieces.granules / 8;
    size_t headroom = min_size(max_size(excess(step, length), length), left / 2);

    if (left <= step && hole.from > range->lowest_handle)
        return hole.from;
    return hole.to - length - (headroom >= LEAST_HEADROOM ? headroom : 0);
}

struct window oct_contiguous_take(oct_zone *zone, struct fit *fit)
{
    struct range *range = zone->range;
    size_t least = fit->least / GRANULE;
    struct piece hole = {0};

    /* Blocks that grow by turns would leapfrog at each step, unless each leaves room for the one
     * below it. */
    if (fit->growing && least <= range->pieces.granules / 3)
        hole = oct_pieces_find(&range->pieces, 3 * least, whole_range(range), fit->high);

    size_t gap = hole.to != 0 ? least : 0;
    if (hole.to == 0)
        hole = oct_pieces_find(&range->pieces, least, whole_range(range), fit->high);
    if (hole.to == 0)
        return (struct window){0};

    size_t length = min_size(fit->most / GRANULE, piece_length(hole) - gap);
    size_t from = max_size(fit->high ? place_high(range, hole, length) : 0, hole.from + gap);
    struct piece part = {from, from + length};
    if (!may_take(zone, part)) {
        part.to = from + least;
        if (!may_take(zone, part))
            return (struct window){0};
    }
    if (fit->high)
        range->lowest_handle = min_size(range->lowest_handle, from);
    fit->dirty_bytes = take(zone, hole, part);
    return (struct window){range_address(range, part.from), range_address(range, part.to)};
}

static struct piece piece_at(const struct range *range, size_t position)
{
    return (struct piece){oct_pieces_start(&range->pieces, position),
                          oct_pieces_end(&range->pieces, position)};
}

char *oct_contiguous_take_in(oct_zone *zone, struct window within, size_t size)
{
    struct range *range = zone->range;
    size_t from = range_position(range, higher(within.start, range->base)), length = size / GRANULE;
    size_t to = min_size(range_position(range, within.end), range->pieces.granules);

    if (from + length > to)
        return NULL;

    struct piece hole = piece_at(range, from);
    if (!starts_hole(&range->pieces, hole.from) || hole.to < from + length) {
        hole =
            oct_pieces_find(&range->pieces, length, (struct piece){from, to - length + 1}, false);
        from = hole.from;
    }
    if (hole.to == 0 || !may_take(zone, (struct piece){from, from + length}))
        return NULL;
    take(zone, hole, (struct piece){from, from + length});
    return range_address(range, from);
}

static struct piece give(oct_zone *zone, struct piece part)
{
    struct piece hole = oct_pieces_give(&zone->range->pieces, part);

    if (zone->range->span)
        oct_mapped_note_give(zone, hole, part);
    return hole;
}

void oct_contiguous_give(oct_zone *zone, struct window part)
{
    give(zone, range_piece(zone->range, part));
}

void oct_contiguous_mark(struct range *range, const char *start, size_t length, size_t bias)
{
    size_t position = range_position(range, start), mark = mark_for(length);

    oct_pieces_split(&range->pieces, position);
    oct_pieces_split(&range->pieces, position + length);
    if (range->marks)
        range->marks[position] = (uint8_t)(mark == MARK_LONG ? mark : mark + bias);
}

void oct_contiguous_slide(const struct block *block, size_t position)
{
    struct range *range = block->zone->range;
    size_t from = range_position(range, block->start), length = block->footprint / GRANULE;
    struct piece hole = give(block->zone, (struct piece){from, from + length});

    take(block->zone, hole, (struct piece){position, position + length});
    memmove(range_address(range, position), block->start, block->footprint);
    range->lowest_handle = min_size(range->lowest_handle, position);
    if (!range->marks)
        return;
    range->marks[position] = range->marks[from];
    range->marks[from] = 0;
    if (is_profiling())
        oct_profile_moved(block->start, range_address(range, position));
    if (OCT_CHECKING)
        oct_checked_block_moved(range->span, block->start, range_address(range, position));
}

void oct_contiguous_clear(oct_zone *zone)
{
    struct range *range = zone->range;

    for (size_t at = 0; at < range->pieces.granules;) {
        struct piece piece = {at, oct_pieces_end(&range->pieces, at)};

        if (!starts_hole(&range->pieces, at)) {
            if (range->marks)
                memset(range->marks + at, 0,
                       range->marks[at] == MARK_LONG ? 1 : piece_length(piece));
            piece = give(zone, piece);
        }
        at = piece.to;
    }
    range->lowest_handle = range->pieces.granules;
}

static bool is_own_piece(const struct range *range, size_t position)
{
    return !range->marks || range->marks[position] == MARK_LONG;
}

static struct block block_at(oct_zone *zone, size_t position)
{
    struct range *range = zone->range;
    size_t length = is_own_piece(range, position)
                        ? oct_pieces_end(&range->pieces, position) - position
                        : class_length(range->marks[position] % MARK_FAMILY);

    return block_of_granules(zone, range->span, range_address(range, position), length);
}

enum finding oct_contiguous_locate(oct_zone *zone, const void *address, struct block *block)
{
    struct range *range = zone->range;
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

    struct block found = block_at(zone, start);
    if (distance(found.start, address) >= found.footprint)
        return FOUND_FREE;
    *block = found;
    return found.start == address ? FOUND_LIVE : FOUND_INSIDE;
}

bool oct_contiguous_next(oct_zone *zone, size_t *position, struct block *block)
{
    const struct range *range = zone->range;
    size_t at = *position;

    while (at < range->pieces.granules) {
        bool is_hole = starts_hole(&range->pieces, at);

        if (!is_hole && (!range->marks || range->marks[at] != 0)) {
            *block = block_at(zone, at);
            *position = at + block->footprint / GRANULE;
            return true;
        }

        size_t end = oct_pieces_end(&range->pieces, at);
        at = is_hole ? end : oct_marks_next(range->marks, at, end);
    }
    return false;
}
