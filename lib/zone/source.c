/* Where a zone's extents and large blocks come from and go to. */
#include "core/arena.h"
#include "extent.h"

struct span *oct_source_take(oct_zone *zone, struct want *want)
{
    size_t grain = mapping_unit();

    want->size = round_up(want->size, grain);
    want->or_else = round_up(want->or_else, grain);
    want->alignment = max_size(want->alignment, grain);
    want->or_less = want->or_less && grain == SEGMENT_SIZE;

    struct span *span = oct_span_take(want);
    if (span)
        span->zone = zone;
    return span;
}

void oct_source_enlist(struct span *span, unsigned kind)
{
    span->zone->held += span->size;
    list_push(&span->zone->spans, &span->in_zone);
    span_publish(span, kind, span->zone->lock);
}

void oct_source_delist(struct span *span)
{
    span->zone->held -= span->size;
    list_remove(&span->in_zone);
    if (is_extent(span))
        extent_set_lists(span, NULL);
}

/* Spans are listed newest first, so most lie just below the one before, and go back as one. For
 * the row zone-cycle-1000. */
void oct_source_give_all(oct_zone *zone)
{
    size_t grain = mapping_unit();
    struct span *pending = NULL;

    while (zone->spans) {
        struct span *span = span_at(align_down(span_in_zone(zone->spans)->start, grain));

        oct_source_delist(span);
        while (span->size < grain) {
            oct_source_delist(span_at(span_end(span)));
            oct_pool_join(span, span_at(span_end(span)));
        }
        if (pending && span_end(span) == pending->start && span->pool == pending->pool)
            oct_pool_join(span, pending);
        else if (pending)
            oct_span_give(pending);
        pending = span;
    }
    if (pending)
        oct_span_give(pending);
}
