/* Counting the live blocks. The bitmaps count cached blocks as used, so those are struck off. */
#include "snapshot.h"

#include "block.h"
#include "core/cache.h"
#include "heap.h"
#include "os/os.h"

static struct snapshot_row *add_row(struct snapshot *snapshot, const struct block *block)
{
    struct snapshot_row *row = snapshot->rows ? &snapshot->rows[snapshot->count] : NULL;

    if (row)
        *row = (struct snapshot_row){.first = oct_block_describe(block), .live = {1}};
    snapshot->count++;
    return row;
}

/* A slab or a large block. */
static void count_span(struct snapshot *snapshot, struct span *span)
{
    struct block block;

    if (span->shift == 0) {
        if (oct_block_locate(span, span->start, &block) == FOUND_LIVE)
            add_row(snapshot, &block);
        else if (!snapshot->rows)
            snapshot->count++; /* it may leave a thread's cache before the second count */
        return;
    }

    size_t size = class_size(span->shift), blocks = blocks_per_segment(span->shift);
    block = (struct block){.start = span->start, .capacity = size, .footprint = size};

    struct snapshot_row *row = add_row(snapshot, &block);
    for (size_t word = 0; row && word < words_for(blocks); word++)
        row->live[word] = ~span->free_bits[word] & UINT64_MAX >> excess(WORD_BITS, blocks);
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

bool oct_snapshot_take(struct snapshot *snapshot, enum snapshot_scope scope, oct_zone *zone)
{
    bool whole = scope == SNAPSHOT_HEAP || is_default_zone(zone);
    bool frozen = whole && oct_heap_freeze();

    *snapshot = (struct snapshot){0};
    zone = scope == SNAPSHOT_HEAP ? NULL : public_zone(zone);
    if (whole)
        count_plain_blocks(snapshot);
    else
        oct_zones_lock(zone);

    size_t rows = snapshot->count + 1;
    snapshot->zone_bytes = oct_zones_snapshot(zone, NULL);
    snapshot->mapped =
        round_up(rows * sizeof *snapshot->rows + snapshot->zone_bytes, oct_os_page_size());
    snapshot->rows = oct_os_map(snapshot->mapped, 0, false);
    snapshot->count = 0;
    if (snapshot->rows) {
        snapshot->zone_rows = snapshot->rows + rows;
        oct_zones_snapshot(zone, snapshot->zone_rows);
        if (whole)
            count_plain_blocks(snapshot);
    }
    if (!whole)
        oct_zones_unlock(zone);
    oct_heap_thaw(frozen);
    return snapshot->rows != NULL;
}

void oct_snapshot_end(struct snapshot *snapshot)
{
    oct_os_unmap(snapshot->rows, snapshot->mapped);
}

int oct_snapshot_visit(const struct snapshot *snapshot, oct_visitor *visit, void *context)
{
    for (const struct snapshot_row *row = snapshot->rows; row < snapshot->rows + snapshot->count;
         row++) {
        for (size_t i = 0; (i = bits_next(row->live, i, MOST_BLOCKS, true)) < MOST_BLOCKS; i++) {
            struct oct_block block = row->first;

            block.start = (char *)block.start + i * block.footprint;

            int result = visit(&block, context);
            if (result != 0)
                return result;
        }
    }
    return oct_zones_visit_snapshot(snapshot->zone_rows, snapshot->zone_bytes, visit, context);
}
