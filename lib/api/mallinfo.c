/* glibc's calls for tuning and statistics, answered from oct_get_stats. */
#include "core/tick.h"
#include "heap/heap.h"
#include "os/options.h"
#include "os/report.h"

#include <errno.h>

#define GLIBC_M_TRIM_THRESHOLD (-1)
#define GLIBC_M_MXFAST         1
#define LARGEST_MXFAST         (80 * (int)sizeof(size_t) / 4)

int oct_malloc_trim(size_t pad)
{
    return oct_heap_trim(pad);
}

/* Of glibc's parameters only the trim threshold has a counterpart here; a negative one keeps all.
 * glibc refuses a bad value of M_MXFAST alone. */
int oct_mallopt(int parameter, int value)
{
    if (parameter == GLIBC_M_TRIM_THRESHOLD) {
        store_relaxed(oct_options.retain, value < 0 ? RETAIN_BY_RULE - 1 : (size_t)value);
        oct_tick();
    }
    return parameter != GLIBC_M_MXFAST || (value >= 0 && value <= LARGEST_MXFAST);
}

static size_t count_free_runs(const struct oct_stats *stats)
{
    size_t runs = 0;

    for (size_t i = 0; i < OCT_RUN_BUCKETS; i++)
        runs += stats->free_runs[i];
    return runs;
}

/* No block has a mapping of its own, so all count as in the arena. */
struct oct_mallinfo oct_mallinfo2(void)
{
    struct oct_stats stats;

    oct_get_stats(&stats);

    struct oct_mallinfo info = {.arena = max_size(stats.resident_bytes, stats.live_bytes),
                                .ordblks = count_free_runs(&stats),
                                .uordblks = stats.live_bytes,
                                .fordblks = excess(stats.resident_bytes, stats.live_bytes),
                                .keepcost = stats.idle_bytes};
    for (size_t i = 0; i < OCT_CLASS_COUNT; i++) {
        info.smblks += stats.classes[i].free_blocks;
        info.fsmblks += stats.classes[i].free_blocks * stats.classes[i].block_size;
    }
    return info;
}

void oct_malloc_stats(void)
{
    struct oct_stats stats;

    oct_get_stats(&stats);
    oct_say("octavo: statistics of %s, process %ld", oct_os_program_name(), oct_os_process_id());
    oct_say("  live     %12zu bytes in %zu blocks", stats.live_bytes, stats.live_blocks);
    oct_say("  resident %12zu bytes, of which %zu are in free runs", stats.resident_bytes,
            stats.idle_bytes);
    oct_say("  peak     %12zu bytes", stats.peak_bytes);
    oct_say("  mapped   %12zu bytes", stats.mapped_bytes);
    oct_say("  zones    %12zu", stats.zones);
    oct_say("  %8s %12s %12s", "class", "used", "free");
    for (const struct oct_class_stats *row = stats.classes; row < stats.classes + OCT_CLASS_COUNT;
         row++)
        if (row->used_blocks + row->free_blocks > 0)
            oct_say("  %8zu %12zu %12zu", row->block_size, row->used_blocks, row->free_blocks);
    oct_say("  %8s %12zu %12zu", "large", stats.large_blocks, count_free_runs(&stats));
}

int oct_malloc_info(int options, FILE *stream)
{
    struct oct_stats stats;

    /* glibc returns the error, and its manual says that it is in errno. */
    if (options != 0)
        return errno = EINVAL;
    oct_get_stats(&stats);
    fputs("<malloc version=\"1\">\n<heap nr=\"0\">\n<sizes>\n", stream);
    for (const struct oct_class_stats *row = stats.classes; row < stats.classes + OCT_CLASS_COUNT;
         row++)
        fprintf(stream, "<size from=\"%zu\" to=\"%zu\" total=\"%zu\" count=\"%zu\"/>\n",
                row->block_size, row->block_size, row->free_blocks * row->block_size,
                row->free_blocks);
    fprintf(stream,
            "</sizes>\n</heap>\n"
            "<total type=\"rest\" count=\"%zu\" size=\"%zu\"/>\n"
            "<total type=\"mmap\" count=\"0\" size=\"0\"/>\n"
            "<system type=\"current\" size=\"%zu\"/>\n"
            "<system type=\"max\" size=\"%zu\"/>\n"
            "<aspace type=\"total\" size=\"%zu\"/>\n"
            "</malloc>\n",
            count_free_runs(&stats), excess(stats.resident_bytes, stats.live_bytes),
            stats.resident_bytes, stats.peak_bytes, stats.mapped_bytes);
    return 0;
}
