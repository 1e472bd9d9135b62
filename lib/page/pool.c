/* Choosing the memory for a span, and mapping more. */
#include "pool.h"

#include "base/check_hooks.h"
#include "huge.h"
#include "os/os.h"

#include <string.h>

/* A pool doubles between these steps: modest ones suit `ulimit -v`, emulators and 32 bits. */
#define FIRST_STEP   (512 * KIB)
#define LARGEST_STEP (sizeof(void *) == 8 ? 128 * MIB : 16 * MIB)

static char *map_range(size_t size, size_t alignment, bool sparse)
{
    char *start = oct_os_map(size, max_size(alignment, mapping_unit()), sparse);

    if (!start)
        return NULL;
    if (!oct_map_cover(start, size)) {
        oct_os_unmap(start, size);
        return NULL;
    }
    oct_huge_record(start, size, false);
    if (size >= HUGE_PAGE)
        oct_os_advise_huge(start, size, false);
    return start;
}

/* Maps a step more, and backs off to the least that will do. Returns the new clean run. */
static struct span *grow(struct pool *pool, const struct want *want)
{
    size_t least = round_up(want->size, mapping_unit());
    size_t size = max_size(least, clamp_size(2 * pool->mapped, FIRST_STEP, LARGEST_STEP));
    size_t alignment = size >= HUGE_PAGE ? HUGE_PAGE : mapping_unit();
    char *start;

    oct_resident_shed(pool);
    size = round_up(size, alignment);
    while (!(start = map_range(size, max_size(alignment, want->alignment), false))) {
        if (size == least && alignment == mapping_unit() && !oct_map_release_stock(least))
            return NULL;
        alignment = mapping_unit();
        size = max_size(least, round_up(size / 8, alignment));
    }
    pool->mapped += size;
    return oct_run_add(pool, start, size, SHELF_CLEAN);
}

/* Takes a range out of the chain of runs that `run` is part of. Returns how many bytes at its start
 * may not be zeros. */
static size_t claim(struct pool *pool, struct span *run, char *start, size_t size, enum touch touch)
{
    size_t dirty_bytes = 0;

    while (start < run->start)
        run = run_ending_at(pool, run->start);
    while (start >= span_end(run))
        run = span_at(span_end(run));
    for (size_t done = 0;; run = span_at(start + done)) {
        size_t piece = min_size(size - done, distance(start + done, span_end(run)));
        bool clean = run->shelf == SHELF_CLEAN;

        if (clean)
            oct_huge_consider(pool, run, start + done, piece, touch);
        oct_run_cut(pool, run, start + done, piece);
        done += piece;
        if (clean)
            oct_resident_take(pool, piece);
        else
            dirty_bytes = done;
        if (done == size) {
            resident_note_use(pool);
            return dirty_bytes;
        }
    }
}

struct span *oct_pool_hold(struct pool *pool, char *start, size_t size)
{
    struct span *span = span_at(start);

    span->start = start;
    span->pool = pool;
    ZONE_FIELDS_INIT(span);
    span->shift = 0;
    span->movable = false;
#if OCT_CHECKING
    span->checks = NULL;
    store_relaxed(span->entry.stamp.bits, 0);
#endif
    span_set_size(span, size);
    set_kind(start, KIND_HELD);
    return span;
}

/* The first run of the hole to use, in a pool that grows. Resident memory comes first. */
static struct span *choose_anywhere(struct pool *pool, struct want *want, size_t alignment)
{
    struct span *run = oct_run_best_fit(pool, SHELF_DIRTY, want->size, alignment);

    if (!run && want->or_less && (run = oct_run_largest(pool, SHELF_DIRTY)))
        want->size = min_size(want->size, run->size);
    if (run || want->only_dirty || !oct_resident_allows(want->size))
        return run;
    run = oct_run_best_fit(pool, SHELF_CLEAN, want->size, alignment);
    if (!run)
        run = grow(pool, want);

    struct span *dirty_below = run ? run_ending_at(pool, run->start) : NULL;
    return dirty_below ? dirty_below : run;
}

