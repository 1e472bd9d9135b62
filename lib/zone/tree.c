/* The tree of zones and their locks, and how a zone ends. */
#include "tree.h"

#include "base/check_hooks.h"
#include "base/profile_hooks.h"
#include "core/arena.h"
#include "core/meta.h"
#include "shard.h"
#include "space.h"

#include <string.h>

#define STRIPE_BITS 8

#define HOME_ZONE(home)                                                                            \
    {                                                                                              \
        .lock = &(home)->lock, .cache.lists = &oct_no_lists, .limit = SIZE_MAX, .flags = ZONE_HOME \
    }

struct home oct_first_home = {.zone = HOME_ZONE(&oct_first_home)}, oct_later_homes[MAX_ARENAS];

/* Zones share a fixed table of locks, so that fork takes the same time however many there are, and
 * a zone in a buffer needs no undoing. */
static struct {
    _Alignas(CACHE_LINE) struct lock lock;
} stripes[1 << STRIPE_BITS];

struct lock *oct_tree_lock_for(const oct_zone *zone)
{
    uint32_t hash = (uint32_t)((uintptr_t)zone >> 6) * UINT32_C(0x9E3779B1);

    return &stripes[hash >> (32 - STRIPE_BITS)].lock;
}

void oct_tree_open_home(unsigned arena)
{
    home_of(arena)->zone = (oct_zone)HOME_ZONE(home_of(arena));
}

void oct_tree_bury(oct_zone *zone)
{
    if (zone->flags & ZONE_RANGE)
        oct_mapped_close(zone);
    oct_meta_free(zone->body);
    oct_meta_free(zone->name);
    if (zone->extra_is_apart)
        oct_meta_free(zone->extra);
    *zone = (oct_zone){.lock = zone->lock, .flags = ZONE_DEAD};
    oct_record_give(OCT_CHECKING ? oct_checked_zone_buried(zone) : zone);
}

/* Unless the zone `lasts`, its range is left as it is, to be closed. */
static void free_everything(oct_zone *zone, bool lasts)
{
    if (OCT_CHECKING)
        oct_checked_zone_clears(zone);
    while (zone->children) {
        oct_zone *child = zone_of_link(zone->children);

        list_remove(&child->among_siblings);
        free_everything(child, false);
        oct_tree_bury(child);
    }
    zone_refund(zone, zone->charge);
    zone->blocks = 0;
    if (!range_of(zone)) {
        oct_guest_return_all(zone, false);
        oct_source_give_all(zone);
    }
    oct_zone_cache_forget(zone);
    if (!lasts)
        return;
    if (zone->body)
        *zone->body = (struct body){0};
    if (range_of(zone)) {
        oct_contiguous_clear(zone);
        space_review(zone);
    }
}

void oct_tree_reset(oct_zone *zone)
{
    lock_acquire(zone->lock);
    if (is_profiling())
        oct_profile_zone_cleared(zone);
    shards_end(zone, oct_tree_destroy);
    free_everything(zone, true);
    lock_release(zone->lock);
}

struct lock *oct_tree_lock_parent(const oct_zone *zone)
{
    struct lock *lock = tree_parent(zone)->lock;

    return lock_switch(NULL, lock == zone->lock ? NULL : lock);
}

/* Ends a zone that never outgrew its first bump region as its home's cached zone, or returns false.
 * The checking build keeps dead records from reuse. */
static bool retire(oct_zone *zone)
{
    if (OCT_CHECKING || !zone->policy.may_shard || zone->body || zone->children || zone->name ||
        zone->extra_is_apart || zone->held != SEGMENT_SIZE)
        return false;

    struct span *extent = span_in_zone(zone->spans);
    struct window rest = bump_region(&zone->cache);
    if (rest.end != span_end(extent))
        return false;

    struct home *home = home_of(zone->home);
    lock_acquire(&home->lock);
    bool is_wanted = !home->cached;
    if (is_wanted) {
        memset(length_at(extent->start), 0, distance(extent->start, rest.start) / GRANULE);
        if (extent->used != MOST_BLOCKS)
            memset(extent->free_bits, 0, sizeof extent->free_bits);
        extent->used = MOST_BLOCKS;
        list_remove(&zone->among_siblings);
        zone->policy = (struct policy){0};
        zone->flags = ZONE_DEAD;
        store_relaxed(zone->extra, NULL);
        home->cached = zone;
    }
    lock_release(&home->lock);
    return is_wanted;
}

void oct_tree_drop_cached(oct_zone *zone)
{
    oct_source_give_all(zone);
    oct_record_give(zone);
}

void oct_tree_destroy(oct_zone *zone)
{
    struct lock *lock = zone->lock;

    lock_acquire(lock);
    if (is_profiling())
        oct_profile_zone_cleared(zone);
    shards_end(zone, oct_tree_destroy);
    if (zone->flags & ZONE_BUFFER) {
        *zone = (oct_zone){.lock = lock, .flags = ZONE_DEAD};
    } else if (!retire(zone)) {
        free_everything(zone, false);

        struct lock *parents = oct_tree_lock_parent(zone);
        list_remove(&zone->among_siblings);
        lock_switch(parents, NULL);
        oct_tree_bury(zone);
    }
    lock_release(lock);
}

/* The tree is three deep: homes, zones, children. */
static void visit_family(oct_zone *zone, zone_visitor *visit, void *context)
{
    visit(zone, context);
    for (struct link *link = zone->children; link; link = link->next)
        visit_family(zone_of_link(link), visit, context);
}

void oct_tree_each(zone_visitor *visit, void *context)
{
    for (unsigned arena = 0; arena < load_relaxed(oct_arena_count); arena++)
        visit_family(&home_of(arena)->zone, visit, context);
}

void oct_tree_each_lock(lock_action *action, void *context)
{
    for (size_t i = 0; i < LENGTH_OF(stripes); i++)
        action(&stripes[i].lock, context);
    for (unsigned arena = 0; arena < load_relaxed(oct_arena_count); arena++)
        action(&home_of(arena)->lock, context);
}
