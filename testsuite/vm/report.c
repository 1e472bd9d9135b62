/* The report as a table and as JSON. */
#include "report.h"

#include "api.h"
#include "failure.h"
#include "settings.h"

#include <inttypes.h>
#include <string.h>

enum {
    QUARTERS = 4
};

/* ---- Figures ---- */

struct figure bytes_figure(double bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    size_t unit = 0;
    for (; bytes >= 1024 && unit + 1 < sizeof units / sizeof *units; unit++)
        bytes /= 1024;
    struct figure figure;
    bool is_whole = bytes == (double)(unsigned)bytes;
    snprintf(figure.text, sizeof figure.text, "%.*f %s", is_whole ? 0 : 1, bytes, units[unit]);
    return figure;
}

struct figure count_figure(uint64_t count)
{
    struct figure figure = {""};
    if (count >= 1000)
        figure = count_figure(count / 1000);
    size_t length = strlen(figure.text);
    snprintf(figure.text + length, sizeof figure.text - length, length ? ",%03u" : "%u",
             (unsigned)(count % 1000));
    return figure;
}

struct size_class all_classes(void)
{
    struct size_class sum = {0};
    for (unsigned i = 0; i < SIZE_CLASSES; i++) {
        sum.blocks += meter.survey.classes[i].blocks;
        sum.requested += meter.survey.classes[i].requested;
        sum.given += meter.survey.classes[i].given;
    }
    return sum;
}

/* Here the counts are those within the quarter. */
static struct sample quarter_of_run(size_t quarter)
{
    size_t first = meter.sample_count * quarter / QUARTERS;
    size_t end = meter.sample_count * (quarter + 1) / QUARTERS;
    struct sample before = first ? meter.samples[first - 1] : (struct sample){0}, result = {0};
    for (size_t i = first; i < end; i++) {
        const struct sample *sample = &meter.samples[i];
        result.calls = sample->calls - before.calls;
        result.allocator_time = sample->allocator_time - before.allocator_time;
        result.live = larger(result.live, sample->live);
        result.resident = larger(result.resident, sample->resident);
    }
    return result;
}

static double seconds(uint64_t nanoseconds)
{
    return (double)nanoseconds / 1e9;
}

void each_caveat(FILE *out, void (*note)(FILE *out, const char *text))
{
    if (meter.calls == 0)
        note(out, "The script makes no call to the allocator.");
    if (meter.is_cut_short)
        note(out, "The trace is cut short, and was replayed up to the cut.");
    if (settings.modelled || settings.frames)
        note(out, "The model and the pager slow the allocator. To time it, use --no-model and no "
                  "--frames.");
    if (settings.frames && meter.is_trace)
        note(out, "A recorded trace holds no touches but those of allocating and freeing, so the "
                  "faults and the working set are not those of the program.");
}

/* ---- The table ---- */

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

/* ---- JSON ---- */

static void json_string(FILE *out, const char *text)
{
    fputc('"', out);
    for (; *text; text++)
        if (*text == '"' || *text == '\\' || (unsigned char)*text < ' ')
            fprintf(out, "\\u%04x", *text);
        else
            fputc(*text, out);
    fputc('"', out);
}

static void json_count(FILE *out, const char *name, uint64_t count)
{
    fprintf(out, "  \"%s\": %" PRIu64 ",\n", name, count);
}

static void json_flag(FILE *out, const char *name, bool flag)
{
    fprintf(out, "  \"%s\": %s,\n", name, flag ? "true" : "false");
}

static void json_paging(FILE *out, const struct paging *paging)
{
    json_count(out, "frames", paging->frames);
    json_count(out, "page_size", paging->page_size);
    json_count(out, "references", paging->references);
    json_count(out, "faults", paging->faults);
    json_count(out, "peak_working_set", paging->peak_working_set);
    fprintf(out, "  \"mean_working_set\": %.1f,\n", paging->mean_working_set);
}

static void json_classes(FILE *out)
{
    const char *comma = "";
    fputs("  \"classes\": [", out);
    for (unsigned i = 0; i < SIZE_CLASSES; i++) {
        const struct size_class *class = &meter.survey.classes[i];
        if (class->blocks == 0)
            continue;
        fprintf(out,
                "%s\n    {\"up_to\": %.0f, \"blocks\": %" PRIu64 ", \"requested\": %" PRIu64
                ", \"given\": %" PRIu64 "}",
                comma, bound_of_class(i), class->blocks, class->requested, class->given);
        comma = ",";
    }
    fputs("\n  ],\n", out);
}

static void json_quarters(FILE *out)
{
    fputs("  \"quarters\": [", out);
    for (size_t i = 0; i < QUARTERS; i++) {
        struct sample quarter = quarter_of_run(i);
        fprintf(out, "%s\n    {\"ns_per_call\": %.1f, \"live\": %zu, \"resident\": %zu}",
                i ? "," : "", ratio(quarter.allocator_time, quarter.calls), quarter.live,
                quarter.resident);
    }
    fputs("\n  ]\n", out);
}

void report_json(FILE *out)
{
    fprintf(out, "{\n  \"api\": \"%s\",\n  \"allocator\": ", settings.api->name);
    json_string(out, meter.allocator);
    fputs(",\n", out);
    json_flag(out, "model", settings.modelled);
    json_flag(out, "plain", settings.plain);
    json_flag(out, "recorded", meter.is_trace);
    json_flag(out, "cut_short", meter.is_cut_short);
    json_count(out, "instructions", meter.instructions);
    json_count(out, "calls", meter.calls);
    json_count(out, "refused", meter.refusals);
    json_count(out, "threads", (uint64_t)meter.threads);
    fprintf(out, "  \"allocator_seconds\": %.6f,\n  \"vm_seconds\": %.6f,\n",
            seconds(meter.allocator_time), seconds(meter.total_time - meter.allocator_time));
    json_count(out, "peak_live", meter.peak_live);
    json_count(out, "peak_resident", meter.peak_resident);
    if (settings.frames)
        json_paging(out, &meter.paging);
    json_classes(out);
    json_quarters(out);
    fputs("}\n", out);
}