/* The same in a contiguous pool, where a fixed block in the wrong place would split the free space
 * for good. It reuses the place of another only where that adjoins a block. */
static struct span *choose_in_range(struct pool *pool, const struct want *want, size_t alignment)
{
    enum shelf shelf = want->movable ? SHELF_DIRTY : SHELF_LOW;
    struct span *run = oct_run_best_fit(pool, shelf, want->size, alignment);

    if (run && (want->movable || !run_ending_at(pool, run->start)))
        return run;
    if (want->size > pool_free(pool) || !oct_resident_allows(want->size))
        return NULL;
    run = want->movable ? oct_run_best_fit(pool, SHELF_CLEAN, want->size, alignment) : NULL;
    return run ? run : oct_run_lowest_fit(pool, want->size, alignment);
}

static struct span *choose(struct pool *pool, struct want *want, size_t alignment)
{
    return pool->base ? choose_in_range(pool, want, alignment)
                      : choose_anywhere(pool, want, alignment);
}

static enum touch touch_for(const struct want *want, size_t alignment)
{
    if (want->dense)
        return want->eager ? TOUCH_EAGER : TOUCH_DENSE;
    return want->size <= DENSE_SIZE && alignment <= want->size ? TOUCH_DENSE : TOUCH_UNKNOWN;
}

struct span *oct_pool_take(struct pool *pool, struct want *want)
{
    size_t alignment = max_size(want->alignment, SEGMENT_SIZE);
    struct span *run;

    while (!(run = choose(pool, want, alignment))) {
        if (want->or_else == 0 || want->only_dirty || want->or_else >= want->size)
            return NULL;
        want->size = want->or_else;
    }

    char *start = align_up(run->start, alignment);
    if (pool->base && want->movable) {
        char *end = run->start + oct_run_chain(pool, run->start, SIZE_MAX);

        start = align_down(end - want->size, alignment);
    }

    want->dirty_bytes = claim(pool, run, start, want->size, touch_for(want, alignment));

    struct span *span = oct_pool_hold(pool, start, want->size);
    span->movable = want->movable;
    return span;
}

static struct span *shelve_used(const struct span *span, char *start, size_t size)
{
    struct pool *pool = span->pool;

    return oct_run_add(pool, start, size, pool->base && !span->movable ? SHELF_LOW : SHELF_DIRTY);
}

static void withdraw(struct span *span)
{
    set_kind(span->start, KIND_NONE);
    store_relaxed(span->lock, NULL);
}

void oct_pool_give(struct span *span)
{
    if (OCT_CHECKING)
        oct_checked_span_ends(span);
    withdraw(span);
    shelve_used(span, span->start, span->size);
}

bool oct_pool_extend(struct span *span, size_t least, size_t most, bool dense)
{
    char *end = span_end(span);
    size_t room = oct_run_chain(span->pool, end, most - span->size);
    size_t size = span->size + room >= most ? most : least;

    if (span->size + room < least || !oct_resident_allows(size - span->size))
        return false;
    claim(span->pool, span_at(end), end, size - span->size, dense ? TOUCH_DENSE : TOUCH_UNKNOWN);
    span_set_size(span, size);
    return true;
}

void oct_pool_shorten(struct span *span, size_t size)
{
    size_t tail = span->size - size;

    span->size = size;
    if (tail > 0)
        shelve_used(span, span_end(span), tail);
}

/* The kernel moves huge pages whole only if they keep their offset, and grows only a range that is
 * one mapping, with one kind of advice. */
struct span *oct_pool_remap(struct span *span, size_t size, bool dense)
{
    struct pool *pool = span->pool;
    char *old_start = span->start;
    size_t old_size = span->size, lead = offset_in(old_start, HUGE_PAGE);
    size_t mapping_size = round_up(lead + size, HUGE_PAGE);
    bool huge = dense && oct_huge_suits(pool, size);

    size = mapping_size - lead;
    if (((uintptr_t)old_start | old_size) % mapping_unit() != 0 ||
        !oct_resident_allows(size - old_size))
        return NULL;
    oct_os_advise_huge(old_start, old_size, huge);
    oct_huge_record(old_start, old_size, huge);

