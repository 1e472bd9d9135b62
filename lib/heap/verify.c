/* Each record is checked against another that was kept independently. */
#include "verify.h"

#include "heap.h"
#include "os/report.h"
#include "snapshot.h"
#include "zone/lane.h"
#include "zone/tenant.h"

struct audit {
    int faults;
    size_t free_bytes, used_bytes;  /* by the map */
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
    size_t guards = OCT_CHECKING && is_slot_kind(kind_at(segment->start));

    for (size_t word = 0; word < words_for(blocks); word++) {
        free_blocks += count_bits(segment->free_bits[word]);
        summary |= (unsigned)(segment->free_bits[word] != 0) << word;
    }
    expect(audit, segment->used + free_blocks + guards == blocks && summary == segment->summary,
           segment->start, "a segment's counts disagree with its bitmap");
    expect(audit, summary == 0 || *segment->link.back == &segment->link, segment->start,
           "a segment with room is in no bin");
}

static void check_free_run(struct audit *audit, const struct span *run)
{
    const struct span *above = run_starting_at(run->pool, span_end(run));

    expect(audit, run_ending_at(run->pool, span_end(run)) == run && *run->link.back == &run->link,
           run->start, "a free run has lost its end or its bin");
    expect(audit, !above || above->shelf != run->shelf, run->start,
           "two free runs have not merged");
    audit->free_bytes += run->size;
}

static void check_span(struct audit *audit, const struct span *span)
{
    unsigned kind = kind_at(span->start);

    if (kind == KIND_FREE) {
        check_free_run(audit, span);
        return;
    }
    expect(audit, oct_map_span_start(span_end(span) - 1) == span->start, span->start,
           "a span overlaps another");
    if (span->shift != 0)
        check_segment(audit, span);
    if (kind == KIND_LARGE || kind == KIND_ZONE_LARGE)
        expect(audit, load_relaxed(span->capacity) <= span->size, span->start,
               "a block is larger than its span");
    audit->used_bytes += span->size;
}

static void subtract_pool(struct pool *pool, void *context)
{
    struct audit *audit = context;

    audit->free_bytes -= pool_free(pool);
    audit->used_bytes -= pool_used(pool);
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

int oct_verify_zone(oct_zone *zone)
{
    struct audit audit = {0};

    oct_lane_lock_all(zone);
    oct_lane_each(zone, settle_zone, NULL);
    oct_lane_each(zone, check_zone, &audit);
    oct_lane_unlock_all(zone);
    return audit.faults;
}

int oct_verify_heap(void)
{
    struct audit audit = {0};
    struct snapshot snapshot;
    bool frozen = oct_heap_freeze();

    oct_lineage_each(settle_zone, NULL);
    for (struct span *span = oct_map_next_span(NULL); span;
         span = oct_map_next_span(span_end(span)))
        check_span(&audit, span);
    oct_heap_each_pool(subtract_pool, &audit);
    expect(&audit, audit.free_bytes == 0 && audit.used_bytes == 0, NULL,
           "the pools disagree with the map");
    oct_lineage_each(check_zone, &audit);
    if (audit.faults == 0 && oct_snapshot_take(&snapshot, SNAPSHOT_ZONE, NULL)) {
        expect(&audit, snapshot.strays == 0, snapshot.first_stray,
               "this block has been freed twice");
        oct_snapshot_end(&snapshot);
    }
    oct_heap_thaw(frozen);
    return audit.faults;
}
