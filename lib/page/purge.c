/* Purging and unmapping. */
#include "purge.h"

#include "huge.h"
#include "os/os.h"
#include "resident.h"

#include <string.h>

/* Unmapping splits a mapping, and a process may have only 65,530: so short runs stay mapped. */
#define UNMAP_ON_PURGE (64 * MIB)
#define UNMAP_ON_TRIM  (OCT_HAS_PAGING ? MIB : SEGMENT_SIZE)

/* A page of descriptors covers less than this. */
#define DESCRIPTORS_REACH (oct_os_page_size() / 128 * SEGMENT_SIZE)

/* Unmaps the whole pages of a run. Another thread may map them at once, so they leave the map
 * first. */
static bool unmap_run(struct pool *pool, struct span *run)
{
    enum run_state state = run->state;
    char *start = align_up(run->start, oct_os_page_size());
    char *end = align_down(span_end(run), oct_os_page_size());

    if (!OCT_UNMAPS_PARTS)
        oct_os_narrow_to_mappings(&start, &end);
    if (start >= end)
        return false;

    size_t size = distance(start, end);
    oct_run_cut(pool, run, start, size);
    oct_map_purge(start, size);
    if (!oct_os_unmap(start, size)) {
        oct_run_add(pool, start, size, state);
        return false;
    }
    pool->mapped -= size;
    if (state != RUN_CLEAN)
        oct_resident_subtract(size);
    return true;
}

/* Purges the descriptors of a part of a free run, which needs only those at its two ends. */
static void purge_descriptors(const struct span *run, char *from, char *to)
{
    from = higher(from, run->start + SEGMENT_SIZE);
    to = lower(to, span_end(run) - SEGMENT_SIZE);
    if (from < to)
        oct_map_purge(from, distance(from, to));
}

/* Where no span follows a run, unmapping it splits no mapping; and such runs would pile up. */
static bool is_worth_unmapping(const struct span *run, size_t long_enough)
{
    return run->size >= long_enough || kind_at(span_end(run)) == KIND_NONE;
}

/* Unmaps a clean run if asked to. If any of it may stay mapped, the descriptors of the part from
 * `from` to `to` are purged. */
static void shed(struct pool *pool, struct span *run, bool unmaps, char *from, char *to)
{
    if (!unmaps || !OCT_UNMAPS_PARTS)
        purge_descriptors(run, from, to);
    if (unmaps)
        unmap_run(pool, run);
}

/* Under mlockall, what is mapped counts against a limit. */
static void add_clean(struct pool *pool, char *start, size_t size)
{
    struct span *run = oct_run_add(pool, start, size, RUN_CLEAN);
    bool unmaps = run->size >= UNMAP_ON_TRIM &&
                  is_worth_unmapping(run, oct_os_is_locked() ? 0 : UNMAP_ON_PURGE);

    shed(pool, run, unmaps, start - min_size(DESCRIPTORS_REACH, distance(run->start, start)),
         start + size + DESCRIPTORS_REACH);
}

static bool is_clean(const struct span *run)
{
    return run && run->state == RUN_CLEAN;
}

/* Gives back a part of the free memory between `lowest` and `highest`. It is decommitted only by
 * whole grains: Wine needs a mapping for each hole, and has no more than Linux gives it. */
static bool decommit(char *from, char *to, char *lowest, char *highest)
{
    char *first = align_up(higher(lowest, align_down(from, MAPPING_GRAIN)), MAPPING_GRAIN);
    char *last = align_down(lower(highest, align_up(to, MAPPING_GRAIN)), MAPPING_GRAIN);

    if (first >= last)
        return oct_os_purge(from, distance(from, to));
    return (first <= from || oct_os_purge(from, distance(from, first))) &&
           (to <= last || oct_os_purge(last, distance(last, to))) &&
           oct_os_decommit(first, distance(first, last));
}

/* Makes a run clean from `start` on. Where a page is larger than a segment, the part that shares
 * one with anything but a clean run stays as it is. An old kernel will not purge locked pages, but
 * it unmaps them. */
static void purge_run(struct pool *pool, struct span *run, char *start)
{
    size_t page = oct_os_page_size();
    char *end = span_end(run);
    const struct span *below = start == run->start ? run_ending_at(pool, start) : NULL;
    const struct span *above = run_starting_at(pool, end);
    char *lowest = is_clean(below) ? below->start : start;
    char *highest = is_clean(above) ? span_end(above) : end;
    char *from = align_up(higher(lowest, align_down(start, page)), page);
    char *to = align_down(lower(highest, align_up(end, page)), page);

    start = higher(start, from);
    end = lower(end, to);
    if (start >= end)
        return;

    size_t size = distance(start, end);
    oct_huge_forget(pool, from, distance(from, to));
    if (OCT_NEEDS_COMMIT ? decommit(from, to, lowest, highest)
                         : oct_os_purge(from, distance(from, to))) {
        oct_run_cut(pool, run, start, size);
        oct_resident_subtract(size);
        add_clean(pool, start, size);
    } else if (run->size >= UNMAP_ON_TRIM) {
        unmap_run(pool, run);
    }
}

static void purge_if_over(struct pool *pool, struct span *run, void *keep)
{
    if (pool_bytes(pool, run->state) > *(const size_t *)keep)
        purge_run(pool, run, run->start);
}

/* The largest runs go first: they take the fewest calls, and best fit would use them last. If the
 * largest cannot be purged, the others still may. */
void oct_purge(struct pool *pool, enum run_state state, size_t keep)
{
    for (size_t before = SIZE_MAX;
         pool_bytes(pool, state) > keep && pool_bytes(pool, state) < before;) {
        struct span *run = oct_run_largest(pool, state);

        before = pool_bytes(pool, state);

        char *start = span_end(run) - min_size(before - keep, run->size);
        purge_run(pool, run, higher(run->start, align_down(start, HUGE_PAGE)));
    }
    if (pool_bytes(pool, state) > keep)
        oct_run_each(pool, state, purge_if_over, &keep);
    if (state == RUN_DIRTY)
        pool->stuck = pool_bytes(pool, state) > keep ? pool_bytes(pool, state) : 0;
}

static void trim_clean_run(struct pool *pool, struct span *run, void *context)
{
    (void)context;
    shed(pool, run, is_worth_unmapping(run, UNMAP_ON_TRIM), run->start, span_end(run));
}

void oct_purge_thoroughly(struct pool *pool, size_t keep)
{
    pool->density.dense = 0;
    oct_purge(pool, RUN_ZEROED, 0);
    oct_purge(pool, RUN_DIRTY, keep);
    oct_run_each(pool, RUN_CLEAN, trim_clean_run, NULL);
}

void oct_purge_span(struct span *span)
{
    struct pool *pool = span->pool;
    char *start = span->start;
    size_t size = span->size;

    unmark_segment(start);
    oct_huge_forget(pool, start, size);
    if (oct_os_decommit(start, size)) {
        add_clean(pool, start, size);
        return;
    }
    oct_map_purge(start, size);
    if (oct_os_unmap(start, size))
        pool->mapped -= size;
    else
        oct_run_add(pool, memset(start, 0, size), size, RUN_CLEAN);
}
