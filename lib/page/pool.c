/* Choosing the memory for a span, and mapping more. */
#include "pool.h"

#include "base/check_hooks.h"
#include "huge.h"
#include "purge.h"

/* A pool grows by a quarter, between these steps: modest ones suit `ulimit -v` and 32 bits. */
#define FIRST_STEP   (512 * KIB)
#define LARGEST_STEP (sizeof(void *) == 8 ? 64 * MIB : 16 * MIB)
#define LOCKED_STEP  (64 * KIB) /* under mlockall, all that is mapped is resident */

#define WORTH_POPULATING (32 * KIB) /* git; and any program, where there are no huge pages */

struct span *oct_pool_adopt(struct pool *pool, char *start, size_t size, bool sparse)
{
    if (!oct_map_cover(start, size, sparse)) {
        oct_os_unmap(start, size);
        return NULL;
    }
    oct_huge_advise_new(start, size);
    pool->mapped += size;
    return oct_run_add(pool, start, size, RUN_CLEAN);
}

/* What is left over at the end of a step may never be used, so a step holds several such spans. */
static size_t next_step(const struct pool *pool, size_t wanted)
{
    if (oct_os_is_locked()) /* mappings that cannot merge must grow all the same */
        return OCT_UNMAPS_PARTS ? LOCKED_STEP
                                : clamp_size(pool->mapped / 8, LOCKED_STEP, LARGEST_STEP);
    if (pool->mapped == 0)
        return FIRST_STEP;
    return clamp_size(max_size(pool->mapped / 4, 8 * min_size(wanted, LARGEST_STEP)), HUGE_PAGE,
                      LARGEST_STEP);
}

static struct span *map_run(struct pool *pool, size_t least, size_t size, size_t alignment)
{
    char *start = oct_os_map_as_purged(size, alignment);

    if (!start)
        return NULL;
    if (OCT_NEEDS_COMMIT) /* it was committed only to refuse an absurd size */
        oct_os_decommit(start, size);
    if (pool->mapped > 0)
        oct_os_probe_locking(start);
    if (OCT_UNMAPS_PARTS && oct_os_is_locked() && size > least + LOCKED_STEP &&
        oct_os_unmap(start + least, size - least))
        size = least;
    return oct_pool_adopt(pool, start, size, false);
}

/* Maps a step more, and backs off to the least that will do. Returns the new clean run. */
static struct span *grow(struct pool *pool, size_t wanted, size_t alignment)
{
    if (!is_power_of_two(alignment)) {
        wanted += alignment;
        alignment = SEGMENT_SIZE;
    }

    size_t least = round_up(wanted, mapping_unit()),
           size = max_size(least, next_step(pool, wanted));
    size_t unit =
        OCT_HAS_HUGE_PAGES && size >= HUGE_PAGE && !oct_os_is_locked() ? HUGE_PAGE : mapping_unit();
    struct span *run;

    size = round_up(size, max_size(unit, MAPPING_GRAIN));
    while (!(run = map_run(pool, least, size, max_size(unit, alignment)))) {
        if (size == least && unit == mapping_unit() && !oct_map_release_stock(least))
            return NULL;
        unit = mapping_unit();
        size = max_size(least, round_up(size / 8, unit));
    }
    return run;
}

/* Turns clean memory into a zeroed run, if the pool may have more huge pages. */
static bool add_huge_pages(struct pool *pool)
{
    size_t size = oct_huge_step(pool);
    struct span *run = size > 0 ? oct_run_best_fit(pool, RUN_CLEAN, HUGE_PAGE, HUGE_PAGE) : NULL;

    if (size == 0 || (!run && !(run = grow(pool, size, HUGE_PAGE))))
        return false;

    char *start = align_up(run->start, HUGE_PAGE);
    size = min_size(size, round_down(run_room(run, HUGE_PAGE), HUGE_PAGE));
    oct_run_cut(pool, run, start, size);
    oct_run_add(pool, start, size, RUN_ZEROED);
    oct_huge_advise(start, size, true);
    oct_resident_add(size);
    return true;
}

static struct span *fit(const struct pool *pool, enum run_state state, struct want *want)
{
    struct span *run = oct_run_best_fit(pool, state, want->size, want->alignment);

