/* One pass from the top of a zone down slides each piece up against the one above it, so the free
 * space between two pieces that stay becomes one hole. A piece is a block, or in a ZONE_RANGE a
 * whole segment, whose handles are first poured into the gaps of the segments above. A dry run
 * makes the same pass and moves nothing, so what it predicts is what happens. */
#include "compact.h"

#include "base/check_hooks.h"
#include "core/large.h"
#include "tenant.h"

#include <string.h>

enum mode {
    MOVING,
    DRY,
    DRY_WITH_PURGES /* blocks that would go count as gone */
};

struct pass {
    oct_zone *zone;
    const struct oct_mover *mover;
    enum mode mode;
    struct block next; /* the highest piece not yet passed; its footprint is 0 at the bottom */
    char *hole_end;    /* all between the next piece and here is free */
    size_t largest;    /* of the holes left behind */
    size_t gaps[SHIFT_LIMIT]; /* free blocks in the segments of handles that have been passed */
};

char *oct_compact_base(const oct_zone *zone)
{
    return zone->flags & ZONE_RANGE ? range_of(zone)->pool.base
                                    : packed_of_link(zone->extents)->base;
}

static size_t capacity_of(const oct_zone *zone)
{
    return zone->flags & ZONE_RANGE ? range_of(zone)->pool.mapped
                                    : packed_size(packed_of_link(zone->extents));
}

char *oct_compact_end(const oct_zone *zone)
{
    return oct_compact_base(zone) + capacity_of(zone);
}

size_t oct_compact_room(const oct_zone *zone)
{
    return excess(min_size(capacity_of(zone), zone->limit), zone_live_bytes(zone));
}

static struct block piece_holding(oct_zone *zone, const char *address)
{
    struct block piece = {0};

    if (zone->flags & ZONE_BUFFER) {
        oct_extent_locate(packed_of_link(zone->extents), address, &piece);
        return piece;
    }
    piece.span = span_at(oct_map_span_start(address));
    piece.start = piece.span->start;
    piece.footprint = piece.span->size;
    if (kind_at(piece.start) == KIND_ZONE_LARGE && zone->flags & ZONE_EXACT)
        piece.note = &piece.span->note;
    return piece;
}

/* `address` is the start of a piece, or the zone's end. */
static struct block piece_below(oct_zone *zone, char *address)
{
    if (zone->flags & ZONE_BUFFER) {
        const struct packed *packed = packed_of_link(zone->extents);

        address =
            packed_address(packed, oct_packed_hole_start(packed, packed_position(packed, address)));
    } else {
        for (const struct span *run; (run = run_ending_at(&range_of(zone)->pool, address));)
            address = run->start;
    }
    return address == oct_compact_base(zone) ? (struct block){.start = address}
                                             : piece_holding(zone, address - 1);
}

static bool is_handle_segment(const struct block *piece)
{
    return piece->span && piece->span->shift != 0 && piece->span->movable;
}

static size_t next_live(const struct span *segment, size_t from)
{
    return bits_next(segment->free_bits, from, blocks_per_segment(segment->shift), false);
}

static enum oct_fate fate_of(const struct pass *pass, const struct note *note)
{
    if (!note || note->family != OCT_FAMILY_HANDLE)
        return OCT_STAYS;

    enum oct_fate fate = pass->mover->fate(pass->mover->context, note->tag);
    return fate == OCT_GOES && pass->mode != DRY_WITH_PURGES ? OCT_MOVES : fate;
}

static void tell_moved(const struct pass *pass, const struct note *note, void *block)
{
    pass->mover->moved(pass->mover->context, note->tag, block);
}

static void slide_span(const struct pass *pass, struct span *span, char *start)
{
    oct_zone *zone = pass->zone;
    struct pool *pool = span->pool;
    unsigned kind = kind_at(span->start);
    bool open = span->shift != 0 && span->summary != 0;

    list_remove(&span->in_zone);
    if (open)
        list_remove(&span->link);
    lock_acquire(&pool->lock);
    span = oct_pool_slide(span, start);
    lock_release(&pool->lock);
    list_push(&zone->body->spans, &span->in_zone);
    if (open)
        list_push(&zone_bin(zone, span->shift, true)->open, &span->link);
    span_publish(span, kind, zone->lock);

    if (span->shift == 0) {
        tell_moved(pass, &span->note, start);
        return;
    }
    for (size_t i = 0; (i = next_live(span, i)) < blocks_per_segment(span->shift); i++)
        tell_moved(pass, &span->notes[i], slab_block(span, i));
}

static void slide(const struct pass *pass, const struct block *piece, char *start)
{
    if (pass->mode != MOVING || start == piece->start)
        return;
    if (piece->span) {
        slide_span(pass, piece->span, start);
    } else if (piece->note) {
        struct note note = *piece->note;

        oct_extent_slide(piece, start);
        tell_moved(pass, &note, start);
    }
}

