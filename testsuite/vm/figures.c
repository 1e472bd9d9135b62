/* See figures.h. */
#include "figures.h"

#include "settings.h"

#include <string.h>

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

struct sample quarter_of_run(size_t quarter)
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
