/* What is measured during a run: time, memory as it rises and falls, and a survey of the live
 * blocks when they are near their most. */
#ifndef METER_H
#define METER_H

#include "heap.h"
#include "pager.h"

enum {
    MOST_SAMPLES = 512,
    SIZE_CLASSES = 65 /* class i holds the sizes that round up to 2^i */
};

/* One stretch of the run. The counts are from the start; the sizes, the most within the stretch. */
struct sample {
    uint64_t calls, allocator_time;
    size_t live, resident;
};

struct size_class {
    uint64_t blocks, requested, given;
};

/* A live block, and a zone that holds some. Label 0 stands for no zone. */
struct piece {
    uintptr_t start;
    size_t size, label;
};

struct label {
    const struct zone *zone; /* only for telling labels apart: the zone may be gone */
    struct name name;
    uint64_t bytes;
};

struct survey {
    uint64_t at_call;
    size_t live;
    struct size_class classes[SIZE_CLASSES];
    struct array pieces, labels; /* only if settings.mapped */
};

/* Times are in nanoseconds. Live bytes are as requested. */
extern struct meter {
    const char *allocator;
    bool is_trace, is_cut_short;
    int threads;
    uint64_t instructions, calls, refusals;
    uint64_t total_time, allocator_time;
    size_t live, peak_live, peak_resident;
    struct paging paging;
    struct survey survey;
    size_t sample_count;
    struct sample samples[MOST_SAMPLES];

    struct sample current;
    uint64_t next_sample, bytes_until_reading;
    bool stopped;
} meter;

static inline size_t larger(size_t one, size_t other)
{
    return one > other ? one : other;
}

void meter_start(void);
void meter_stop(void);

/* The allocator's clock runs between these two. */
void meter_clock_in(void);
void meter_clock_out(void);

void meter_read(void);
void meter_survey(void);

static inline void meter_resize(struct block *block, size_t size)
{
    if (size > block->size) {
        size_t growth = size - block->size;
        meter.bytes_until_reading -=
            growth < meter.bytes_until_reading ? growth : meter.bytes_until_reading;
    }
    meter.live += size - block->size;
    block->size = size;
    if (meter.live > meter.current.live)
        meter.current.live = meter.live;
}

/* After each call: whether to call meter_read. */
static inline bool meter_wants_reading(void)
{
    return meter.calls >= meter.next_sample || meter.bytes_until_reading == 0;
}

/* Before live memory falls: whether to call meter_survey. One is taken at each new height that is
 * an eighth above the last, or that comes so much later that its cost does not matter. */
static inline bool meter_wants_survey(void)
{
    const struct survey *last = &meter.survey;
    return meter.live > last->live && !meter.stopped &&
           (meter.live - last->live > last->live / 8 ||
            (meter.calls - last->at_call) / 8 + 64 > block_pool.made);
}

#endif
