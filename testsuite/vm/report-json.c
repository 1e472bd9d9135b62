/* The report as JSON. */
#include "report.h"

#include "api.h"
#include "figures.h"
#include "settings.h"

#include <inttypes.h>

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
