/* Giving memory back. */
#include "resident.h"

#include "huge.h"
#include "os/options.h"
#include "os/os.h"

/* The pools that hold more than a little share these two. */
#define BASE_ALLOWANCE (40 * MIB)
#define LARGEST_BONUS  (512 * MIB)

#define SOON_MS   2000 /* memory wanted again within this time should have been kept */
#define REVIEW_MS 5000 /* a bonus loses the part that went unused for this long */
#define ROUND_MS  1000

/* Unmapping splits a mapping, and a process may have only 65,530: so short runs stay mapped. */
#define UNMAP_ALWAYS  (256 * MIB)
#define UNMAP_TO_GROW (16 * MIB)
#define UNMAP_ON_TRIM MIB

#define WORTH_DESCRIPTORS MIB /* a purge of this size takes a few pages of descriptors along */

static atomic_size_t resident, peak;
static atomic_uint sharing_pools;
static atomic_uint last_round_at;
atomic_uint oct_resident_bonus_is_held;

size_t oct_resident_bytes(void)
{
    return load_relaxed(resident);
}

size_t oct_resident_peak(void)
{
    return load_relaxed(peak);
}

bool oct_resident_allows(size_t size)
{
    size_t limit = load_relaxed(oct_options.limit);

    return limit == 0 || size <= excess(limit, load_relaxed(resident));
}

static size_t share_of(size_t total)
{
    return total / max_size(load_relaxed(sharing_pools), 1);
}

static void call_for_a_round(void)
{
    if (!load_relaxed(oct_resident_bonus_is_held))
        store_relaxed(oct_resident_bonus_is_held, true);
}

bool oct_resident_begin_round(void)
{
    uint32_t now = oct_os_milliseconds();

    if (now - load_relaxed(last_round_at) < ROUND_MS)
        return false;
    store_relaxed(last_round_at, now);
    return atomic_exchange(&oct_resident_bonus_is_held, false);
}

static void learn_from_refill(struct retention *retention, size_t size)
{
    uint32_t now = oct_os_milliseconds();

    if (now - retention->purged_at > SOON_MS) {
        retention->purged = 0;
        return;
    }
    size = min_size(size, retention->purged);
    retention->purged -= size;
    retention->bonus =
        min_size(retention->bonus + 2 * min_size(size, LARGEST_BONUS), share_of(LARGEST_BONUS));
    retention->least_idle = 0;
    retention->reviewed_at = now;
    call_for_a_round();
}

void oct_resident_add(size_t size)
{
    size_t now = atomic_fetch_add_explicit(&resident, size, memory_order_relaxed) + size;
    size_t most = load_relaxed(peak);

    while (now > most && !atomic_compare_exchange_weak(&peak, &most, now))
        continue;
}

void oct_resident_subtract(size_t size)
{
    atomic_fetch_sub_explicit(&resident, size, memory_order_relaxed);
}

void oct_resident_take(struct pool *pool, size_t size)
{
    oct_resident_add(size);
    if (!pool->retention.sharing && pool_used(pool) > 2 * LEAST_ALLOWANCE) {
        pool->retention.sharing = true;
        atomic_fetch_add(&sharing_pools, 1);
    }
    if (pool->retention.purged > 0)
        learn_from_refill(&pool->retention, size);
}

void oct_resident_forget(struct pool *pool)
{
    atomic_fetch_sub(&resident, pool_used(pool) + pool_idle(pool));
    atomic_fetch_sub(&sharing_pools, pool->retention.sharing);
}

/* Purges the whole pages of a range. Where that cuts into a huge page, the kernel is told not to
 * put it together again. */
static bool purge_pages(char *from, char *to)
{
    if (offset_in(from, HUGE_PAGE) != 0)
        oct_huge_set(from, 1, false);
    if (offset_in(to, HUGE_PAGE) != 0)
        oct_huge_set(to - 1, 1, false);
    return oct_os_purge(from, distance(from, to));
}

