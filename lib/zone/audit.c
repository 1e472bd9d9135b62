/* Checking each of a zone's records against another that was kept independently. */
#include "lane.h"
#include "os/report.h"
#include "tenant.h"

struct audit {
    int faults;
    size_t live_bytes, live_blocks; /* of the zone at hand, by its bitmaps */
};

static void expect(struct audit *audit, bool holds, const void *where, const char *otherwise)
{
    if (!holds) {
        oct_say("octavo: corrupt at %p: %s", where, otherwise);
        audit->faults++;
    }
}

static void check_segment(struct audit *audit, const struct span *segment)
{
    size_t blocks = blocks_per_segment(segment->shift), free_blocks = 0;
    unsigned summary = 0;

    for (size_t word = 0; word < words_for(blocks); word++) {
        free_blocks += count_bits(segment->free_bits[word]);
        summary |= (unsigned)(segment->free_bits[word] != 0) << word;
    }
    expect(audit, segment->used + free_blocks == blocks && summary == segment->summary,
           segment->start, "a segment's counts disagree with its bitmap");
    expect(audit, summary == 0 || *segment->link.back == &segment->link, segment->start,
           "a segment with room is in no bin");
}

static void check_note(struct audit *audit, const struct block *block)
{
    expect(audit,
           !block->note ||
               (block->note->slack <= block->capacity && block->note->family <= OCT_FAMILY_MASTERS),
           block->start, "the record behind a block has been overwritten");
}

static void check_extent(struct packed *packed, void *context)
{
    struct audit *audit = context;
    bool sound = oct_packed_is_sound(packed);
    struct block block;

    expect(audit, sound, packed->base, "the bitmaps of packed blocks disagree");
    for (size_t at = 0; sound && oct_extent_next_block(packed, &at, &block);) {
        check_note(audit, &block);
        audit->live_bytes += block.footprint;
        audit->live_blocks++;
    }
}

static void check_zone(oct_zone *zone, void *context)
{
    struct audit *audit = context;

    audit->live_bytes = audit->live_blocks = 0;
    oct_extent_each(zone, check_extent, audit);
    for (struct link *link = zone->body ? zone->body->spans : NULL; link; link = link->next) {
        const struct span *span = span_in_zone(link);

        expect(audit, span->zone == zone && load_relaxed(span->lock) == zone->lock, span->start,
               "a zone lists a span that is not its own");
        if (is_mixed(span)) {
            expect(audit, oct_mixed_is_sound(span, &audit->live_blocks), span->start,
                   "a segment's holes disagree with its blocks");
            audit->live_bytes += span->used * GRANULE;
            continue;
        }
        if (span->shift != 0)
            check_segment(audit, span);
        audit->live_bytes +=
            span->shift ? (size_t)span->used << span->shift : load_relaxed(span->capacity);
        audit->live_blocks += span->shift ? span->used : 1;
    }
    expect(audit, audit->live_bytes == zone->charge && audit->live_blocks == zone_live_blocks(zone),
           zone, "a zone's counts disagree with its blocks");
}

/* A segment's counts agree with its bitmap only while none of its blocks is at hand. */
static void settle_zone(oct_zone *zone, void *context)
{
    (void)context;
    zone_settle(zone);
}

int oct_zones_verify(oct_zone *zone)
{
    struct audit audit = {0};

    oct_lane_lock_all(zone);
    oct_lane_each(zone, settle_zone, NULL);
    oct_lane_each(zone, check_zone, &audit);
    oct_lane_unlock_all(zone);
    return audit.faults;
}

int oct_zones_verify_all(void)
{
    struct audit audit = {0};

    oct_lineage_each(settle_zone, NULL);
    oct_lineage_each(check_zone, &audit);
    return audit.faults;
}
