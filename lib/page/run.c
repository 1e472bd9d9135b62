/* The sets of free runs. */
#include "run.h"

#define EXACT_BUCKETS    32
#define TRIES_PER_BUCKET 4

/* Runs of under 32 segments have a bucket for each size; after that there are four to a doubling.
 */
static unsigned run_bucket(size_t size)
{
    size_t segments = size / SEGMENT_SIZE;

    if (segments < EXACT_BUCKETS)
        return (unsigned)segments;

    unsigned log = floor_log2(segments);
    size_t quarter = segments >> (log - 2) & 3;
    return (unsigned)min_size(EXACT_BUCKETS + 4 * (log - floor_log2(EXACT_BUCKETS)) + quarter,
                              RUN_BUCKETS - 1);
}

static uint32_t *count_of(struct pool *pool, size_t size)
{
    return &pool->run_counts[min_size(floor_log2(size / SEGMENT_SIZE), OCT_RUN_BUCKETS - 1)];
}

static struct span *file(struct pool *pool, char *start, size_t size, enum run_state state)
{
    struct run_set *set = &pool->runs[state];
    struct span *run = span_at(start);
    unsigned bucket = run_bucket(size);

    ASSERT(size > 0 && size % SEGMENT_SIZE == 0 && offset_in(start, SEGMENT_SIZE) == 0);
    run->size = size;
    run->pool = pool;
    run->state = (uint8_t)state;
    mark_segment(start, start, KIND_FREE, seal_of(pool));
    mark_segment(start + size - SEGMENT_SIZE, start, KIND_FREE, seal_of(pool));
    list_push(&set->buckets[bucket], &run->link);
    bit_set(set->occupied, bucket);
    set->bytes += size;
    ++*count_of(pool, size);
    return run;
}

/* The run keeps its marks. */
static void unfile(struct pool *pool, struct span *run)
{
    struct run_set *set = &pool->runs[run->state];
    unsigned bucket = run_bucket(run->size);

    ASSERT(run->pool == pool && set->bytes >= run->size && bit_test(set->occupied, bucket));
    list_remove(&run->link);
    if (!set->buckets[bucket])
        bit_clear(set->occupied, bucket);
    set->bytes -= run->size;
    --*count_of(pool, run->size);
}

struct span *oct_run_add(struct pool *pool, char *start, size_t size, enum run_state state)
{
    struct span *below = run_ending_at(pool, start);
    struct span *above = run_starting_at(pool, start + size);

    if (above && above->state == state) {
        unfile(pool, above);
        unmark_segment(start + size);
        size += above->size;
    }
    if (below && below->state == state) {
        unfile(pool, below);
        unmark_segment(start - SEGMENT_SIZE);
        start = below->start;
        size += below->size;
    }
    return file(pool, start, size, state);
}

void oct_run_cut(struct pool *pool, struct span *run, char *start, size_t size)
{
    char *run_start = run->start, *run_end = span_end(run), *end = start + size;
    enum run_state state = run->state;

    ASSERT(distance(run_start, start) + size <= run->size);
    unfile(pool, run);
    if (start == run_start)
        unmark_segment(start);
    else
        file(pool, run_start, distance(run_start, start), state);
    if (end == run_end)
        unmark_segment(end - SEGMENT_SIZE);
    else
        file(pool, end, distance(end, run_end), state);
}

struct span *oct_run_best_fit(const struct pool *pool, enum run_state state, size_t size,
                              size_t alignment)
{
    const struct run_set *set = &pool->runs[state];

    for (size_t bucket = run_bucket(size);
         (bucket = bits_next(set->occupied, bucket, RUN_BUCKETS, true)) < RUN_BUCKETS; bucket++) {
        const struct link *link = set->buckets[bucket];

        for (unsigned tries = 0; link && tries < TRIES_PER_BUCKET; link = link->next, tries++)
            if (run_room(span_of_link(link), alignment) >= size)
                return span_of_link(link);
    }
    return NULL;
}

struct span *oct_run_largest(const struct pool *pool, enum run_state state)
{
    size_t after = bits_after_last(pool->runs[state].occupied, RUN_BUCKETS, true);

    return after > 0 ? span_of_link(pool->runs[state].buckets[after - 1]) : NULL;
}

void oct_run_each(struct pool *pool, enum run_state state, run_visitor *visit, void *context)
{
    for (size_t bucket = 0; bucket < RUN_BUCKETS; bucket++) {
        for (struct link *link = pool->runs[state].buckets[bucket], *next; link; link = next) {
            next = link->next;
            visit(pool, span_of_link(link), context);
        }
    }
}
