/* The report as a table. */
#include "report.h"

#include "api.h"
#include "failure.h"
#include "figures.h"
#include "settings.h"

static void print_class(FILE *out, const char *title, const struct size_class *class)
{
    fprintf(out, "%12s %12s %12s %12s %7.1f%%\n", title, COUNT(class->blocks),
            BYTES(class->requested), BYTES(class->given),
            100 * ratio(waste_of(class), class->given));
}

static void print_classes(FILE *out)
{
    struct size_class all = all_classes();
    if (all.blocks == 0)
        return;
    fprintf(out, "\nLive blocks near the peak, after call %s:\n", COUNT(meter.survey.at_call));
    fprintf(out, "%12s %12s %12s %12s %8s\n", "size up to", "blocks", "requested", "given",
            "waste");
    for (unsigned i = 0; i < SIZE_CLASSES; i++)
        if (meter.survey.classes[i].blocks)
            print_class(out, BYTES(bound_of_class(i)), &meter.survey.classes[i]);
    print_class(out, "all", &all);
}

static void print_quarters(FILE *out)
{
    if (meter.calls < MOST_SAMPLES)
        return;
    fprintf(out, "\nAs the heap aged:\n");
    fprintf(out, "%12s %12s %12s %12s\n", "quarter", "ns a call", "peak live", "resident");
    for (size_t i = 0; i < QUARTERS; i++) {
        struct sample quarter = quarter_of_run(i);
        fprintf(out, "%12zu %12.1f %12s %12s\n", i + 1,
                ratio(quarter.allocator_time, quarter.calls), BYTES(quarter.live),
                BYTES(quarter.resident));
    }
}

static void print_paging(FILE *out, const struct paging *paging)
{
    fprintf(out, "page faults     %s in %s references, on %s frames of %s\n", COUNT(paging->faults),
            COUNT(paging->references), COUNT(paging->frames), BYTES(paging->page_size));
    fprintf(out, "working set     %.0f pages on average, %s at most, in %s references\n",
            paging->mean_working_set, COUNT(paging->peak_working_set), COUNT(WORKING_SET_WINDOW));
}

static void print_note(FILE *out, const char *text)
{
    fprintf(out, "\n%s\n", text);
}

void report_text(FILE *out)
{
    fprintf(out, "script          %s\n", place.script);
    fprintf(out, "interface       %s%s\n", settings.api->name,
            settings.plain ? ", without zones or placement" : "");
    fprintf(out, "allocator       %s\n", meter.allocator);
    fprintf(out, "model           %s\n", settings.modelled ? "every step checked" : "off");
    fprintf(out, "instructions    %s, at %.1f million a second\n", COUNT(meter.instructions),
            1e3 * ratio(meter.instructions, meter.total_time));
    fprintf(out, "calls           %s, %s refused, on %d thread%s\n", COUNT(meter.calls),
            COUNT(meter.refusals), meter.threads, meter.threads == 1 ? "" : "s at most");
    fprintf(out, "allocator time  %.3f s, %.1f ns a call\n", seconds(meter.allocator_time),
            ratio(meter.allocator_time, meter.calls));
    fprintf(out, "VM time         %.3f s\n", seconds(meter.total_time - meter.allocator_time));
    fprintf(out, "peak live       %s\n", BYTES(meter.peak_live));
    fprintf(out, "peak resident   %s\n", BYTES(meter.peak_resident));
    if (settings.frames)
        print_paging(out, &meter.paging);
    print_classes(out);
    print_quarters(out);
    each_caveat(out, print_note);
}
