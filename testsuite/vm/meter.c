/* See meter.h. */
#include "meter.h"

#include "api.h"
#include "clock.h"
#include "dice.h"
#include "settings.h"
#include "threads.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    CALIBRATION_ROUNDS = 200,
    LEAST_BYTES_BETWEEN_READINGS = 256 * 1024,
    READINGS_PER_PEAK = 64,
    SMALLEST_CLASS = 4
};

struct meter meter;

static int statm;
static size_t resident_before;
static uint64_t calls_per_sample = 1;
static uint64_t start_time, clocked_in, cost_of_clock;

/* ---- Time ---- */

void meter_clock_in(void)
{
    clocked_in = clock_now();
}

void meter_clock_out(void)
{
    uint64_t elapsed = clock_now() - clocked_in;
    if (elapsed > cost_of_clock && !meter.stopped)
        meter.allocator_time += elapsed - cost_of_clock;
}

static void calibrate_clock(void)
{
    cost_of_clock = UINT64_MAX;
    for (int i = 0; i < CALIBRATION_ROUNDS; i++) {
        meter_clock_in();
        uint64_t elapsed = clock_now() - clocked_in;
        if (elapsed < cost_of_clock)
            cost_of_clock = elapsed;
    }
}

/* ---- Memory over time ---- */

/* The process's private pages. That leaves out code, and the VM's tables, which are shared. */
static size_t private_bytes(void)
{
    char text[128] = "";
    if (pread(statm, text, sizeof text - 1, 0) <= 0)
        return 0;
    char *rest = text + strcspn(text, " ");
    unsigned long resident = strtoul(rest, &rest, 10), shared = strtoul(rest, NULL, 10);
    return resident > shared ? (resident - shared) * (size_t)getpagesize() : 0;
}

static void halve_samples(void)
{
    for (size_t i = 0; i < MOST_SAMPLES / 2; i++) {
        struct sample first = meter.samples[2 * i], second = meter.samples[2 * i + 1];
        second.live = larger(first.live, second.live);
        second.resident = larger(first.resident, second.resident);
        meter.samples[i] = second;
    }
    meter.sample_count /= 2;
    calls_per_sample *= 2;
}

static void end_sample(void)
{
    meter.current.calls = meter.calls;
    meter.current.allocator_time = meter.allocator_time;
    meter.samples[meter.sample_count++] = meter.current;
    meter.current = (struct sample){0};
    if (meter.sample_count == MOST_SAMPLES)
        halve_samples();
    meter.next_sample = meter.calls + calls_per_sample;
}

void meter_read(void)
{
    if (meter.stopped) {
        meter.next_sample = meter.bytes_until_reading = UINT64_MAX;
        return;
    }
    size_t resident = larger(private_bytes(), resident_before) - resident_before;
    meter.current.resident = larger(meter.current.resident, resident);
    meter.current.live = larger(meter.current.live, meter.live);
    meter.peak_resident = larger(meter.peak_resident, resident);
    meter.peak_live = larger(meter.peak_live, meter.current.live);
    meter.bytes_until_reading =
        larger(LEAST_BYTES_BETWEEN_READINGS, meter.peak_resident / READINGS_PER_PEAK);
    if (meter.calls >= meter.next_sample)
        end_sample();
}

/* ---- The survey ---- */

static size_t label_of(struct zone *zone)
{
    struct array *labels = &meter.survey.labels;
    if (!zone)
        return 0;
    if (zone->label >= labels->count || ((struct label *)labels->items)[zone->label].zone != zone) {
        zone->label = labels->count;
        *(struct label *)array_append(labels, sizeof(struct label)) =
            (struct label){.zone = zone, .name = zone->named.name};
    }
    return zone->label;
}

static void survey_block(const struct block *block)
{
    const struct api *api = settings.api;
    struct survey *survey = &meter.survey;
    struct size_class *class = &survey->classes[larger(magnitude_of(block->size), SMALLEST_CLASS)];
    class->blocks++;
    class->requested += block->size;
    class->given += (api->footprint_of ? api->footprint_of : api->size_of)(block);
    if (!settings.mapped)
        return;
    struct piece *piece = array_append(&survey->pieces, sizeof *piece);
    *piece = (struct piece){(uintptr_t)block_data(block), block->size, label_of(block->zone)};
    ((struct label *)survey->labels.items)[piece->label].bytes += block->size;
}

void meter_survey(void)
{
    struct survey *survey = &meter.survey;
    survey->at_call = meter.calls;
    survey->live = meter.live;
    survey->pieces.count = survey->labels.count = 0;
    memset(survey->classes, 0, sizeof survey->classes);
    *(struct label *)array_append(&survey->labels, sizeof(struct label)) = (struct label){0};
    for (size_t i = 0; i < block_pool.made; i++) {
        const struct block *block = pool_record(&block_pool, i);
        if (block_data(block))
            survey_block(block);
    }
    meter_read();
}

/* ---- The whole run ---- */

void meter_start(void)
{
    memset(&meter, 0, sizeof meter); /* its pages must not count as the allocator's */
    statm = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    calibrate_clock();
    resident_before = private_bytes();
    meter.next_sample = calls_per_sample;
    start_time = clock_now();
}

void meter_stop(void)
{
    if (meter.live > meter.survey.live)
        meter_survey();
    if (meter.sample_count == 0 || meter.samples[meter.sample_count - 1].calls < meter.calls)
        meter.next_sample = meter.calls;
    meter_read();
    meter.total_time = clock_now() - start_time;
    meter.threads = threads_peak();
    meter.paging = pager_figures();
    meter.stopped = true;
}