    char *mapping = NULL;
    oct_resident_shed(pool);
    if (!oct_os_can_remap(old_start, old_size) ||
        !(mapping = map_range(mapping_size, HUGE_PAGE, false)))
        return NULL;

    /* Another thread may map the old place at once, so it leaves the map first. */
    unsigned kind = kind_at(old_start);
    withdraw(span);
    bool moved = oct_os_remap(old_start, old_size, mapping + lead, size);
    if (lead > 0)
        oct_os_unmap(mapping, lead);
    if (!moved) {
        span_publish(span, kind, &pool->lock);
        return NULL;
    }
    oct_huge_record(mapping + lead, size, huge);
    pool->mapped += size - old_size;
    oct_resident_take(pool, size - old_size);
    return oct_pool_hold(pool, mapping + lead, size);
}

struct span *oct_pool_slide(struct span *span, char *start)
{
    struct span saved;
    struct span *moved = span_at(start);

    withdraw(span);
    memcpy(&saved, span, sizeof saved);
    claim(saved.pool, shelve_used(&saved, saved.start, saved.size), start, saved.size,
          TOUCH_UNKNOWN);
    memmove(start, saved.start, saved.size);
    memcpy(moved, &saved, sizeof saved);
    moved->start = start;
    span_set_size(moved, saved.size);
    return moved;
}

struct span *oct_pool_cut_segment(struct span **held)
{
    struct span *segment = *held;
    size_t rest = segment->size - SEGMENT_SIZE;

    segment->size = SEGMENT_SIZE;
    *held = rest > 0 ? oct_pool_hold(segment->pool, span_end(segment), rest) : NULL;
    return segment;
}

void oct_pool_join(struct span *span, struct span *above)
{
    if (OCT_CHECKING)
        oct_checked_span_ends(above);
    withdraw(above);
    span->size += above->size;
}

bool oct_pool_open_range(struct pool *pool, size_t prefix, size_t size)
{
    char *mapping = map_range(round_up(prefix + size, mapping_unit()), 0, true);

    if (!mapping)
        return false;
    pool->base = pool->lowest_freed = mapping + prefix;
    pool->end = pool->base + size;
    pool->mapped = size;
    for (size_t i = 0; i < HINT_COUNT; i++)
        pool->hints[i] = pool->base;
    oct_run_add(pool, pool->base, size, SHELF_CLEAN);
    return true;
}

static void drop_run(struct pool *pool, struct span *run, void *context)
{
    (void)context;
    oct_run_cut(pool, run, run->start, run->size);
}

void oct_pool_close_range(struct pool *pool, char *mapping)
{
    size_t size = round_up(distance(mapping, pool->end), mapping_unit());

    oct_resident_forget(pool);
    for (enum shelf shelf = 0; shelf < SHELF_COUNT; shelf++)
        oct_run_each(pool, shelf, drop_run, NULL);
    oct_map_purge(mapping, size);
    if (!oct_os_unmap(mapping, size))
        oct_os_purge(mapping, size);
}

struct span *oct_pool_split(struct span *span, size_t size)
{
    size_t rest = span->size - size;

    span->size = size;
    return rest > 0 ? oct_pool_hold(span->pool, span_end(span), rest) : NULL;
}

struct span *oct_pool_adopt(struct pool *pool, char *start, size_t size)
{
    if (!oct_map_cover(start, size)) {
        oct_os_unmap(start, size);
        return NULL;
    }
    oct_huge_record(start, size, false);
    oct_os_advise_huge(start, size, false);
    pool->mapped += size;
    return oct_run_add(pool, start, size, SHELF_CLEAN);
}

void oct_pool_give_clean(struct span *span)
{
    struct pool *pool = span->pool;
    char *start = span->start;
    size_t size = span->size;

    withdraw(span);
    oct_map_purge(start, size);
    if (size >= 64 * MIB && oct_os_unmap(start, size)) {
        pool->mapped -= size;
        return;
    }
    if (!oct_os_purge(start, size))
        memset(start, 0, size);
    oct_run_add(pool, start, size, SHELF_CLEAN);
}
