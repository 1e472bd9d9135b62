/* A thread cache's slow paths, and how it spends its grant. Each part grows when it runs empty or
 * full, so that a quiet thread holds little. */
#include "cache.h"

#include "os/report.h"
#include "small.h"
#include "tick.h"

#define LEAST_GRANT (12 * KIB) /* whatever the budget says: 1,000 threads come to 12M */

#define RENEWAL_PERIOD 16 /* slow paths, while it needs no more (pipeline-kilo) */

/* A magazine's limit doubles between these. */
#define FIRST_LIMIT    16
#define FIRST_BYTES    (16 * KIB)
#define MAGAZINE_SLOTS 512 /* batch-same-s */
#define UNEARNED_SLOTS 256
#define MAGAZINE_BYTES (512 * KIB) /* churn-kilo-s */

/* A magazine sees only its own frees repeated. While it is this small, the last few may have gone
 * past it, so free asks the slab too. */
#define UNTRUSTED_LIMIT 4

/* A thread that only frees large blocks passes them on in batches of this size (pipeline-large). */
#define LARGE_BATCH MIB

#define RESTOCK_BYTES (4 * MIB) /* the most that a thread takes from the large depot at once */

void oct_cache_finish(void)
{
    tick_if_due();

    void *block =
        UNLIKELY(load_relaxed(oct_freed_twice)) ? atomic_exchange(&oct_freed_twice, NULL) : NULL;
    if (block)
        oct_fault(OCT_ERROR_DOUBLE_FREE, block, "this block was freed twice, some time ago");
}

/* ---- The grant ---- */

static size_t charge_of(const struct cache *cache, unsigned size_class)
{
    const struct magazine *magazine = &cache->magazines[size_class];

    return oct_magazine_charge(magazine, size_class, magazine->limit);
}

/* For a moment the blocks are in two places. With no limit, the magazine shows none to a spy. */
static bool flush(struct magazine *magazine, unsigned size_class, size_t count)
{
    size_t limit = magazine->limit;

    magazine->limit = 0;
    bool kept = oct_small_flush(size_class, magazine->slots, count);
    oct_magazine_drop_oldest(magazine, count);
    atomic_thread_fence(memory_order_release);
    magazine->limit = limit;
    return kept;
}

static void set_limit(struct cache *cache, unsigned size_class, size_t limit)
{
    struct magazine *magazine = &cache->magazines[size_class];

    if (magazine->count > limit)
        flush(magazine, size_class, magazine->count - limit);
    cache->charge -= charge_of(cache, size_class);
    oct_magazine_set_limit(magazine, size_class, limit);
    cache->charge += charge_of(cache, size_class);
}

static void set_earned(struct cache *cache, unsigned size_class, size_t earned)
{
    if (cache->magazines[size_class].earned == earned)
        return;
    cache->charge -= charge_of(cache, size_class);
    cache->magazines[size_class].earned = (uint16_t)earned;
    cache->charge += charge_of(cache, size_class);
}

static void set_large_limit(struct cache *cache, size_t limit)
{
    cache->charge += limit - cache->large.limit;
    cache->large.limit = limit;
    oct_large_give(large_cache_evict(&cache->large, limit));
}

/* Halves the part that costs most, if that is above `least`. */
static bool halve_dearest(struct cache *cache, size_t least)
{
    size_t most = cache->large.limit;
    unsigned dearest = KIND_LARGE;

    for (unsigned size_class = MIN_SHIFT; size_class < FIRST_MEDIUM_CLASS; size_class++) {
        if (cache->magazines[size_class].limit > 0 && charge_of(cache, size_class) > most) {
            most = charge_of(cache, size_class);
            dearest = size_class;
        }
    }
    if (most <= least)
        return false;
    if (dearest == KIND_LARGE)
        set_large_limit(cache, most / 2);
    else
        set_limit(cache, dearest, cache->magazines[dearest].limit / 2);
    return true;
}

/* Asks for `extra` bytes more than the charge, and returns how many it got. The share falls as
 * other threads take theirs, and the cache then shrinks to fit. */
static size_t renew_grant(struct cache *cache, size_t extra)
{
    size_t before = cache->granted;

    if (oct_budget_grant_at_least(&cache->granted, LEAST_GRANT, cache->charge + extra) > before)
        oct_thread.tick_is_due = true;
    while (cache->charge > cache->granted)
        halve_dearest(cache, 0);
    return cache->granted - cache->charge;
}

