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

/* A block may leave a thread's cache before the second count, so the first takes in all. */
static void count_large(struct snapshot *snapshot, struct span *span)
{
    size_t blocks = span->size_class ? oct_classes[span->size_class].blocks : 1;
    struct block block;

    for (size_t i = 0; i < blocks; i++)
        if (oct_block_locate(span, slab_block(span, i), &block) == FOUND_LIVE || !snapshot->rows)
            add_row(snapshot, &block);
}

static void count_slab(struct snapshot *snapshot, const struct span *slab)
{
    const struct size_class *class = &oct_classes[slab->size_class];
    struct block block = {.start = slab->start, .capacity = class->size, .footprint = class->size};
    struct snapshot_row *row = add_row(snapshot, &block);

    for (size_t word = 0; row && word < words_for(class->blocks); word++)
        row->live[word] = ~slab->free_bits[word] & UINT64_MAX >> excess(WORD_BITS, class->blocks);
}

/* The rows so far are in address order. */
static void strike_off(struct snapshot *snapshot, const void *block, unsigned size_class)
{
    const char *start = (const char *)block - (uintptr_t)block % slab_size(size_class);
    size_t index = distance(start, block) / oct_classes[size_class].size;
    size_t low = 0, high = snapshot->count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if ((uintptr_t)snapshot->rows[middle].first.start < (uintptr_t)start)
            low = middle + 1;
        else
            high = middle;
    }

    struct snapshot_row *row = &snapshot->rows[low];
    if (low < snapshot->count && row->first.start == start && kind_at(block) == size_class &&
        bit_test(row->live, index))
        bit_clear(row->live, index);
    else if (!snapshot->first_stray)
        snapshot->first_stray = block;
}

static void strike_off_cache(struct cache *cache, void *context)
{
    for (unsigned size_class = MIN_SHIFT; size_class < FIRST_MEDIUM_CLASS; size_class++) {
        const struct magazine *magazine = &cache->magazines[size_class];

        for (size_t i = 0; i < magazine_spy_count(magazine); i++) {
            const void *block = magazine_spy_slot(magazine, i);

            if (block)
                strike_off(context, block, size_class);
        }
    }
}

static void strike_off_depots(struct snapshot *snapshot, const struct arena *arena)
{
    for (unsigned size_class = MIN_SHIFT; size_class < FIRST_MEDIUM_CLASS; size_class++) {
        const struct depot *depot = &arena->depots[size_class];

        for (size_t i = 0; i < load_relaxed(depot->count); i++)
            strike_off(snapshot, depot->blocks[i], size_class);
    }
}

static void count_plain_blocks(struct snapshot *snapshot)
{
    for (struct span *span = oct_map_next_span(NULL); span;
         span = oct_map_next_span(span_end(span))) {
        if (kind_at(span->start) == KIND_LARGE)
            count_large(snapshot, span);
        else if (is_small_class(kind_at(span->start)) || kind_at(span->start) == KIND_SAMPLES)
            count_slab(snapshot, span);
    }
    if (!snapshot->rows)
        return;
    FOR_EACH_ARENA (arena)
        strike_off_depots(snapshot, arena);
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
