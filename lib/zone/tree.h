/* The life of a zone, from creation to its end, and the tree of all zones. These calls lock for
 * themselves unless they say otherwise. */
#ifndef OCT_TREE_H
#define OCT_TREE_H

#include "base/thread.h"
#include "zone.h"

struct home {
    _Alignas(CACHE_LINE) struct lock lock;
    oct_zone zone;
    /* A destroyed zone's record and its one extent, emptied, for the next; or NULL. For the
     * row zone-cycle-10. */
    oct_zone *cached;
    bool has_merged_room; /* the holes in its extents are those of merged zones */
};

/* Only the first is ready before any code has run, so only it takes room in the library's file. */
extern INTERNAL struct home oct_first_home, oct_later_homes[MAX_ARENAS];

static inline struct home *home_of(unsigned arena)
{
    return arena == 0 ? &oct_first_home : &oct_later_homes[arena];
}

static inline oct_zone *this_home(void)
{
    return &home_of(oct_thread.arena)->zone;
}

/* The zone that lists this one among its children, lends to it, and inherits from it. */
static inline oct_zone *tree_parent(const oct_zone *zone)
{
    return zone->flags & ZONE_CHILD ? zone->parent : &home_of(zone->home)->zone;
}

/* The handle that users know a block's zone by. */
static inline oct_zone *public_zone(oct_zone *zone)
{
    if (is_default_zone(zone))
        return &oct_first_home.zone;
    return zone->flags & ZONE_SHARD ? zone->parent : zone;
}

/* ---- record.c ---- */

#define INLINE_EXTRA 256 /* at most this much extra shares the zone's record */
#define ZONE_RECORD  ((sizeof(oct_zone) + GRANULE - 1) / GRANULE * GRANULE)

/* A record with `extra` bytes behind it. Its place soon serves no other purpose, so a destroyed
 * zone still looks destroyed. */
oct_zone *oct_record_take(size_t extra);
void oct_record_give(oct_zone *zone);

/* The bytes behind a record. */
size_t oct_record_extra(const oct_zone *zone);

void oct_record_each_lock(lock_action *action, void *context);

/* ---- create.c ---- */

/* The configuration has been checked. NULL if there is no memory. */
oct_zone *oct_tree_create(const struct oct_zone_config *config);

/* For this thread's arena. The caller holds the zone's lock. */
oct_zone *oct_tree_create_shard(oct_zone *zone);

/* ---- merge.c ---- */

/* Returns false, and changes nothing, if the parent's limit is too low. With `reuse_room`, later
 * zones may borrow the holes that the zone leaves to the default zone. */
bool oct_tree_merge(oct_zone *zone, bool reuse_room);

/* Passes all that a zone has to another; the caller has locked both. It cannot fail. */
void oct_tree_bequeath(oct_zone *zone, oct_zone *heir);

/* ---- tree.c ---- */

/* Call before the first use of any arena but the first. */
void oct_tree_open_home(unsigned arena);

struct lock *oct_tree_lock_for(const oct_zone *zone);

void oct_tree_reset(oct_zone *zone);
void oct_tree_destroy(oct_zone *zone);

/* Takes the parent's lock and returns it, unless it is the zone's own. */
struct lock *oct_tree_lock_parent(const oct_zone *zone);

/* Ends a zone that holds nothing and is in no list. The caller holds its lock. */
void oct_tree_bury(oct_zone *zone);

/* Frees what was a home's cached zone, which the caller has locked. */
void oct_tree_drop_cached(oct_zone *zone);

/* Visits the homes and all their descendants. The caller has frozen the heap. */
typedef void zone_visitor(oct_zone *zone, void *context);
void oct_tree_each(zone_visitor *visit, void *context);

/* The locks that cover zones. */
void oct_tree_each_lock(lock_action *action, void *context);

#endif