/* Moves `count` blocks into the segments that have been passed, which lead the bin. Giving a block
 * back may put this segment in front of them, so that comes last. */
static void pour(const struct pass *pass, struct span *segment, size_t count)
{
    struct bin *bin = zone_bin(pass->zone, segment->shift, true);

    for (size_t i = next_live(segment, 0), left = count; left > 0;
         i = next_live(segment, i + 1), left--) {
        struct span *target = span_of_link(bin->open);
        size_t index = slab_take(bin, target);

        memcpy(slab_block(target, index), slab_block(segment, i), class_size(segment->shift));
        target->notes[index] = segment->notes[i];
        if (OCT_CHECKING)
            oct_checked_block_poured(segment, i, target, index);
        tell_moved(pass, &target->notes[index], slab_block(target, index));
    }
    for (size_t i = 0; count > 0; count--) {
        i = next_live(segment, i);
        slab_give(bin, segment, i);
    }
}

static enum oct_fate settle_segment(struct pass *pass, struct span *segment)
{
    unsigned shift = segment->shift;
    size_t blocks = blocks_per_segment(shift), remaining = 0;
    bool stays = false;

    for (size_t i = 0; (i = next_live(segment, i)) < blocks; i++) {
        enum oct_fate fate = fate_of(pass, &segment->notes[i]);

        stays = stays || fate == OCT_STAYS;
        remaining += fate != OCT_GOES;
    }

    size_t poured = stays ? 0 : min_size(remaining, pass->gaps[shift]);
    remaining -= poured;
    pass->gaps[shift] -= poured;
    if (remaining > 0)
        pass->gaps[shift] += blocks - remaining;
    if (pass->mode == MOVING) {
        pour(pass, segment, poured);
        if (remaining == 0)
            oct_tray_release(segment);
        else if (remaining < blocks)
            list_move(&zone_bin(pass->zone, shift, true)->open, &segment->link);
    }
    if (remaining == 0)
        return OCT_GOES;
    return stays ? OCT_STAYS : OCT_MOVES;
}

static size_t hole_of(const struct pass *pass)
{
    return distance(pass->next.start + pass->next.footprint, pass->hole_end);
}

/* Where nothing would change whatever its fate, a piece's owner need not be asked. */
static bool is_settled(const struct pass *pass, const struct block *piece, size_t hole)
{
    return pass->mode != DRY_WITH_PURGES && hole == 0 &&
           (!is_handle_segment(piece) ||
            (piece->span->summary == 0 && pass->gaps[piece->span->shift] == 0));
}

/* Deals with the next piece. Returns whether it stays where it is because it must. */
static bool step(struct pass *pass)
{
    struct block piece = pass->next;
    size_t hole = hole_of(pass);
    enum oct_fate fate = OCT_MOVES;

    pass->next = piece_below(pass->zone, piece.start);
    if (!is_settled(pass, &piece, hole))
        fate = is_handle_segment(&piece) ? settle_segment(pass, piece.span)
                                         : fate_of(pass, piece.note);
    if (fate == OCT_STAYS) {
        pass->largest = max_size(pass->largest, hole);
        pass->hole_end = piece.start;
    } else if (fate == OCT_MOVES) {
        pass->hole_end -= piece.footprint;
        slide(pass, &piece, pass->hole_end);
    }
    return fate == OCT_STAYS;
}

static struct pass begin(oct_zone *zone, const struct oct_mover *mover, enum mode mode)
{
    char *end = oct_compact_end(zone);

    return (struct pass){.zone = zone,
                         .mover = mover,
                         .mode = mode,
                         .hole_end = end,
                         .next = piece_below(zone, end)};
}

static bool at_bottom(const struct pass *pass)
{
    return pass->next.footprint == 0;
}

/* Goes on until the hole has `goal` bytes. */
static bool run_until(struct pass *pass, size_t goal)
{
    while (hole_of(pass) < goal && !at_bottom(pass))
        step(pass);
    return hole_of(pass) >= goal;
}

/* Whether all from the hole up to `end` may move. */
static bool all_may_move(struct pass *pass, const char *end)
{
    for (char *address = pass->hole_end; address < end;) {
        struct block piece = piece_holding(pass->zone, address);

        if (!is_handle_segment(&piece) && fate_of(pass, piece.note) == OCT_STAYS)
            return false;
        for (size_t i = 0; is_handle_segment(&piece) &&
                           (i = next_live(piece.span, i)) < blocks_per_segment(piece.span->shift);
             i++)
            if (fate_of(pass, &piece.span->notes[i]) == OCT_STAYS)
                return false;
        address += piece.footprint;
    }
    return true;
}

