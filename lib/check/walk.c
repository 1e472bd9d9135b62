/* Checks and walks of many blocks. */
#include "walk.h"

#include "error.h"
#include "heap/heap.h"
#include "listing.h"
#include "padded.h"
#include "shadow_array.h"

struct filter {
    view_visitor *visit;
    void *context;
};

static void if_in_default_zone(struct view *view, void *context)
{
    const struct filter *filter = context;

    if (is_default_zone(view->block.zone))
        filter->visit(view, filter->context);
}

void oct_walk_each(oct_zone *zone, view_visitor *visit, void *context)
{
    if (!is_default_zone(zone)) {
        lock_acquire(zone->lock);
        oct_view_each_in_zone(zone, visit, context);
        lock_release(zone->lock);
        return;
    }

    bool frozen = oct_heap_freeze();
    if (zone)
        oct_view_each_in_heap(if_in_default_zone, &(struct filter){visit, context});
    else
        oct_view_each_in_heap(visit, context);
    oct_heap_thaw(frozen);
}

static void examine_padded(struct view *view, void *context)
{
    oct_padded_examine(view, *(const bool *)context);
}

/* Deferring an error takes a record, and so may change spans, but only those that hold no block. */
void oct_walk_examine(oct_zone *zone, bool repair)
{
    if (!is_default_zone(zone)) {
        oct_walk_each(zone, examine_padded, &repair);
        return;
    }

    bool frozen = oct_heap_freeze();
    for (struct span *span = oct_map_next_span(NULL); span;
         span = oct_map_next_span(span_end(span))) {
        if (is_slot_kind(kind_at(span->start)))
            oct_shadow_array_examine(span, repair);
        else
            oct_view_each_in_span(span, examine_padded, &repair);
    }
    oct_heap_thaw(frozen);
}

int oct_checked_verify(oct_zone *zone, struct call call)
{
    oct_walk_examine(zone, false);
    return oct_errors_report(call, false);
}

int oct_checked_walk(oct_zone *zone, oct_visitor *visit, void *context)
{
    struct scratch listing = {0};

    oct_walk_each(zone, oct_listing_add, &listing);

    int result = listing.failed ? -1 : 0;
    for (size_t i = 0; i < listing.count && result == 0; i++)
        result = visit(&((struct listed_block *)listing.items)[i].block, context);
    oct_scratch_end(&listing);
    return result;
}