/* Where the grant is spent, a magazine grows only at the cost of a far dearer part. */
static void widen(struct cache *cache, unsigned size_class, size_t least)
{
    const struct magazine *magazine = &cache->magazines[size_class];
    size_t size = oct_classes[size_class].size, limit = magazine->limit;
    size_t wider = min_size(max_size(2 * limit, least), MAGAZINE_SLOTS);

    if (wider * size > MAGAZINE_BYTES || wider > (size_t)magazine->earned + UNEARNED_SLOTS)
        wider = limit;
    if (wider == limit && cache->charge <= cache->granted &&
        ++cache->renewals_skipped % RENEWAL_PERIOD != 0)
        return;

    size_t charge = oct_magazine_charge(magazine, size_class, wider);
    size_t extra = charge - charge_of(cache, size_class);
    if (renew_grant(cache, extra) < extra && !halve_dearest(cache, 2 * charge))
        return;
    if (wider > limit && magazine->limit == limit && cache->charge + extra <= cache->granted)
        set_limit(cache, size_class, wider);
}

/* While the arena grows, no large blocks should lie unused. */
static void heed_growth(struct cache *cache)
{
    unsigned growths = load_relaxed(this_arena()->growths);

    if (UNLIKELY(cache->growths_seen != growths)) {
        cache->growths_seen = growths;
        set_large_limit(cache, 0);
    }
}

/* ---- Spans for the zones ---- */

struct span *oct_span_take(struct want *want)
{
    struct arena *arena = this_arena();

    arena_lock(arena);
    struct span *span = oct_arena_take(arena, want);
    oct_arena_unlock(arena);
    if (oct_thread.cache != &oct_no_cache)
        heed_growth(oct_thread.cache);
    tick_if_due();
    return span;
}

void oct_span_give(struct span *span)
{
    struct arena *arena = arena_of(span);

    arena_lock(arena);
    oct_pool_give(span);
    oct_arena_unlock(arena);
    tick_if_due();
}

/* ---- Small blocks ---- */

void *oct_cache_refill(unsigned size_class)
{
    struct cache *cache = oct_cache_warm_up();
    struct magazine *magazine = &oct_thread.cache->magazines[size_class];
    void *block = NULL;

    if (cache && magazine->count == 0) {
        size_t size = oct_classes[size_class].size;

        magazine->prefetch_from = magazine->limit;
        set_earned(cache, size_class, MAGAZINE_SLOTS);
        widen(cache, size_class,
              cache->granted > LEAST_GRANT || size * FIRST_LIMIT <= KIB
                  ? min_size(FIRST_LIMIT, FIRST_BYTES / size)
                  : 1);
        magazine->earned = (uint16_t)magazine->limit;
        if (magazine->limit > 0)
            magazine->count =
                oct_small_take(size_class, magazine->slots, (magazine->limit + 1) / 2);
        heed_growth(cache);
    }
    if (!magazine_pop(magazine, &block))
        oct_small_take(size_class, &block, 1);
    oct_cache_finish();
    return block;
}

/* Passes on the older half of a full magazine, and lets it grow. */
static void make_room(struct cache *cache, unsigned size_class)
{
    struct magazine *magazine = &cache->magazines[size_class];

    if (magazine->limit < UNTRUSTED_LIMIT)
        widen(cache, size_class, 1);
    if (magazine->count < magazine->limit)
        return;
    if (magazine->count > 0) {
        /* A consumer would fetch the lines that its producer is about to write (pipeline-tiny). */
        if (oct_small_owner(magazine->slots[0], size_class) == this_arena())
            oct_magazine_follow_trend(magazine);
        else
            magazine->prefetch_from = magazine->limit;

        /* If the depot has no room, the heap is shrinking. */
        if (!flush(magazine, size_class, (magazine->count + 1) / 2))
            set_earned(cache, size_class, 0);
    }
    if (magazine->earned == 0 && magazine->limit > UNEARNED_SLOTS)
        set_limit(cache, size_class, UNEARNED_SLOTS);
    widen(cache, size_class, 1);
}

bool oct_cache_free(void *block, unsigned size_class)
{
    struct cache *cache = oct_cache_warm_up();
    struct magazine *magazine = &oct_thread.cache->magazines[size_class];

    if (magazine->limit > 0 && !magazine_vouches_for(magazine, block))
        return false;
    if (magazine->limit < UNTRUSTED_LIMIT && oct_small_is_in_slab(block, size_class))
        return false;
    if (cache && magazine->count == magazine->limit)
        make_room(cache, size_class);
    if (!magazine_push(magazine, block))
        oct_small_give(size_class, &block, 1);
    oct_cache_finish();
    return true;
}