static char *clean_start_below(const struct pool *pool, char *address)
{
    const struct span *run = run_ending_at(pool, address);

    return run && run->shelf == SHELF_CLEAN ? run->start : address;
}

static char *clean_end_above(const struct pool *pool, char *address)
{
    const struct span *run = run_starting_at(pool, address);

    return run && run->shelf == SHELF_CLEAN ? span_end(run) : address;
}

static void unmap_run(struct pool *pool, struct span *run)
{
    char *start = align_up(run->start, oct_os_page_size());
    size_t size = distance(start, align_down(span_end(run), oct_os_page_size()));

    /* Another thread may map the range at once, so it leaves the map first. */
    oct_run_cut(pool, run, start, size);
    oct_map_purge(start, size);
    if (oct_os_unmap(start, size))
        pool->mapped -= size;
    else
        oct_run_add(pool, start, size, SHELF_CLEAN);
}

/* Unmaps a clean run if it is long, or if no span follows it: that splits no mapping, and short
 * runs would pile up between the holes. Returns whether it tried. */
static bool unmap_if_worthwhile(struct pool *pool, struct span *run, size_t long_enough)
{
    size_t page = oct_os_page_size();
    bool worthwhile = !pool->base && align_up(run->start, page) < align_down(span_end(run), page) &&
                      (run->size >= long_enough || kind_at(span_end(run)) == KIND_NONE);

    if (worthwhile)
        unmap_run(pool, run);
    return worthwhile;
}

static void shed_run(struct pool *pool, struct span *run, void *context)
{
    (void)context;
    unmap_if_worthwhile(pool, run, UNMAP_TO_GROW);
}

/* What cannot be unmapped must double before the runs are gone through again. */
void oct_resident_shed(struct pool *pool)
{
    const struct shelf_bins *clean = &pool->shelves[SHELF_CLEAN];
    size_t *unshed = &pool->retention.unshed;

    *unshed = min_size(*unshed, clean->bytes);
    if (clean->bytes > UNMAP_ALWAYS && clean->bytes / 2 > *unshed) {
        oct_run_each(pool, SHELF_CLEAN, shed_run, NULL);
        *unshed = clean->bytes;
    }
}

/* A free run needs only the descriptors at its two ends. */
static void purge_inner_descriptors(const char *start, size_t size)
{
    oct_map_purge(start + SEGMENT_SIZE, excess(size, 2 * SEGMENT_SIZE));
}

/* Makes a dirty run clean from `start` on. The purge takes in clean neighbours as far as the next
 * huge page, which lets the kernel use one there again. What shares a page with a block in use
 * cannot be purged, and stays dirty. Returns false if the system refuses. */
static bool clean_run(struct pool *pool, struct span *run, char *start)
{
    size_t page = oct_os_page_size();
    char *end = span_end(run);
    char *floor = start == run->start ? clean_start_below(pool, start) : start;
    char *from = align_up(higher(floor, align_down(start, HUGE_PAGE)), page);
    char *to = align_down(lower(clean_end_above(pool, end), align_up(end, HUGE_PAGE)), page);

    start = higher(start, from);
    end = lower(end, to);
    if (start >= end)
        return true;
    if (!purge_pages(from, to))
        return false;

    size_t size = distance(start, end);
    oct_run_cut(pool, run, start, size);
    run = oct_run_add(pool, start, size, SHELF_CLEAN);
    atomic_fetch_sub_explicit(&resident, size, memory_order_relaxed);
    if (run->size >= UNMAP_ALWAYS && !pool->base)
        unmap_run(pool, run);
    else if (size >= WORTH_DESCRIPTORS)
        purge_inner_descriptors(start, size);
    return true;
}

static void clean_if_over(struct pool *pool, struct span *run, void *context)
{
    if (pool_idle(pool) > *(const size_t *)context)
        clean_run(pool, run, run->start);
}

