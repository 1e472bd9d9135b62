/* Snapshots of the zones' live blocks. */
#include "lane.h"
#include "tenant.h"

/* Equal blocks side by side: those of one segment, or a single block. A mixed segment takes two
 * rows whose footprint is 0, for the first and the last granules of its blocks; the second's size
 * is the number of granules by which the last block overhangs. */
struct snapshot_row {
    struct oct_block first;
    uint64_t live[MOST_BLOCKS / WORD_BITS];
};

struct snapshot {
    struct snapshot_row *rows; /* NULL while they are being counted */
    size_t count;
};

static struct snapshot_row *add_row(struct snapshot *snapshot, const struct block *block)
{
    struct snapshot_row *row = snapshot->rows ? &snapshot->rows[snapshot->count] : NULL;

    if (row)
        *row = (struct snapshot_row){.first = oct_block_describe(block), .live = {1}};
    snapshot->count++;
    return row;
}

static void count_extent(struct packed *packed, void *context)
{
    struct block block;

    for (size_t at = 0; oct_extent_next_block(packed, &at, &block);)
        add_row(context, &block);
}

/* A segment or a large block. An exact zone's blocks differ in their notes, and get a row each. */
static void count_span(struct snapshot *snapshot, struct span *span)
{
    size_t blocks = span->shift ? blocks_per_segment(span->shift) : 1;
    struct block block;

    if (span->shift == 0 || span->notes) {
        for (size_t i = 0; i < blocks; i++)
            if (oct_zones_locate(span, slab_block(span, i), &block) == FOUND_LIVE)
                add_row(snapshot, &block);
            else if (!snapshot->rows && span->shift == 0)
                snapshot->count++; /* it may leave a thread's cache before the second count */
        return;
    }

    size_t size = class_size(span->shift);
    block = (struct block){
        .start = span->start, .capacity = size, .footprint = size, .zone = span->zone};

    struct snapshot_row *row = add_row(snapshot, &block);
    for (size_t word = 0; row && word < words_for(blocks); word++)
        row->live[word] = ~span->free_bits[word] & UINT64_MAX >> excess(WORD_BITS, blocks);
}

static void count_mixed(struct snapshot *snapshot, const struct span *segment)
{
    struct block block = {.start = segment->start, .zone = segment->zone};
    struct snapshot_row *firsts = add_row(snapshot, &block), *lasts = add_row(snapshot, &block);
    const uint8_t *lengths = length_at(segment->start);

    if (!firsts || !lasts)
        return;
    firsts->live[0] = lasts->live[0] = 0;
    for (size_t at = 0; at < MOST_BLOCKS; at++) {
        if (lengths[at] == 0)
            continue;
        bit_set(firsts->live, at);
        at += lengths[at] - 1U;
        if (at < MOST_BLOCKS)
            bit_set(lasts->live, at);
        else
            lasts->first.size = at + 1 - MOST_BLOCKS;
    }
}

static void count_zone(oct_zone *zone, void *context)
{
    oct_extent_each(zone, count_extent, context);
    for (struct link *link = zone->body ? zone->body->spans : NULL; link; link = link->next) {
        if (is_mixed(span_in_zone(link)))
            count_mixed(context, span_in_zone(link));
        else
            count_span(context, span_in_zone(link));
    }
}

static void count_home(oct_zone *zone, void *context)
{
    if (zone->flags & ZONE_HOME)
        count_zone(zone, context);
}

size_t oct_zones_snapshot(oct_zone *zone, void *rows)
{
    struct snapshot snapshot = {rows, 0};

    if (is_default_zone(zone))
        oct_lineage_each(zone ? count_home : count_zone, &snapshot);
    else
        oct_lane_each(zone, count_zone, &snapshot);
    return snapshot.count * sizeof *snapshot.rows;
}

static bool is_mixed_row(const struct snapshot_row *row)
{
    return row->first.footprint == 0;
}

static struct oct_block block_of_row(const struct snapshot_row *row, size_t i)
{
    struct oct_block block = row->first;

    if (is_mixed_row(row)) {
        size_t last = bits_next(row[1].live, i, MOST_BLOCKS, true);
        size_t end = last < MOST_BLOCKS ? last + 1 : MOST_BLOCKS + row[1].first.size;

        block.size = block.footprint = (end - i) * GRANULE;
    }
    block.start = (char *)block.start + i * (is_mixed_row(row) ? GRANULE : block.footprint);
    return block;
}

int oct_zones_visit_snapshot(const void *rows, size_t size, oct_visitor *visit, void *context)
{
    for (const struct snapshot_row *row = rows; distance(rows, row) < size;
         row += is_mixed_row(row) ? 2 : 1) {
        for (size_t i = 0; (i = bits_next(row->live, i, MOST_BLOCKS, true)) < MOST_BLOCKS; i++) {
            struct oct_block block = block_of_row(row, i);
            int result = visit(&block, context);

            if (result != 0)
                return result;
        }
    }
    return 0;
}
