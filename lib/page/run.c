/* The shelves of free runs. */
#include "run.h"

#define TRIES_PER_BIN 4

static void mark(char *segment, char *run_start, const struct pool *pool)
{
    struct span *span = span_at(segment);

    span->start = run_start;
    store_relaxed(span->lock, seal_of(pool));
    set_kind(segment, KIND_FREE);
}

static void unmark(const char *segment)
{
    set_kind(segment, KIND_NONE);
    store_relaxed(span_at(segment)->lock, NULL);
}

static void enter_bin(struct shelf_bins *shelf, struct span *run)
{
    unsigned bin = run_bin(run->size);

    list_push(&shelf->bins[bin], &run->link);
    bit_set(shelf->occupied, bin);
    shelf->bytes += run->size;
}

static void leave_bin(struct shelf_bins *shelf, struct span *run)
{
    unsigned bin = run_bin(run->size);

    list_remove(&run->link);
    if (!shelf->bins[bin])
        bit_clear(shelf->occupied, bin);
    shelf->bytes -= run->size;
}

static struct span *shelve(struct pool *pool, char *start, size_t size, enum shelf shelf)
{
    struct span *run = span_at(start);

    run->size = size;
    run->pool = pool;
    run->shelf = (uint8_t)shelf;
    mark(start, start, pool);
    mark(start + size - SEGMENT_SIZE, start, pool);
    enter_bin(&pool->shelves[shelf], run);
    return run;
}

struct span *oct_run_add(struct pool *pool, char *start, size_t size, enum shelf shelf)
{
    struct span *below = run_ending_at(pool, start);
    struct span *above = run_starting_at(pool, start + size);

    if (pool->base)
        pool->lowest_freed = lower(pool->lowest_freed, start);
    if (above && above->shelf == shelf) {
        leave_bin(&pool->shelves[shelf], above);
        unmark(start + size);
        size += above->size;
    }
    if (below && below->shelf == shelf) {
        leave_bin(&pool->shelves[shelf], below);
        unmark(start - SEGMENT_SIZE);
        start = below->start;
        size += below->size;
    }
    return shelve(pool, start, size, shelf);
}

void oct_run_cut(struct pool *pool, struct span *run, char *start, size_t size)
{
    char *run_start = run->start, *run_end = span_end(run), *end = start + size;
    enum shelf shelf = run->shelf;

    leave_bin(&pool->shelves[shelf], run);
    if (start == run_start)
        unmark(start);
    else
        shelve(pool, run_start, distance(run_start, start), shelf);
    if (end == run_end)
        unmark(end - SEGMENT_SIZE);
    else
        shelve(pool, end, distance(end, run_end), shelf);
}

/* What a block needs of a hole that starts at `start`. */
static size_t padded(const char *start, size_t size, size_t alignment)
{
    return size + (-(uintptr_t)start & (alignment - 1));
}

struct span *oct_run_best_fit(const struct pool *pool, enum shelf shelf, size_t size,
                              size_t alignment)
{
    const struct shelf_bins *bins = &pool->shelves[shelf];

    for (size_t bin = run_bin(size);
         (bin = bits_next(bins->occupied, bin, BIN_COUNT, true)) < BIN_COUNT; bin++) {
        const struct link *link = bins->bins[bin];

        for (unsigned tries = 0; link && tries < TRIES_PER_BIN; link = link->next, tries++) {
            struct span *run = span_of_link(link);

            if (run->size >= padded(run->start, size, alignment))
                return run;
        }
    }
    return NULL;
}

struct span *oct_run_largest(const struct pool *pool, enum shelf shelf)
{
    size_t after = bits_after_last(pool->shelves[shelf].occupied, BIN_COUNT, true);

    return after > 0 ? span_of_link(pool->shelves[shelf].bins[after - 1]) : NULL;
}

size_t oct_run_chain(const struct pool *pool, const char *start, size_t enough)
{
    size_t length = 0;

    for (const struct span *run; length < enough && (run = run_starting_at(pool, start + length));)
        length += run->size;
    return length;
}

/* The start of the first hole that ends above `address`, or the end of the pool. An address inside
 * a run leads to the run's last segment, which leads to its first. */
static char *hole_from(const struct pool *pool, char *address)
{
    while (address < pool->end && kind_at(address) != KIND_FREE)
        address += SEGMENT_SIZE;
    if (address == pool->end)
        return address;
    address = span_at(address)->start;
    for (const struct span *below; (below = run_ending_at(pool, address));)
        address = below->start;
    return address;
}

struct span *oct_run_lowest_fit(struct pool *pool, size_t size, size_t alignment)
{
    size_t order = min_size(floor_log2(size / SEGMENT_SIZE), HINT_COUNT - 1);
    bool hint_holds = true;

    for (size_t i = 0; i < HINT_COUNT; i++)
        pool->hints[i] = lower(pool->hints[i], pool->lowest_freed);
    pool->lowest_freed = pool->end;

    for (char *hole = hole_from(pool, pool->hints[order]); hole < pool->end;) {
        size_t need = padded(hole, size, alignment);
        size_t length = oct_run_chain(pool, hole, need);

        if (hint_holds)
            pool->hints[order] = hole;
        if (length >= need)
            return span_at(hole);
        hint_holds = hint_holds && length < SEGMENT_SIZE << order;
        hole = hole_from(pool, hole + length);
    }
    return NULL;
}

static void measure_hole(struct pool *pool, struct span *run, void *context)
{
    size_t *largest = context;

    if (!run_ending_at(pool, run->start))
        *largest = max_size(*largest, oct_run_chain(pool, run->start, SIZE_MAX));
}

size_t oct_run_largest_hole(const struct pool *pool)
{
    size_t largest = 0;

    for (enum shelf shelf = 0; shelf < SHELF_COUNT; shelf++)
        oct_run_each((struct pool *)pool, shelf, measure_hole, &largest);
    return largest;
}

void oct_run_each(struct pool *pool, enum shelf shelf, run_visitor *visit, void *context)
{
    for (size_t bin = 0; bin < BIN_COUNT; bin++) {
        for (struct link *link = pool->shelves[shelf].bins[bin], *next; link; link = next) {
            next = link->next;
            visit(pool, span_of_link(link), context);
        }
    }
}