/* The largest runs go first: they take the fewest calls, and best fit would use them last. Where
 * pages are larger than segments, the largest may have no page to itself while others do. */
static void purge_down_to(struct pool *pool, size_t keep)
{
    for (size_t before = SIZE_MAX; pool_idle(pool) > keep && pool_idle(pool) < before;) {
        struct span *run = oct_run_largest(pool, SHELF_DIRTY);
        struct span *low = oct_run_largest(pool, SHELF_LOW);

        if (!run || (low && low->size > run->size))
            run = low;
        before = pool_idle(pool);

        size_t wanted = max_size(before - keep, 2 * oct_os_page_size());
        char *start = span_end(run) - min_size(wanted, run->size);
        if (!clean_run(pool, run, higher(run->start, align_down(start, HUGE_PAGE))))
            return;
    }
    if (pool_idle(pool) > keep) {
        oct_run_each(pool, SHELF_DIRTY, clean_if_over, &keep);
        oct_run_each(pool, SHELF_LOW, clean_if_over, &keep);
    }
}

/* If a whole period has passed with no review, the heap was asleep, and all of the bonus goes. */
static void decay_bonus(struct retention *retention, size_t idle)
{
    uint32_t now = oct_os_milliseconds(), elapsed = now - retention->reviewed_at;

    if (elapsed >= REVIEW_MS) {
        retention->bonus =
            elapsed >= 2 * REVIEW_MS ? 0 : excess(retention->bonus, retention->least_idle);
        retention->least_idle = idle;
        retention->reviewed_at = now;
    }
    call_for_a_round();
}

void oct_resident_watch_bonus(const struct pool *pool)
{
    if (pool->retention.bonus > 0)
        call_for_a_round();
}

size_t oct_resident_room(const struct pool *pool)
{
    return excess(share_of(BASE_ALLOWANCE) + pool->retention.bonus, pool_idle(pool));
}

void oct_resident_review(struct pool *pool)
{
    struct retention *retention = &pool->retention;
    size_t idle = pool_idle(pool);
    size_t earned = LEAST_ALLOWANCE + pool_used(pool) / 4;

    if (retention->bonus > 0)
        decay_bonus(retention, idle);
    retention->stuck = min_size(retention->stuck, idle);
    if (idle <= earned + retention->bonus || idle <= retention->stuck + retention->stuck / 16 ||
        (uint64_t)(idle - earned - retention->bonus) * max_size(load_relaxed(sharing_pools), 1) <=
            BASE_ALLOWANCE)
        return;

    /* A heap that shrinks by more than its bonus is not going round in a cycle that the bonus could
     * serve. What is purged comes off the bonus, so the whole of it soon goes. */
    size_t base = earned + share_of(BASE_ALLOWANCE);
    retention->bonus =
        excess(retention->bonus, 2 * excess(idle, base + retention->bonus) + base / 4);
    purge_down_to(pool, base / 4 * 3 + retention->bonus);
    retention->stuck = pool_idle(pool) > base + retention->bonus ? pool_idle(pool) : 0;
    retention->purged = min_size(retention->purged + (idle - pool_idle(pool)), LARGEST_BONUS);
    retention->purged_at = oct_os_milliseconds();
}

/* A clean run is resident after all where it shares a huge page with a block. */
static void trim_clean_run(struct pool *pool, struct span *run, void *context)
{
    size_t page = oct_os_page_size();
    char *from = align_up(run->start, page), *to = align_down(span_end(run), page);

    (void)context;
    if (from < to && (is_huge(from) || is_huge(to - 1)))
        purge_pages(from, to);
    if (!unmap_if_worthwhile(pool, run, UNMAP_ON_TRIM))
        purge_inner_descriptors(run->start, run->size);
}

void oct_resident_trim(struct pool *pool, size_t keep)
{
    pool->retention.bonus = pool->retention.purged = 0;
    purge_down_to(pool, keep);
    oct_run_each(pool, SHELF_CLEAN, trim_clean_run, NULL);
}
