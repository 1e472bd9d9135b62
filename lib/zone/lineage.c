/* The tree of zones and their locks, and how a zone ends. */
#include "lineage.h"

#include "base/check_hooks.h"
#include "core/arena.h"
#include "core/meta.h"
#include "lane.h"
#include "supply.h"
#include "tenant.h"

#define STRIPE_BITS 8

#define HOME(arena)                                                                                \
    {                                                                                              \
        .lock = &oct_homes[arena].lock, .limit = SIZE_MAX, .flags = ZONE_HOME                      \
    }

struct home oct_homes[MAX_ARENAS] = {{.zone = HOME(0)}};

/* Zones share a fixed table of locks, so that fork takes the same time however many there are, and
 * a zone in a buffer needs no undoing. */
static struct {
    _Alignas(CACHE_LINE) struct lock lock;
} stripes[1 << STRIPE_BITS];

struct lock *oct_lineage_lock_for(const oct_zone *zone)
{
    uint32_t hash = (uint32_t)((uintptr_t)zone >> 7) * UINT32_C(0x9E3779B1);

    return &stripes[hash >> (32 - STRIPE_BITS)].lock;
}

void oct_lineage_open_home(unsigned arena)
{
    oct_homes[arena].zone = (oct_zone)HOME(arena);
}

static void bury(oct_zone *zone)
{
    if (zone->flags & ZONE_RANGE) {
        struct range *range = range_of(zone);

        lock_acquire(&range->pool.lock);
        oct_pool_close_range(&range->pool, range->mapping);
        lock_release(&range->pool.lock);
    }
    oct_meta_free(zone->body);
    oct_meta_free(zone->name);
    if (zone->extra_is_record)
        oct_meta_free(zone->extra);
    *zone = (oct_zone){.lock = zone->lock, .flags = ZONE_DEAD};
    oct_meta_free(OCT_CHECKING ? oct_checked_zone_buried(zone) : zone);
}

static void free_everything(oct_zone *zone)
{
    if (OCT_CHECKING)
        oct_checked_zone_clears(zone);
    zone_refund(zone, zone->charge);
    zone->unracked_blocks = 0;
    if (zone->flags & ZONE_BUFFER) {
        const struct packed *packed = packed_of_link(zone->extents);

        oct_extent_clear_buffer(zone, packed->base, packed_size(packed));
        return;
    }
    while (zone->children) {
        oct_zone *child = zone_of_link(zone->children);

        list_remove(&child->among_siblings);
        free_everything(child);
        bury(child);
    }
    oct_extent_drop_all(zone);
    if (zone->body) {
        oct_supply_give_all(zone);
        oct_tray_clear_all(zone);
        oct_mixer_clear(&zone->body->mixer);
    }
}

void oct_lineage_reset(oct_zone *zone)
{
    lock_acquire(zone->lock);
    lanes_end(zone, oct_lineage_destroy);
    free_everything(zone);
    lock_release(zone->lock);
}

/* The heir's lock, if it is another than the zone's; else NULL. */
static struct lock *lock_heir(const oct_zone *zone)
{
    struct lock *lock = heir_of(zone)->lock;

    return lock_switch(NULL, lock == zone->lock ? NULL : lock);
}

/* Ends a zone that never outgrew its first segment as its home's relic, or returns false. The
 * checking build keeps dead records from reuse. */
static bool retire(oct_zone *zone)
{
    struct packed *extent = first_extent(zone);

    if (OCT_CHECKING || zone->flags & ~ZONE_NO_FREE || zone->body || zone->children || zone->name ||
        zone->extra_is_record || !extent || extent->link.next ||
        packed_size(extent) != SEGMENT_SIZE)
        return false;

    struct home *home = &oct_homes[zone->home];
    lock_acquire(&home->lock);
    bool is_wanted = !home->relic;
    if (is_wanted) {
        packed_clear(extent);
        list_remove(&zone->among_siblings);
        *zone = (oct_zone){.lock = zone->lock, .flags = ZONE_DEAD};
        home->relic = zone;
        home->relic_extent = extent;
    }
    lock_release(&home->lock);
    return is_wanted;
}

void oct_lineage_drop_relic(oct_zone *relic, struct packed *extent)
{
    list_push(&relic->extents, &extent->link);
    oct_extent_drop_all(relic);
    oct_meta_free(relic);
}

void oct_lineage_drop_relics(void)
{
    for (struct home *home = oct_homes; home < oct_homes + load_relaxed(oct_arena_count); home++) {
        if (home->relic)
            oct_lineage_drop_relic(home->relic, home->relic_extent);
        home->relic = NULL;
    }
}

void oct_lineage_destroy(oct_zone *zone)
{
    struct lock *lock = zone->lock;

    lock_acquire(lock);
    lanes_end(zone, oct_lineage_destroy);
    if (zone->flags & ZONE_BUFFER) {
        *zone = (oct_zone){.lock = lock, .flags = ZONE_DEAD};
    } else if (!retire(zone)) {
        free_everything(zone);

        struct lock *heirs = lock_heir(zone);
        list_remove(&zone->among_siblings);
        lock_switch(heirs, NULL);
        bury(zone);
    }
    lock_release(lock);
}

void oct_lineage_merge(oct_zone *zone)
{
    struct lock *lock = zone->lock;

    lock_acquire(lock);
    lanes_end(zone, oct_lineage_merge);

    struct lock *heirs = lock_heir(zone);
    oct_lineage_bequeath(zone, heir_of(zone));
    list_remove(&zone->among_siblings);
    bury(zone);
    lock_switch(heirs, NULL);
    lock_release(lock);
}

static void visit_family(oct_zone *zone, zone_visitor *visit, void *context)
{
    visit(zone, context);
    for (struct link *link = zone->children; link; link = link->next)
        visit_family(zone_of_link(link), visit, context);
}

void oct_lineage_each(zone_visitor *visit, void *context)
{
    for (unsigned arena = 0; arena < load_relaxed(oct_arena_count); arena++)
        visit_family(&oct_homes[arena].zone, visit, context);
}

void oct_lineage_each_lock(lock_action *action, void *context)
{
    for (size_t i = 0; i < LENGTH_OF(stripes); i++)
        action(&stripes[i].lock, context);
    for (unsigned arena = 0; arena < load_relaxed(oct_arena_count); arena++)
        action(&oct_homes[arena].lock, context);
}
