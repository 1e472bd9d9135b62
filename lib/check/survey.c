/* Checks and walks of many blocks, and the check at exit. */
#include "survey.h"

#include "base/check_hooks.h"
#include "fault.h"
#include "frame.h"
#include "heap/heap.h"
#include "leaks.h"
#include "listing.h"
#include "sheet.h"

#include <stdio.h>
#include <unistd.h>

#define LEAK_STATUS 23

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

void oct_survey_each(oct_zone *zone, view_visitor *visit, void *context)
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

static void examine_frame(struct view *view, void *context)
{
    oct_frame_examine(view, *(const bool *)context);
}

/* Noting a fault takes a record, and so may change spans, but only those that hold no block. */
void oct_survey_examine(oct_zone *zone, bool mend)
{
    if (!is_default_zone(zone)) {
        oct_survey_each(zone, examine_frame, &mend);
        return;
    }

    bool frozen = oct_heap_freeze();
    for (struct span *span = oct_map_next_span(NULL); span;
         span = oct_map_next_span(span_end(span))) {
        if (is_slot_kind(kind_at(span->start)))
            oct_sheet_examine(span, mend);
        else
            oct_view_each_in_span(span, examine_frame, &mend);
    }
    oct_heap_thaw(frozen);
}

int oct_checked_verify(oct_zone *zone, struct call call)
{
    oct_survey_examine(zone, false);
    return oct_fault_report(call, false);
}

int oct_checked_walk(oct_zone *zone, oct_visitor *visit, void *context)
{
    struct scratch sightings = {0};

    oct_survey_each(zone, oct_listing_sight, &sightings);

    int result = sightings.failed ? -1 : 0;
    for (size_t i = 0; i < sightings.count && result == 0; i++)
        result = visit(&((struct sighting *)sightings.items)[i].block, context);
    oct_scratch_end(&sightings);
    return result;
}

/* Neither abort nor _exit flushes the program's output. */
void oct_checked_process_exits(void)
{
    size_t leaks = load_relaxed(oct_options.leaks);

    oct_survey_examine(NULL, true);
    if (oct_noted_faults || leaks != LEAKS_OFF)
        fflush(NULL);
    report_noted_faults((struct call){"the check at exit", NULL});
    if (leaks != LEAKS_OFF && oct_leaks_print(leaks == LEAKS_ALL) > 0)
        _exit(LEAK_STATUS);
}
