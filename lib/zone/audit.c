/* Checking each of a zone's records against another that was kept independently. It changes
 * nothing. */
#include "interface.h"
#include "os/report.h"
#include "shard.h"
#include "space.h"

struct audit {
    int faults;
    oct_zone *zone;
    struct live live; /* by the marks */
    size_t guest_bytes;
};

static void expect(struct audit *audit, bool holds, const void *where, const char *otherwise)
{
    if (!holds) {
        oct_say("octavo: corrupt at %p: %s", where, otherwise);
        audit->faults++;
    }
}

static bool touches_hole(const oct_zone *zone, struct window part)
{
    if (range_of(zone)) {
        const struct range *range = range_at(zone, part.start);
        struct piece piece = range_piece(range, part);

        return starts_hole(&range->pieces, oct_pieces_start(&range->pieces, piece.from)) ||
               oct_pieces_end(&range->pieces, piece.from) < piece.to;
    }
    for (char *at = part.start; at < part.end; at = span_end(span_at(at))) {
        const struct span *extent = span_at(at);
        size_t to = min_size(distance(extent->start, part.end) / GRANULE, MOST_BLOCKS);

        if (bits_next(extent->free_bits, distance(extent->start, at) / GRANULE, to, true) < to)
            return true;
    }
    return false;
}

static void check_block(const struct block *block, void *context)
{
    struct audit *audit = context;
    struct window place = {block->start, block->start + block->footprint};

    expect(audit,
           !block->note ||
               (block->note->slack <= block->capacity && block->note->family <= OCT_FAMILY_MASTERS),
           block->start, "the record behind a block has been overwritten");
    if (oct_zones_shrinks_in_place(block))
        expect(audit, !touches_hole(audit->zone, place), block->start, "a block overlaps a hole");
    else
        expect(audit, block->capacity <= block->span->size, block->start,
               "a block is larger than its span");
    audit->live.bytes += block->footprint;
    audit->live.blocks++;
}

static void check_cached(struct window cached, void *context)
{
    struct audit *audit = context;

    expect(audit,
           range_of(audit->zone) || kind_at(cached.start) == KIND_EXTENT
               ? !touches_hole(audit->zone, cached) && *space_marks(audit->zone, cached.start) == 0
               : kind_at(cached.start) == KIND_NONE ||
                     load_relaxed(span_at(cached.start)->capacity) == 0,
           cached.start, "a cached block is live, or overlaps a hole");
}

static void add_guest(struct window guest, void *context)
{
    ((struct audit *)context)->guest_bytes += window_size(guest);
}

static void check_spans(struct audit *audit, oct_zone *zone)
{
    size_t held = 0, hole_bytes = 0;

    for (struct link *link = zone->spans; link; link = link->next) {
        const struct span *span = span_in_zone(link);
        size_t holes = 0;

        expect(audit, span->zone == zone && load_relaxed(span->lock) == zone->lock, span->start,
               "a zone lists a span that is not its own");
        held += span->size;
        if (!is_extent(span))
            continue;
        for (size_t word = 0; word < LENGTH_OF(span->free_bits); word++)
            holes += count_bits(span->free_bits[word]);
        expect(audit, span->used + holes == MOST_BLOCKS, span->start,
               "an extent's count disagrees with its bitmap");
        hole_bytes += holes * GRANULE;
    }
    oct_guest_each(zone, add_guest, audit);
    expect(audit,
           held + audit->guest_bytes == zone->held &&
               (!zone->body || hole_bytes == zone->body->hole_bytes),
           zone, "a zone's counts disagree with its spans");

    /* Gaps in guests, and spare room behind large blocks, are neither holes nor charged for. */
    if (!zone->children && !zone->guests && zone->body && zone->body->large_blocks == 0)
        expect(audit, zone->charge + hole_bytes == held, zone, "a zone has lost some granules");
}

static bool has_sound_ranges(const oct_zone *zone)
{
    size_t free_bytes = has_parts(zone) ? parts_of(zone)->unclaimed : 0, holes;

    FOR_EACH_RANGE (range, zone) {
        if (!oct_pieces_are_sound(&range->pieces, &holes))
            return false;
        free_bytes += holes * GRANULE;
    }
    return zone->charge + free_bytes == contiguous_size(zone);
}

static void check_zone(oct_zone *zone, void *context)
{
    struct audit *audit = context;
    struct range *range = range_of(zone);

    *audit = (struct audit){.faults = audit->faults, .zone = zone};
    if (!range) {
        check_spans(audit, zone);
    } else if (!has_sound_ranges(zone)) {
        expect(audit, false, range->base, "the bitmaps of a contiguous zone disagree");
        return;
    }
    oct_zones_each_block(zone, check_block, audit);
    oct_zone_cache_each(zone, check_cached, audit);

    struct live live = oct_zone_live(zone);
    expect(audit,
           audit->live.bytes == live.bytes && audit->live.blocks == live.blocks &&
               (!has_family_caches(zone) || mapped_of(zone->range)->live_bytes == live.bytes),
           zone, "a zone's counts disagree with its blocks");
}

int oct_zones_verify(oct_zone *zone)
{
    struct audit audit = {0};

    oct_zones_lock(zone);
    oct_shard_each(zone, check_zone, &audit);
    oct_zones_unlock(zone);
    return audit.faults;
}

int oct_zones_verify_all(void)
{
    struct audit audit = {0};

    oct_tree_each(check_zone, &audit);
    return audit.faults;
}