void oct_cache_bypass(unsigned size_class, void *const *blocks, size_t count)
{
    oct_small_give(size_class, blocks, count);
    oct_cache_finish();
}

/* ---- Large blocks ---- */

/* Makes the limit at least `bytes`, and a quarter more, as far as the grant goes. */
static void raise_large_limit(struct cache *cache, size_t bytes)
{
    size_t extra = bytes > cache->large.limit ? bytes + bytes / 4 - cache->large.limit : 0;

    extra = min_size(extra, renew_grant(cache, extra));
    set_large_limit(cache, cache->large.limit + extra);
}

/* Takes in what other threads have freed. */
static void restock(struct cache *cache)
{
    struct large_cache *large = &cache->large;

    raise_large_limit(cache, large->bytes + RESTOCK_BYTES);
    for (struct span *chain = oct_large_collect(large->limit - large->bytes), *next; chain;
         chain = next) {
        next = chain->next;
        large_cache_push(large, chain);
    }
}

static void *take_cached(struct cache *cache, const struct want *want, size_t capacity)
{
    size_t alignment = max_size(want->alignment, 1);
    void *block = large_cache_take(&cache->large, want->size, capacity, alignment);

    if (block || want->size >= LARGEST_CACHED)
        return block;
    cache->large.demand = min_size(cache->large.demand + want->size, SIZE_MAX / 4);
    if (!load_relaxed(this_arena()->large_depot))
        return NULL;
    restock(cache);
    return large_cache_take(&cache->large, want->size, capacity, alignment);
}

void *oct_cache_take_large(struct want *want, size_t capacity)
{
    struct cache *cache = oct_cache_warm_up();
    void *block = cache ? take_cached(cache, want, capacity) : NULL;
    struct span *large = block ? NULL : oct_large_take(want);

    if (block)
        want->dirty_bytes = capacity;
    if (large) {
        store_relaxed(large->capacity, capacity);
        oct_cache_count_large(1, capacity);
        block = load_relaxed(large->block);
    }
    if (cache)
        heed_growth(cache);
    oct_cache_finish();
    return block;
}

bool oct_cache_grow_large(struct span *large, size_t size)
{
    size_t old = load_relaxed(large->capacity);

    if (old == 0 || size <= old || size > large->room)
        return false;

    size_t capacity = min_size(fitted_capacity(size), large->room);
    if (large_enters_huge_page(large, capacity))
        return false;
    store_relaxed(large->capacity, capacity);
    oct_cache_count_large(0, capacity - old);
    return true;
}

void oct_cache_bypass_large(struct span *large)
{
    oct_cache_count_large((size_t)-1, -load_relaxed(large->capacity));
    store_relaxed(large->capacity, 0);
    large->next = NULL;
    oct_large_give(large);
    tick_if_due();
}

/* A thread that has lacked no block only passes them on. */
static void make_large_room(struct cache *cache, size_t room)
{
    struct large_cache *large = &cache->large;

    raise_large_limit(cache, min_size(large->bytes + room, large->demand + LARGE_BATCH));
    if (large->bytes + room > large->limit && room <= large->limit) {
        size_t batch = max_size(LARGE_BATCH, large->limit / 16);

        oct_large_give(large_cache_evict(large, excess(large->limit, room + batch)));
    }
}

void oct_cache_free_large(struct span *large)
{
    struct cache *cache = oct_cache_warm_up();

    if (cache && large->room < LARGEST_CACHED)
        make_large_room(cache, large->room);
    if (!cache || !large_cache_keep(&cache->large, large))
        oct_cache_bypass_large(large);
    oct_cache_finish();
}

void oct_cache_empty(void)
{
    struct cache *cache = oct_thread.cache;

    if (cache == &oct_no_cache)
        return;
    for (unsigned size_class = MIN_SHIFT; size_class < FIRST_MEDIUM_CLASS; size_class++)
        if (cache->magazines[size_class].limit > 0)
            set_limit(cache, size_class, 0);
    set_large_limit(cache, 0);
    cache->large.demand = 0;
    ASSERT(cache->charge == 0);
    oct_budget_grant(&cache->granted, 0);
}
