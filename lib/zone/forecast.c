/* Summaries of a range's live blocks, and the tree that remembers them. */
#include "forecast.h"

#include "contiguous.h"
#include "page/range.h"

/* A row of live blocks, of which some stay and the others move. All zeros is the empty row. */
struct row {
    size_t head;      /* where the first that stays starts, less the granules that move before it */
    size_t fixed_end; /* where the last that stays ends, or 0 if none does */
    size_t moving;    /* the granules that move after that */
    struct best_stretch best; /* between the first and the last that stay */
};

struct summary {
    struct row compacted, purged; /* with and without the blocks that go */
    size_t going;
};

ALWAYS_INLINE void append_row(struct row *low, const struct row *high)
{
    if (high->fixed_end == 0) {
        low->moving += high->moving;
        return;
    }

    size_t between = high->head - low->fixed_end - low->moving;
    if (low->fixed_end == 0)
        low->head = between;
    else if (between > low->best.free_granules)
        low->best = (struct best_stretch){low->fixed_end, between};
    if (high->best.free_granules > low->best.free_granules)
        low->best = high->best;
    low->fixed_end = high->fixed_end;
    low->moving = high->moving;
}

static void append(struct summary *low, const struct summary *high)
{
    append_row(&low->compacted, &high->compacted);
    append_row(&low->purged, &high->purged);
    low->going += high->going;
}

static void append_block(struct summary *summary, const struct range *range,
                         const struct block *block, const struct oct_mover *mover)
{
    size_t from = range_position(range, block->start);
    size_t length = block->footprint / GRANULE;
    enum oct_fate fate = block_fate(block, mover);

    if (fate == OCT_STAYS) {
        struct row alone = {.head = from, .fixed_end = from + length};

        append_row(&summary->compacted, &alone);
        append_row(&summary->purged, &alone);
    } else {
        summary->compacted.moving += length;
        *(fate == OCT_GOES ? &summary->going : &summary->purged.moving) += length;
    }
}

/* Appends the blocks that start in a part of a mapped range. */
static void append_part(struct summary *summary, oct_zone *zone, const struct oct_mover *mover,
                        struct piece part)
{
    struct range *range = zone->range;

    part.to = min_size(part.to, range->pieces.granules);
    range_commit(range->marks + part.from, piece_length(part));
    while ((part.from = oct_marks_next(range->marks, part.from, part.to)) < part.to) {
        struct block block = oct_contiguous_block(zone, range, part.from);

        append_block(summary, range, &block, mover);
        part.from += block.footprint / GRANULE;
    }
}

/* The range's end counts as a block that stays. */
static struct row closed(struct row row, const struct range *range)
{
    size_t end = range->pieces.granules;

    append_row(&row, &(struct row){.head = end, .fixed_end = end});
    return row;
}

static struct best_stretch best_of(struct row row)
{
    return row.head >= row.best.free_granules ? (struct best_stretch){0, row.head} : row.best;
}

static struct outcome outcome_of(const struct summary *whole, const struct range *range)
{
    return (struct outcome){best_of(closed(whole->compacted, range)),
                            best_of(closed(whole->purged, range)), whole->going};
}

struct outcome oct_forecast_walk(oct_zone *zone, const struct range *range,
                                 const struct oct_mover *mover)
{
    struct summary whole = {0};
    struct block block;

    for (size_t at = 0; oct_contiguous_next(zone, range, &at, &block);)
        append_block(&whole, range, &block, mover);
    return outcome_of(&whole, range);
}

bool oct_forecast_open(oct_zone *zone)
{
    struct forecast *forecast = &mapped_of(zone->range)->forecast;

    if (forecast->stale)
        return true;

    size_t leaves = (size_t)2 << floor_log2(zone->range->pieces.granules / DISTRICT | 1);
    struct span *records = oct_range_take(2 * leaves * (sizeof(struct summary) + 1), false);
    if (!records)
        return false;

    struct summary *nodes = (struct summary *)(void *)records->start;
    if (!range_commit(nodes + 2 * leaves, 2 * leaves)) {
        oct_range_give(records);
        return false;
    }
    *forecast = (struct forecast){(bool *)(nodes + 2 * leaves), leaves, 0, nodes, records};
    forecast->stale[0] = true;

    struct block block;
    for (size_t at = 0; oct_contiguous_next(zone, zone->range, &at, &block);)
        forecast_note_change(forecast, range_position(zone->range, block.start));
    return true;
}

void oct_forecast_close(struct forecast *forecast)
{
    if (forecast->stale)
        oct_range_give(forecast->records);
    *forecast = (struct forecast){0};
}

/* A node's summary, brought up to date. */
static const struct summary *recall(oct_zone *zone, const struct oct_mover *mover, size_t node)
{
    struct forecast *forecast = &mapped_of(zone->range)->forecast;
    struct summary *summary = &forecast->nodes[node];

    range_commit(summary, sizeof *summary);
    if (!forecast->stale[node])
        return summary;
    if (node < forecast->leaves) {
        *summary = *recall(zone, mover, 2 * node);
        append(summary, recall(zone, mover, 2 * node + 1));
    } else {
        size_t from = (node - forecast->leaves) * DISTRICT;

        *summary = (struct summary){0};
        append_part(summary, zone, mover, (struct piece){from, from + DISTRICT});
    }
    forecast->stale[node] = false;
    forecast->backlog--;
    return summary;
}

struct outcome oct_forecast_recall(oct_zone *zone, const struct range *range,
                                   const struct oct_mover *mover)
{
    return forecast_of(range) ? outcome_of(recall(zone, mover, 1), range)
                              : oct_forecast_walk(zone, range, mover);
}

size_t oct_forecast_around(oct_zone *zone, const struct oct_mover *mover, size_t position)
{
    size_t leaf = forecast_of(zone->range)->leaves + position / DISTRICT;
    size_t from = round_down(position, DISTRICT);
    struct summary below = {0}, above = {0};

    for (unsigned level = floor_log2(leaf); level-- > 0;)
        if (leaf >> level & 1)
            append(&below, recall(zone, mover, (leaf >> level) - 1));
    append_part(&below, zone, mover, (struct piece){from, position});
    append_part(&above, zone, mover, (struct piece){position, from + DISTRICT});
    for (size_t node = leaf; node > 1; node /= 2)
        if (node % 2 == 0)
            append(&above, recall(zone, mover, node + 1));
    return closed(above.compacted, zone->range).head - below.compacted.fixed_end -
           below.compacted.moving;
}