    if (run || !want->or_less || want->or_else == 0 || !(run = oct_run_largest(pool, state)))
        return run;

    size_t room = min_size(run_room(run, want->alignment), want->size);
    if (room < want->or_else)
        return NULL;
    want->size = room - room % want->or_else;
    return run;
}

static struct span *fit_in_huge_pages(struct pool *pool, struct want *want)
{
    if (!OCT_HAS_HUGE_PAGES || want->alignment > want->size)
        return NULL;
    if (!want->dense && (want->size >= HUGE_PAGE || !oct_huge_may_guess(pool, want->size)))
        return NULL;

    struct span *run = fit(pool, RUN_ZEROED, want);
    if (!run && add_huge_pages(pool))
        run = fit(pool, RUN_ZEROED, want);
    return run;
}

/* Resident memory comes first. */
static struct span *choose(struct pool *pool, struct want *want)
{
    struct span *run = fit(pool, RUN_DIRTY, want);

    if (run || want->only_dirty || (run = fit_in_huge_pages(pool, want)) ||
        !oct_resident_allows(want->size))
        return run;
    if (OCT_HAS_HUGE_PAGES && want->size >= HUGE_PAGE && oct_huge_step(pool) > 0)
        want->alignment = max_size(want->alignment, HUGE_PAGE);
    run = oct_run_best_fit(pool, RUN_CLEAN, want->size, want->alignment);
    if (!run && !OCT_HAS_PAGING) {
        oct_purge_thoroughly(pool, 0); /* the host's malloc may merge what we cannot */
        run = oct_run_best_fit(pool, RUN_CLEAN, want->size, want->alignment);
    }
    if (!run)
        run = grow(pool, want->size, want->alignment);
    return run && oct_os_commit(first_multiple(run->start, want->alignment), want->size) ? run
                                                                                         : NULL;
}

static void cut_from_run(struct pool *pool, struct span *run, char *start, size_t size)
{
    if (run->state == RUN_CLEAN)
        oct_resident_add(size);
    oct_run_cut(pool, run, start, size);
    pool->stuck = min_size(pool->stuck, pool_bytes(pool, RUN_DIRTY));
}

static void populate(char *start, size_t size, bool dense)
{
    char *from = align_up(start, oct_os_page_size()),
         *to = align_down(start + size, oct_os_page_size());

    if (from < to && dense && size >= WORTH_POPULATING)
        oct_os_populate(from, distance(from, to));
    else
        oct_os_populate_if_locked(start, size);
}

struct span *oct_pool_hold(struct pool *pool, char *start, size_t size)
{
    struct span *span = span_at(start);

    span->start = start;
    span->pool = pool;
    span->size_class = span->shift = span->colour = 0;
    span->zeroed = false;
    ZONE_FIELDS_INIT(span);
#if OCT_CHECKING
    CHECK_SPAN_INIT(span);
#endif
    span_set_size(span, size);
    set_kind(start, KIND_HELD);
    return span;
}

/* A block with spare room is sure to use only `or_else` bytes. */
static void judge_density(struct pool *pool, const struct want *want, char *start, bool is_huge)
{
    if (want->dense)
        pool->density.dense += want->size;
    else if (want->size >= HUGE_PAGE && want->or_else > 0)
        oct_huge_offer(pool, start, start + want->or_else, start + want->size);
    else if (is_huge || !want->is_metadata)
        oct_huge_watch(pool, start, want->size, is_huge);
}

struct span *oct_pool_take(struct pool *pool, struct want *want)
{
    struct span *run;

    want->alignment = max_size(want->alignment, SEGMENT_SIZE);
    while (!(run = choose(pool, want))) {
        if (want->or_else == 0 || want->only_dirty || want->or_else >= want->size)
            return NULL;
        want->size = want->or_else;
    }

    char *start = first_multiple(run->start, want->alignment);
    enum run_state state = run->state;
    want->dirty_bytes = state == RUN_DIRTY || !OCT_PURGE_ZEROES ? want->size : 0;
    cut_from_run(pool, run, start, want->size);
    if (state != RUN_DIRTY) {
        if (OCT_HAS_HUGE_PAGES)
            judge_density(pool, want, start, state == RUN_ZEROED);
        populate(start, want->size, want->dense && want->size > want->or_else);
    }

