/* The report as one page, with its drawings in SVG. It has no script and loads nothing. */
#include "html.h"

#include "api.h"
#include "failure.h"
#include "figures.h"
#include "report.h"
#include "settings.h"

enum {
    PLOT_LEFT = 72,
    PLOT_RIGHT = DRAWING_WIDTH - 40,
    PLOT_TOP = 12,
    PLOT_BOTTOM = 252,
    CHART_HEIGHT = 296,
    MOST_TICKS = 6
};

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" "
    "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
    "<style>\n"
    ":root { color-scheme: light dark; --ink: #1c2430; --soft: #5b6675; --rule: #dde2e8;\n"
    "  --paper: #fff; --well: #edf0f4 }\n"
    "@media (prefers-color-scheme: dark) { :root { --ink: #e6eaf0; --soft: #9aa5b4;\n"
    "  --rule: #333c48; --paper: #14181e; --well: #262d37 } }\n"
    "body { font: 15px/1.5 system-ui, sans-serif; color: var(--ink); background: var(--paper);\n"
    "  max-width: 960px; margin: 2em auto; padding: 0 1em }\n"
    "h1 { font-size: 1.6em; margin: 0; overflow-wrap: anywhere }\n"
    "h2 { font-size: 1.15em; margin: 2em 0 0 }\n"
    "p { color: var(--soft); margin: .2em 0 .7em; overflow-wrap: anywhere }\n"
    "dl { display: flex; flex-wrap: wrap; gap: .6em; margin: 1.2em 0 .7em }\n"
    "dl div { flex: 1 1 8em; background: var(--well); border-radius: 6px; padding: .5em .8em }\n"
    "dt { color: var(--soft); font-size: .85em } dd { margin: 0; font-size: 1.3em }\n"
    "figure { margin: 0; overflow-x: auto } svg, table { width: 100%; min-width: 620px }\n"
    "svg text { font-size: 12px; fill: var(--soft) } svg line { stroke: var(--rule) }\n"
    "svg rect { fill: transparent } svg rect:hover { stroke: var(--ink) }\n"
    "table { border-collapse: collapse; font-variant-numeric: tabular-nums }\n"
    "th, td { text-align: right; padding: .15em .6em; border-bottom: 1px solid var(--rule);\n"
    "  white-space: nowrap }\n"
    "th { color: var(--soft); font-weight: normal } tfoot { font-weight: 600 }\n"
    "td:last-child { width: 42%; text-align: left; font-size: 0; padding-left: 14px }\n"
    "td i { display: inline-block; height: 12px; background: var(--colour) }\n"
    "ul { list-style: none; display: flex; flex-wrap: wrap; gap: 0 1.3em; padding: 0;\n"
    "  margin: 0 0 .5em; font-size: .9em }\n"
    "li::before { content: ''; display: inline-block; width: .8em; height: .8em;\n"
    "  margin-right: .4em; border-radius: 2px; background: var(--colour) }\n"
    "path { fill: var(--colour) } .well { --colour: var(--well) }\n"
    ".c0 { --colour: #2f7bd1 } .c1 { --colour: #1f9e77 } .c2 { --colour: #e58a1f }\n"
    ".c3 { --colour: #cc4f8a } .c4 { --colour: #96603d } .c5 { --colour: #8561c9 }\n"
    ".c6 { --colour: #4cb9d9 } .c7 { --colour: #b8a818 } .c8 { --colour: #7d8998 }\n"
    "</style>\n";

void html_text(FILE *out, const char *text)
{
    for (; *text; text++)
        if (*text == '<' || *text == '>' || *text == '&' || *text == '"' || *text == '\'')
            fprintf(out, "&#%d;", *text);
        else
            fputc(*text, out);
}

/* ---- The summary ---- */

static void tile(FILE *out, const char *title, const char *value, const char *unit)
{
    fprintf(out, "<div><dt>%s</dt><dd>%s%s</dd></div>\n", title, value, unit);
}

static void paragraph(FILE *out, const char *text)
{
    fprintf(out, "<p>%s</p>\n", text);
}

static void summary(FILE *out)
{
    fputs("<title>", out);
    html_text(out, place.script);
    fputs(" - octavo-vm</title>\n<h1>", out);
    html_text(out, place.script);
    fprintf(out, "</h1>\n<p>Run through the %s interface%s, on ", settings.api->name,
            settings.plain ? " without zones or placement" : "");
    html_text(out, meter.allocator);
    fputs(".</p>\n<dl>\n", out);
    tile(out, "Calls", COUNT(meter.calls), "");
    if (meter.refusals)
        tile(out, "Refused", COUNT(meter.refusals), "");
    tile(out, "Time a call", COUNT((uint64_t)(ratio(meter.allocator_time, meter.calls) + 0.5)),
         " ns");
    tile(out, "Peak live", BYTES(meter.peak_live), "");
    tile(out, "Peak resident", BYTES(meter.peak_resident), "");
    if (settings.frames) {
        tile(out, "Page faults", COUNT(meter.paging.faults), "");
        tile(out, "Working set", COUNT((uint64_t)(meter.paging.mean_working_set + 0.5)), " pages");
    }
    fputs("</dl>\n", out);
    each_caveat(out, paragraph);
}

/* ---- Memory over time ---- */

static double x_of(uint64_t calls)
{
    return PLOT_LEFT + (PLOT_RIGHT - PLOT_LEFT) * ratio(calls, meter.calls);
}

