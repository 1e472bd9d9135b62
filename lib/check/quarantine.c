/* The queues of freed padded blocks. A padded block's poison is checked when it leaves its queue.
 */
#include "quarantine.h"

#include "base/check_hooks.h"
#include "core/meta.h"
#include "error.h"
#include "padded.h"
#include "slot_queue.h"
#include "zone/tenant.h"

#define BUDGET         (512 * KIB)
#define LEAST_COST     512
#define PAGED_DISCOUNT 256 /* a paged block that is freed takes address space, but no memory */
#define FIRST_ROOM     8

static size_t cost_of(const struct view *view)
{
    if (view->flags & PADDED_PAGED)
        return view->block.footprint / PAGED_DISCOUNT;
    return clamp_size(view->size, LEAST_COST, BUDGET);
}

static bool widen(struct quarantine *queue)
{
    size_t room = max_size(2 * queue->room, FIRST_ROOM);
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
    queue->first = queue->room = queue->cost = 0;
    store_relaxed(queue->count, 0);
    store_relaxed(queue->bytes, 0);
}

/* Of a block that would fill the queue alone, only the poisoned head is kept. */
static size_t size_to_keep(const struct view *view)
{
    bool too_large = view->size > BUDGET && !(view->flags & PADDED_PAGED);

    return too_large ? view_front(view) + FILL_LIMIT : 0;
}

/* A zone's lock is the caller's to hold. A head that waited in a thread's cache would go on
 * splitting the free runs around it. */
static void give_back(struct view *view)
{
    struct lock *lock =
        lock_switch(NULL, view->block.zone ? NULL : load_relaxed(view->block.span->lock));
    bool is_head = size_to_keep(view) > 0;

    oct_padded_examine(view, false);
    oct_padded_release(view);
    lock_switch(lock, NULL);
    if (view->block.zone)
        oct_tenant_free(&view->block);
    else if (is_head)
        oct_arena_give_large(view->block.span);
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
    while (queue->cost > BUDGET && load_relaxed(queue->count) > 1)
        release_oldest(queue);
}

static void drain(struct quarantine *queue)
{
    while (load_relaxed(queue->count) > 0)
        release_oldest(queue);
    forget(queue);
}

void oct_quarantine_plain(struct view *view)
{
    struct cache *cache = oct_cache_warm_up();

    if (size_to_keep(view) && oct_block_resize(&view->block, size_to_keep(view), false))
        oct_view_lock_free(view->block.start, view);
    if (cache && push(&cache->quarantine.padded, view))
        trim(&cache->quarantine.padded);
    else
        give_back(view);
}

bool oct_quarantine_in_zone(struct view *view)
{
    if (size_to_keep(view) && !view->block.packed &&
        oct_tenant_resize(&view->block, size_to_keep(view), false))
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

void oct_checked_drain_thread(void)
{
    struct cache *cache = oct_thread.cache;

    if (cache == &oct_no_cache)
        return;
    oct_queue_drain_all();
    drain(&cache->quarantine.padded);
}

void oct_checked_cache_closes(void)
{
    oct_checked_drain_thread();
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
    return had_some;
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
    forget(&zone->quarantine);
}

void oct_checked_zone_merged(oct_zone *zone, oct_zone *heir)
{
    struct view view;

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
