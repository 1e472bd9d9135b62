/* Counting the live blocks. The bitmaps count cached blocks as used, so those are struck off. */
#include "snapshot.h"

#include "block.h"
#include "core/cache.h"
#include "heap.h"
#include "os/os.h"
#include "zone/lane.h"
#include "zone/tenant.h"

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
            if (oct_tenant_locate(span, slab_block(span, i), &block) == FOUND_LIVE)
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

/* The rows so far are in address order. */
static void strike_off(struct snapshot *snapshot, const void *block, unsigned shift)
{
    const char *segment = align_down(block, SEGMENT_SIZE);
    size_t low = 0, high = snapshot->count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if ((uintptr_t)snapshot->rows[middle].first.start < (uintptr_t)segment)
            low = middle + 1;
        else
            high = middle;
    }

    struct snapshot_row *row = &snapshot->rows[low];
    if (low < snapshot->count && row->first.start == segment && kind_at(block) == shift &&
        bit_test(row->live, block_index(block, shift)))
        bit_clear(row->live, block_index(block, shift));
    else if (snapshot->strays++ == 0)
        snapshot->first_stray = block;
}

static void strike_off_cache(struct cache *cache, void *context)
{
    for (unsigned shift = MIN_SHIFT; shift < SHIFT_LIMIT; shift++) {
        for (size_t i = 0; i < cache_spy_count(cache, shift); i++) {
            const void *block = cache_spy_slot(cache, shift, i);

            if (block)
                strike_off(context, block, shift);
        }
    }
}

static void count_plain_blocks(struct snapshot *snapshot)
{
    for (struct span *span = oct_map_next_span(NULL); span;
         span = oct_map_next_span(span_end(span)))
        if (kind_at(span->start) == KIND_LARGE || is_binary_class(kind_at(span->start)))
            count_span(snapshot, span);
    if (!snapshot->rows)
        return;
    for (unsigned arena = 0; arena < load_relaxed(oct_arena_count); arena++) {
        for (unsigned shift = MIN_SHIFT; shift < SHIFT_LIMIT; shift++) {
            const struct depot *depot = &oct_arenas[arena].depots[shift];

            for (size_t i = 0; i < load_relaxed(depot->count); i++)
                strike_off(snapshot, depot->blocks[i], shift);
        }
    }
    oct_cache_each(strike_off_cache, snapshot);
}

static void count(struct snapshot *snapshot, enum snapshot_scope scope, oct_zone *zone)
{
    snapshot->count = 0;
    if (scope == SNAPSHOT_ZONE && !is_default_zone(zone)) {
        oct_lane_each(zone, count_zone, snapshot);
    } else {
        count_plain_blocks(snapshot);
        oct_lineage_each(scope == SNAPSHOT_HEAP ? count_zone : count_home, snapshot);
    }
}

bool oct_snapshot_take(struct snapshot *snapshot, enum snapshot_scope scope, oct_zone *zone)
{
    bool whole = scope == SNAPSHOT_HEAP || is_default_zone(zone);
    bool frozen = whole && oct_heap_freeze();

    if (!whole)
        oct_lane_lock_all(zone);
    *snapshot = (struct snapshot){0};
    count(snapshot, scope, zone);
    snapshot->mapped = round_up((snapshot->count + 1) * sizeof *snapshot->rows, oct_os_page_size());
    snapshot->rows = oct_os_map(snapshot->mapped, 0, false);
    if (snapshot->rows)
        count(snapshot, scope, zone);
    if (!whole)
        oct_lane_unlock_all(zone);
    oct_heap_thaw(frozen);
    return snapshot->rows != NULL;
}

void oct_snapshot_end(struct snapshot *snapshot)
{
    oct_os_unmap(snapshot->rows, snapshot->mapped);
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

int oct_snapshot_visit(const struct snapshot *snapshot, oct_visitor *visit, void *context)
{
    for (const struct snapshot_row *row = snapshot->rows; row < snapshot->rows + snapshot->count;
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