static double y_of(uint64_t bytes, uint64_t ceiling)
{
    return PLOT_BOTTOM - (PLOT_BOTTOM - PLOT_TOP) * ratio(bytes, ceiling);
}

/* Returns the number of bytes at the top of the plot. */
static uint64_t memory_axis(FILE *out)
{
    uint64_t peak = larger(meter.peak_live, meter.peak_resident), step = 16;
    while (peak / step >= MOST_TICKS)
        step *= 2;
    uint64_t ceiling = (peak / step + 1) * step;
    for (uint64_t bytes = 0; bytes <= ceiling; bytes += step) {
        double y = y_of(bytes, ceiling);
        fprintf(out,
                "<line x1=\"%d\" x2=\"%d\" y1=\"%.1f\" y2=\"%.1f\"/>"
                "<text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">%s</text>\n",
                PLOT_LEFT, PLOT_RIGHT, y, y, PLOT_LEFT - 8, y + 4, BYTES(bytes));
    }
    return ceiling;
}

static void call_axis(FILE *out)
{
    uint64_t step = 1;
    for (int turn = 0; meter.calls / step > MOST_TICKS; turn++)
        step = turn % 3 == 1 ? step / 2 * 5 : step * 2; /* 1, 2, 5, 10 ... */
    for (uint64_t calls = 0; calls <= meter.calls; calls += step)
        fprintf(out,
                "<line x1=\"%.1f\" x2=\"%.1f\" y1=\"%d\" y2=\"%d\"/>"
                "<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">%s</text>\n",
                x_of(calls), x_of(calls), PLOT_BOTTOM, PLOT_BOTTOM + 5, x_of(calls),
                PLOT_BOTTOM + 19, COUNT(calls));
    fprintf(out, "<text x=\"%d\" y=\"%d\" text-anchor=\"middle\">calls</text>\n",
            (PLOT_LEFT + PLOT_RIGHT) / 2, CHART_HEIGHT - 6);
}

static void curve(FILE *out, bool of_live, uint64_t ceiling)
{
    fprintf(out, "<path %s d=\"M%d %d",
            of_live ? "class=\"c0\" opacity=\".7\""
                    : "class=\"c2\" style=\"fill:none;stroke:var(--colour);stroke-width:2\"",
            PLOT_LEFT, PLOT_BOTTOM);
    for (size_t i = 0; i < meter.sample_count; i++) {
        const struct sample *sample = &meter.samples[i];
        fprintf(out, "V%.1fH%.1f", y_of(of_live ? sample->live : sample->resident, ceiling),
                x_of(sample->calls));
    }
    if (of_live)
        fprintf(out, "V%d", PLOT_BOTTOM);
    fputs("\"/>\n", out);
}

static void memory_over_time(FILE *out)
{
    fprintf(out,
            "<h2>Memory over time</h2>\n"
            "<p>The dashed line marks the moment that the two sections below describe.</p>\n"
            "<ul><li class=\"c0\">live, as requested</li><li class=\"c2\">resident</li></ul>\n"
            "<figure><svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"Memory over time\">\n",
            DRAWING_WIDTH, CHART_HEIGHT);
    uint64_t ceiling = memory_axis(out);
    call_axis(out);
    curve(out, true, ceiling);
    curve(out, false, ceiling);
    fprintf(out,
            "<path d=\"M%.1f %dV%d\" style=\"stroke:var(--ink)\" stroke-dasharray=\"4\"/>\n"
            "</svg></figure>\n",
            x_of(meter.survey.at_call), PLOT_TOP, PLOT_BOTTOM);
}

/* ---- Waste ---- */

static void class_row(FILE *out, const char *title, const struct size_class *class, uint64_t scale)
{
    fprintf(out, "<tr><td>%s<td>%s<td>%s<td>%s<td>%.1f%%<td>", title, COUNT(class->blocks),
            BYTES(class->requested), BYTES(class->given),
            100 * ratio(waste_of(class), class->given));
    if (scale)
        fprintf(out,
                "<i class=\"c0\" style=\"width:%.1f%%\"></i>"
                "<i class=\"c2\" style=\"width:%.1f%%\"></i>",
                99 * ratio(class->requested, scale), 99 * ratio(waste_of(class), scale));
    fputc('\n', out);
}

static void waste_by_class(FILE *out)
{
    const struct size_class *classes = meter.survey.classes;
    uint64_t scale = 0;
    for (unsigned i = 0; i < SIZE_CLASSES; i++)
        if (classes[i].given > scale)
            scale = classes[i].given;
    fputs("<h2>Waste by size class</h2>\n"
          "<p>Waste is what a live block was given beyond its request.</p>\n"
          "<ul><li class=\"c0\">requested</li><li class=\"c2\">wasted</li></ul>\n<figure><table>\n"
          "<thead><tr><th>Size up to<th>Blocks<th>Requested<th>Given<th>Waste<th><tbody>\n",
          out);
    for (unsigned i = 0; i < SIZE_CLASSES; i++)
        if (classes[i].blocks)
            class_row(out, BYTES(bound_of_class(i)), &classes[i], scale);
    struct size_class all = all_classes();
    fputs("<tfoot>", out);
    class_row(out, "All", &all, 0);
    fputs("</table></figure>\n", out);
}

void report_html(FILE *out)
{
    fputs(head, out);
    summary(out);
    memory_over_time(out);
    if (meter.survey.pieces.count > 0) {
        waste_by_class(out);
        html_segment_map(out);
    }
    fputs("</html>\n", out);
}
