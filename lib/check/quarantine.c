/* The queues of freed padded blocks. A padded block's poison is checked when it leaves its queue.
 */
#include "quarantine.h"

#include "base/check_hooks.h"
#include "core/meta.h"
#include "error.h"
#include "limit.h"
#include "os/os.h"
#include "padded.h"
#include "page/budget.h"
#include "slot_queue.h"
#include "tool.h"
#include "zone/interface.h"

#define BUDGET         (512 * KIB)
#define LEAST_BUDGET   (8 * KIB)
#define LEAST_COST     512
#define PAGED_DISCOUNT 256 /* a paged block that is freed takes address space, but no memory */
#define GIANT_SIZE     (32 * MIB)
#define FIRST_ROOM     8

#define INHERITED_BLOCKS 4096

/* The paged blocks of threads that have ended, by where the engine's block starts. */
static _Atomic(const char *) inherited[INHERITED_BLOCKS];
static atomic_uint inherited_turn, has_inherited;

size_t oct_quarantine_grant(size_t least, size_t wanted)
{
    size_t *granted = &oct_thread.cache->quarantine.granted, before = *granted;

    /* One thread gets it all, however little the retain option allows. */
    least = SINGLE_THREADED ? wanted : least;
    return oct_budget_grant_at_least(granted, before + least, before + wanted) - before;
}

static size_t budget_of(const struct quarantine *queue)
{
    return queue->budget ? queue->budget : BUDGET;
}

static size_t cost_of(const struct view *view)
{
    if (view->flags & PADDED_PAGED)
        return view->block.footprint / PAGED_DISCOUNT;
    return clamp_size(view->size, LEAST_COST, BUDGET);
}

static bool widen(struct quarantine *queue)
{
    uint32_t room = queue->room ? 2 * queue->room : FIRST_ROOM;
    char **ring = oct_meta_alloc(room * sizeof *ring);

    if (!ring)
        return false;
    for (size_t i = 0; i < queue->room; i++)
        ring[i] = queue->ring[(queue->first + i) & (queue->room - 1)];
    oct_meta_free(queue->ring);
    queue->ring = ring;
    queue->room = room;
    queue->first = 0;
    return true;
}

static bool push(struct quarantine *queue, const struct view *view)
{
    size_t count = load_relaxed(queue->count);

    if (count == queue->room && !widen(queue))
        return false;
    queue->ring[(queue->first + count) & (queue->room - 1)] = view->block.start;
    queue->cost += cost_of(view);
    store_relaxed(queue->count, count + 1);
    store_relaxed(queue->bytes, load_relaxed(queue->bytes) + view->block.footprint);
    return true;
}

static void pop(struct quarantine *queue, struct view *view)
{
    oct_view_lock_free(queue->ring[queue->first++ & (queue->room - 1)], view);
    queue->cost -= cost_of(view);
    store_relaxed(queue->count, load_relaxed(queue->count) - 1);
    store_relaxed(queue->bytes, load_relaxed(queue->bytes) - view->block.footprint);
}

static void forget(struct quarantine *queue)
{
    oct_meta_free(queue->ring);
    queue->ring = NULL;
    queue->first = queue->room = 0;
    queue->cost = 0;
    store_relaxed(queue->count, 0);
    store_relaxed(queue->bytes, 0);
}

/* Of a block that would fill the queue alone, only the poisoned head is kept. */
static size_t size_to_keep(const struct view *view, const struct quarantine *queue)
{
    bool too_large =
        view->size > budget_of(queue) && !(view->flags & PADDED_PAGED) && !oct_has_tool;

    return too_large ? view_front(view) + FILL_LIMIT : 0;
}

/* A zone's lock is the caller's to hold. A head that waited in a thread's cache would go on
 * splitting the free runs around it. */
static void give_back(struct view *view)
{
    struct lock *lock =
        lock_switch(NULL, view->block.zone ? NULL : load_relaxed(view->block.span->lock));
    bool is_head = view->size > view->block.capacity;

    oct_padded_examine(view, false);
    oct_padded_release(view);
    lock_switch(lock, NULL);
    if (view->block.zone)
        oct_zones_free(&view->block);
    else if (is_head)
        oct_cache_bypass_large(view->block.span);
    else
        oct_block_free(NULL, view->block.start);
}

static void release_oldest(struct quarantine *queue)
{
    struct view view;

    pop(queue, &view);
    give_back(&view);
}

/* The newest block stays, however large. */
static void trim(struct quarantine *queue)
{
    while (queue->cost > budget_of(queue) && load_relaxed(queue->count) > 1)
        release_oldest(queue);
}

static void drain(struct quarantine *queue)
{
    while (load_relaxed(queue->count) > 0)
        release_oldest(queue);
    forget(queue);
}

/* Returns whether there was a block. */
static bool replace_inherited(size_t index, const char *start)
{
    const char *oldest = atomic_exchange(&inherited[index], start);
    struct view view;

    if (oldest && oct_view_lock_free(oldest, &view))
        give_back(&view);
    return oldest != NULL;
}