/* Opens `more` bytes just above a piece, or a hole of `goal` bytes anywhere if the piece may move
 * there. The hole is gathered as usual; if it takes the space below the piece too, all between them
 * then slides down. */
static bool make_room_to_grow(struct pass *pass, const struct block *piece, size_t more,
                              size_t goal)
{
    bool moves = fate_of(pass, piece->note) != OCT_STAYS;

    while (pass->next.start != piece->start) {
        if (moves && hole_of(pass) >= goal)
            return true;
        step(pass);
    }
    if (hole_of(pass) >= more || !moves)
        return hole_of(pass) >= more;

    char *end = pass->hole_end;
    if (!run_until(pass, more))
        return false;
    if (!all_may_move(pass, end))
        return run_until(pass, goal);
    for (char *address = pass->hole_end; address < end;) {
        struct block passed = piece_holding(pass->zone, address);

        slide(pass, &passed, address - more);
        address += passed.footprint;
    }
    return true;
}

/* The most that compaction could gather in one hole, at a glance. */
static size_t gatherable(const oct_zone *zone)
{
    if (zone->flags & ZONE_BUFFER)
        return capacity_of(zone) - zone->charge;

    size_t bytes = pool_free(&range_of(zone)->pool);
    for (unsigned shift = MIN_SHIFT; shift < SHIFT_LIMIT; shift++)
        bytes += round_down(bin_free_bytes(zone_bin(zone, shift, true), shift), SEGMENT_SIZE);
    return bytes;
}

static size_t hole_for(const oct_zone *zone, size_t size)
{
    return zone->flags & ZONE_RANGE ? large_capacity(size)
                                    : extent_length_for(zone, size) * GRANULE;
}

static bool compact(oct_zone *zone, const struct oct_mover *mover, size_t size,
                    const struct block *growing)
{
    struct pass pass = begin(zone, mover, MOVING);

    if (size > LARGEST_REQUEST)
        return size == OCT_NO_SIZE && run_until(&pass, SIZE_MAX);

    size_t goal = hole_for(zone, size);
    size_t footprint = zone->flags & ZONE_RANGE ? rounded_size(size) : goal;
    if (growing && size <= growing->capacity)
        return true;
    if (!zone_admits(zone, footprint - (growing && !is_handle_segment(growing)
                                            ? min_size(growing->footprint, footprint)
                                            : 0)))
        return false;
    if (!growing || (growing->span && (growing->span->shift != 0 || growing->packed))) {
        bool may_move = !growing || fate_of(&pass, growing->note) != OCT_STAYS;
        struct pass trial = begin(zone, mover, DRY);

        /* Nothing moves in vain: a pass that failed could spoil what was predicted after purges. */
        return may_move && goal <= gatherable(zone) && run_until(&trial, goal) &&
               run_until(&pass, goal);
    }

    size_t more = goal - growing->footprint;
    return more <= gatherable(zone) && make_room_to_grow(&pass, growing, more, goal);
}

bool oct_compact(oct_zone *zone, const struct oct_mover *mover, size_t size,
                 const struct block *growing)
{
    if (zone->flags & ZONE_BUFFER)
        return compact(zone, mover, size, growing);
    oct_tenant_tidy(zone);

    bool done = compact(zone, mover, size, growing);
    struct pool *pool = &range_of(zone)->pool;
    lock_acquire(&pool->lock);
    resident_relax(pool);
    lock_release(&pool->lock);
    return done;
}

static size_t largest_hole(oct_zone *zone, const struct oct_mover *mover)
{
    if (mover) {
        struct pass pass = begin(zone, mover, DRY_WITH_PURGES);

        run_until(&pass, SIZE_MAX);
        return max_size(pass.largest, hole_of(&pass));
    }
    return zone->flags & ZONE_RANGE ? oct_run_largest_hole(&range_of(zone)->pool)
                                    : holes_longest(&buffer_of(zone)->index) * GRANULE;
}

size_t oct_compact_largest(oct_zone *zone, const struct oct_mover *mover)
{
    if (zone->flags & ZONE_RANGE)
        oct_tenant_tidy(zone);

    size_t hole = largest_hole(zone, mover);
    size_t allowed = excess(zone->limit, zone->charge);
    if (zone->flags & ZONE_BUFFER) {
        hole = round_down(min_size(hole, allowed), GRANULE);
        return hole > 0 ? hole - note_size(zone) : OCT_NO_SIZE;
    }
    if (min_size(hole, allowed) >= SEGMENT_SIZE)
        return round_down(min_size(hole, allowed), SEGMENT_SIZE);
    for (unsigned shift = SEGMENT_SHIFT; shift >= binary_class_of(0); shift--)
        if (class_size(shift) <= allowed && (hole > 0 || zone_bin(zone, shift, false)->open))
            return class_size(shift);
    return OCT_NO_SIZE;
}
