/* Two pools of clean runs, one of them below 2 GiB. */
#include "range.h"

#include "purge.h"

#define STEP (4 * MIB)

static struct pool pools[2];

struct pool *oct_range_pool(bool low)
{
    return &pools[low];
}

/* Steps grow with the pool, so that the mappings stay few. Low addresses are too scarce for that.
 */
static struct span *grow(struct pool *pool, size_t size, bool low)
{
    size_t step = oct_os_is_locked() ? 0
                  : low              ? STEP
                                     : clamp_size(pool->mapped / 4, STEP, 16 * STEP);

    for (step = max_size(size, round_up(step, mapping_unit()));; step = size) {
        char *start =
            low ? oct_os_map_low(step, mapping_unit()) : oct_os_map(step, mapping_unit(), true);
        struct span *run = start ? oct_pool_adopt(pool, start, step, true) : NULL;

        if (run || step == size)
            return run;
    }
}

struct span *oct_range_take(size_t size, bool low)
{
    struct pool *pool = &pools[low];
    struct span *span = NULL;

    size = round_up(size, mapping_unit());
    lock_acquire(&pool->lock);
    struct span *run = oct_run_best_fit(pool, RUN_CLEAN, size, SEGMENT_SIZE);
    bool is_zeros = OCT_PURGE_ZEROES;
    if (!run && (run = grow(pool, size, low)))
        is_zeros |= run->size == size; /* the new mapping, and no more */
    if (run && oct_map_commit(run->start + size) && (is_zeros || oct_os_zero(run->start, size))) {
        char *start = run->start;

        oct_run_cut(pool, run, start, size);
        span = oct_pool_hold(pool, start, size);
    }
    lock_release(&pool->lock);
    return span;
}

static bool is_committed(const char *segment)
{
    return LEAF_ENTRY(committed, segment, SEGMENT_SIZE);
}

static void note_committed(const char *start, size_t size, bool committed)
{
    for (size_t offset = 0; OCT_NEEDS_COMMIT && offset < size; offset += SEGMENT_SIZE)
        LEAF_ENTRY(committed, start + offset, SEGMENT_SIZE) = committed;
}

bool oct_range_commit_slow(const void *start, size_t size)
{
    const char *from = align_down(start, SEGMENT_SIZE);
    const char *to = align_up((const char *)start + size, SEGMENT_SIZE);

    while (from < to && is_committed(from))
        from += SEGMENT_SIZE;
    if (from < to && !oct_os_commit(from, distance(from, to)))
        return false;
    note_committed(from, distance(from, to), true);
    return true;
}

bool oct_range_decommit(char *start, size_t size)
{
    note_committed(start, size, false);
    return oct_os_decommit(start, size);
}

void oct_range_decommit_within(const void *start, size_t size)
{
    if (!OCT_NEEDS_COMMIT) {
        oct_os_purge_within(start, size);
        return;
    }

    char *from = align_up(start, mapping_unit()),
         *to = align_down((const char *)start + size, mapping_unit());
    if (from < to)
        oct_range_decommit(from, distance(from, to));
}

void oct_range_give(struct span *span)
{
    struct pool *pool = span->pool;

    note_committed(span->start, span->size, false);
    lock_acquire(&pool->lock);
    oct_purge_span(span);
    lock_release(&pool->lock);
}