/* For a block that its thread cannot keep. A paged one costs no memory, and can wait on. */
static void pass_on(struct view *view)
{
    if (view->flags & PADDED_PAGED) {
        replace_inherited(atomic_fetch_add(&inherited_turn, 1) % INHERITED_BLOCKS,
                          view->block.start);
        atomic_store(&has_inherited, 1);
    } else {
        give_back(view);
    }
}

static bool drain_inherited(void)
{
    bool had_some = false;

    if (load_relaxed(has_inherited) && atomic_exchange(&has_inherited, 0))
        for (size_t i = 0; i < INHERITED_BLOCKS; i++)
            had_some |= replace_inherited(i, NULL);
    return had_some;
}

void oct_quarantine_plain(struct view *view)
{
    struct cache *cache = oct_cache_warm_up();

    /* A giant's head would pin its addresses, and make the heap drift. The map's tables for all the
     * addresses ever used count against `ulimit -v`. */
    if (view->size >= GIANT_SIZE &&
        ((!OCT_UNMAPS_PARTS && sizeof(void *) == 4) || oct_os_address_limit() != SIZE_MAX)) {
        give_back(view);
        return;
    }
    if (!cache) {
        pass_on(view);
        return;
    }

    /* Rounding may double what a block takes. */
    struct quarantine *queue = &cache->quarantine.padded;
    if (queue->budget == 0)
        queue->budget = oct_quarantine_grant(2 * LEAST_BUDGET, 2 * BUDGET) / 2;

    size_t kept = size_to_keep(view, queue);
    if (kept && oct_block_resize(&view->block, kept, false))
        oct_view_lock_free(view->block.start, view);
    if (push(queue, view))
        trim(queue);
    else
        pass_on(view);
}

bool oct_quarantine_in_zone(struct view *view)
{
    size_t kept = size_to_keep(view, &view->block.zone->quarantine);

    if (kept && !oct_zones_shrinks_in_place(&view->block) &&
        oct_zones_resize(&view->block, kept, false))
        oct_view_lock_free(view->block.start, view);
    return push(&view->block.zone->quarantine, view);
}

void oct_quarantine_trim_zone(oct_zone *zone)
{
    trim(&zone->quarantine);
}

void oct_checked_drain_zone(oct_zone *zone)
{
    drain(&zone->quarantine);
}

static void drain_own(void)
{
    struct cache *cache = oct_thread.cache;

    if (cache == &oct_no_cache)
        return;
    oct_queue_drain_all();
    drain(&cache->quarantine.padded);
    cache->quarantine.padded.budget = 0;
    oct_budget_grant(&cache->quarantine.granted, 0);
}

void oct_checked_drain_thread(void)
{
    drain_own();
    drain_inherited();
}

void oct_checked_cache_closes(void)
{
    struct quarantine *queue = &oct_thread.cache->quarantine.padded;

    for (struct view view; load_relaxed(queue->count) > 0; pass_on(&view))
        pop(queue, &view);
    drain_own();
}

bool oct_quarantine_make_room(oct_zone *zone)
{
    zone = unless_default(zone);

    struct quarantine *queue = zone ? &zone->quarantine : &oct_thread.cache->quarantine.padded;
    struct lock *lock = lock_switch(NULL, zone ? zone->lock : NULL);
    bool had_some = load_relaxed(queue->count) > 0;

    if (had_some)
        drain(queue);
    lock_switch(lock, NULL);
    return (!zone && drain_inherited()) || had_some;
}

const struct quarantine *oct_checked_spy(struct cache *cache, size_t *slots)
{
    for (unsigned shift = MIN_SHIFT; is_slot_kind(shift); shift++)
        slots[shift] += queue_length(queue_of(cache, shift));
    return &cache->quarantine.padded;
}

static void clear_block(struct view *view, void *context)
{
    (void)context;
    oct_padded_examine(view, false);
    if (view->state == STATE_LIVE && !(view->flags & PADDED_PAGED))
        oct_padded_poison(view);
    oct_padded_release(view);
}

void oct_checked_zone_clears(oct_zone *zone)
{
    oct_view_each_in_zone(zone, clear_block, NULL);
    store_relaxed(zone->quarantine.charged, 0);
    forget(&zone->quarantine);
}

void oct_checked_zone_merged(oct_zone *zone, oct_zone *heir)
{
    struct view view;

    limit_add(heir, load_relaxed(zone->quarantine.charged));
    store_relaxed(zone->quarantine.charged, 0);
    while (load_relaxed(zone->quarantine.count) > 0) {
        pop(&zone->quarantine, &view);
        if (heir->flags & ZONE_NO_FREE || !push(&heir->quarantine, &view))
            give_back(&view);
    }
    forget(&zone->quarantine);
    trim(&heir->quarantine);
}

void oct_checked_thread_exits(void)
{
    report_deferred_errors(THIS_CALL("the end of a thread"));
}