    struct span *span = oct_pool_hold(pool, start, want->size);
    span->zeroed = want->dirty_bytes == 0;
    return span;
}

static void withdraw(struct span *span)
{
    ASSERT(kind_at(span->start) > KIND_FREE);
    if (OCT_CHECKING)
        oct_checked_span_ends(span);
    for (size_t offset = SEGMENT_SIZE; span->size_class != 0 && offset < span->size;
         offset += SEGMENT_SIZE)
        unmark_segment(span->start + offset);
    unmark_segment(span->start);
}

/* Where a page is larger than a segment, the span may have held up the purge of a page's worth. */
void oct_pool_give(struct span *span)
{
    span->pool->stuck = excess(span->pool->stuck, mapping_unit() - SEGMENT_SIZE);
    withdraw(span);
    oct_run_add(span->pool, span->start, span->size, RUN_DIRTY);
}

/* Zeroed runs are kept for dense spans. */
bool oct_pool_extend(struct span *span, size_t least, size_t most)
{
    char *end = span_end(span);
    size_t size = span->size;

    for (const struct span *run; size < most &&
                                 (run = run_starting_at(span->pool, span->start + size)) &&
                                 run->state != RUN_ZEROED;)
        size += run->size;
    if (size < least)
        return false;
    size = size >= most ? most : least;
    if (!oct_resident_allows(size - span->size) || !oct_os_commit(end, size - span->size))
        return false;
    for (char *next = end, *last = span->start + size; next < last;) {
        char *start = next;

        next = lower(span_end(span_at(start)), last);
        span->zeroed = OCT_PURGE_ZEROES && span_at(start)->state == RUN_CLEAN &&
                       (span->zeroed || start == end);
        cut_from_run(span->pool, span_at(start), start, distance(start, next));
    }
    populate(end, size - span->size, false);
    span_set_size(span, size);
    return true;
}

void oct_pool_shorten(struct span *span, size_t size)
{
    size_t tail = span->size - size;

    span->size = size;
    if (tail > 0)
        oct_run_add(span->pool, span_end(span), tail, RUN_DIRTY);
}

/* The kernel moves huge pages whole only if they keep their offset, and grows only a range that is
 * one mapping, with one kind of advice. */
struct span *oct_pool_remap(struct span *span, size_t size)
{
    struct pool *pool = span->pool;
    char *old_start = span->start;
    size_t unit = oct_os_is_locked() ? mapping_unit() : HUGE_PAGE;
    size_t old_size = span->size, offset = offset_in(old_start, unit);
    size_t mapping_size = round_up(offset + size, unit);

    size = mapping_size - offset;
    if (!OCT_HAS_REMAP || ((uintptr_t)old_start | old_size) % mapping_unit() != 0 ||
        !oct_resident_allows(size - old_size))
        return NULL;
    oct_huge_advise_new(old_start, old_size);

    char *mapping =
        oct_os_can_remap(old_start, old_size) ? oct_os_map(mapping_size, unit, false) : NULL;
    if (!mapping)
        return NULL;
    if (!oct_map_cover(mapping, mapping_size, false)) {
        oct_os_unmap(mapping, mapping_size);
        return NULL;
    }

    /* Another thread may map the old place at once, so it leaves the map first. */
    unsigned kind = kind_at(old_start);
    unmark_segment(old_start);
    bool moved = oct_os_remap(old_start, old_size, mapping + offset, size);
    if (offset > 0)
        oct_os_unmap(mapping, offset);
    if (!moved) {
        span_publish(span, kind, &pool->lock);
        return NULL;
    }
    oct_huge_moved(pool, old_start, old_size, mapping + offset, size);
    pool->mapped += size - old_size;
    oct_resident_add(size - old_size);
    return oct_pool_hold(pool, mapping + offset, size);
}

struct span *oct_pool_split(struct span *span, size_t size)
{
    size_t rest = span->size - size;

    ASSERT(kind_at(span->start) == KIND_HELD && size > 0 && size <= span->size);
    span->size = size;
    return rest > 0 ? oct_pool_hold(span->pool, span_end(span), rest) : NULL;
}

void oct_pool_join(struct span *span, struct span *above)
{
    ASSERT(span_end(span) == above->start && span->pool == above->pool);
    withdraw(above);
    span->size += above->size;
}
