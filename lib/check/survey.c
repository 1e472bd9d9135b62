/* Checks, walks and lists of many blocks. */
#include "survey.h"

#include "base/check_hooks.h"
#include "fault.h"
#include "frame.h"
#include "heap/heap.h"
#include "leaks.h"
#include "os/os.h"
#include "os/report.h"
#include "sheet.h"
#include "sort.h"
#include "zone/lineage.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#define LEAK_STATUS 23

void *oct_scratch_add(struct scratch *scratch, size_t item_size)
{
    size_t used = scratch->count * item_size;

    if (used + item_size > scratch->mapped) {
        size_t size = round_up(max_size(2 * scratch->mapped, 64 * KIB), oct_os_page_size());
        void *items = scratch->failed ? NULL : oct_os_map(size, 0, false);

        scratch->failed = !items;
        if (!items)
            return NULL;
        if (scratch->items)
            memcpy(items, scratch->items, used);
        oct_scratch_end(scratch);
        scratch->items = items;
        scratch->mapped = size;
    }
    scratch->count++;
    return (char *)scratch->items + used;
}

void oct_scratch_end(struct scratch *scratch)
{
    if (scratch->items)
        oct_os_unmap(scratch->items, scratch->mapped);
}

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

void oct_survey_sight(struct view *view, void *context)
{
    struct sighting *sighting =
        view->state == STATE_LIVE ? oct_scratch_add(context, sizeof *sighting) : NULL;

    if (sighting)
        *sighting =
            (struct sighting){oct_view_describe(view), view_serial(view), view->history, true};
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

    oct_survey_each(zone, oct_survey_sight, &sightings);

    int result = sightings.failed ? -1 : 0;
    for (size_t i = 0; i < sightings.count && result == 0; i++)
        result = visit(&((struct sighting *)sightings.items)[i].block, context);
    oct_scratch_end(&sightings);
    return result;
}

/* Blocks with one history. */
struct site {
    uint32_t history;
    size_t blocks, bytes;
    struct sighting first;
};

static bool by_history_and_age(const void *a, const void *b)
{
    const struct sighting *one = a, *other = b;

    return one->history != other->history ? one->history < other->history
                                          : one->serial < other->serial;
}

static bool by_size_and_age(const void *a, const void *b)
{
    const struct site *one = a, *other = b;

    return one->bytes != other->bytes ? one->bytes > other->bytes
                                      : one->first.serial < other->first.serial;
}

/* Returns the totals. */
static struct site group_by_site(struct scratch *sightings, struct scratch *sites)
{
    struct sighting *all = sightings->items;
    struct site *site = NULL, total = {0};

    for (size_t i = 0; i < sightings->count; i++)
        if (all[i].wanted)
            all[total.blocks++] = all[i];
    oct_sort(all, total.blocks, sizeof *all, by_history_and_age);
    for (size_t i = 0; i < total.blocks; i++) {
        if ((!site || site->history != all[i].history) &&
            (site = oct_scratch_add(sites, sizeof *site)))
            *site = (struct site){.history = all[i].history, .first = all[i]};
        if (site) {
            site->blocks++;
            site->bytes += all[i].block.size;
        }
        total.bytes += all[i].block.size;
    }
    oct_sort(sites->items, sites->count, sizeof *site, by_size_and_age);
    return total;
}

static void print_site(const struct site *site)
{
    const char *tag = (const char *)oct_history_word(site->history, EVENT_TAGGED);

    oct_say("%zu byte%s in %zu block%s%s%.100s%s, %s serial %zu at %p", site->bytes,
            plural(site->bytes), site->blocks, plural(site->blocks), tag ? " tagged \"" : "",
            tag ? tag : "", tag ? "\"" : "", site->blocks > 1 ? "the first with" : "with",
            site->first.serial, site->first.block.start);
    oct_print_history(site->history);
}

size_t oct_survey_print(struct scratch *sightings, const char *title, bool quiet)
{
    struct scratch sites = {0};
    struct site total = group_by_site(sightings, &sites);

    oct_print_begin();
    if (total.blocks > 0 || !quiet)
        oct_say("octavo: %s: %zu block%s of %zu byte%s", title, total.blocks, plural(total.blocks),
                total.bytes, plural(total.bytes));
    for (size_t i = 0; i < sites.count; i++)
        print_site((struct site *)sites.items + i);
    if (sightings->failed || sites.failed)
        oct_say("octavo: there was no memory to list all blocks");
    oct_print_end();
    oct_scratch_end(&sites);
    oct_scratch_end(sightings);
    return total.blocks;
}

/* Neither abort nor _exit flushes the program's output. */
void oct_checked_process_exits(void)
{
    size_t leaks = PEEK(oct_options.leaks);

    oct_survey_examine(NULL, true);
    if (oct_noted_faults || leaks != LEAKS_OFF)
        fflush(NULL);
    report_noted_faults((struct call){"the check at exit", NULL});
    if (leaks != LEAKS_OFF && oct_leaks_print(leaks == LEAKS_ALL) > 0)
        _exit(LEAK_STATUS);
}
