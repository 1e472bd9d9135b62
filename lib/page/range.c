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
        struct span *run = start ? oct_pool_adopt(pool, start, step) : NULL;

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
    if (run || (run = grow(pool, size, low))) {
        char *start = run->start;

        oct_run_cut(pool, run, start, size);
        span = oct_pool_hold(pool, start, size);
    }
    lock_release(&pool->lock);
    return span;
}

void oct_range_give(struct span *span)
{
    struct pool *pool = span->pool;

    lock_acquire(&pool->lock);
    oct_purge_span(span);
    lock_release(&pool->lock);
}
