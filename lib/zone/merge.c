/* Passing a zone's blocks and children to its heir, where they lie. */
#include "base/check_hooks.h"
#include "base/profile_hooks.h"
#include "core/meta.h"
#include "shard.h"
#include "space.h"

static void adopt_child(oct_zone *child, oct_zone *parent)
{
    child->parent = parent;
    child->lock = parent->lock;
    list_move(&parent->children, &child->among_siblings);
    for (struct link *link = child->spans; link; link = link->next)
        store_relaxed(span_in_zone(link)->lock, child->lock);
}

/* The heir has a body if the zone has a large block. */
static void pass_span(struct span *span, oct_zone *heir)
{
    bool has_holes = is_extent(span) && span->used < MOST_BLOCKS;

    span->zone->held -= span->size;
    heir->held += span->size;
    span->zone = heir;
    store_relaxed(span->lock, heir->lock);
    list_move(&heir->spans, &span->in_zone);
    if (!is_extent(span)) {
        heir->body->large_blocks++;
        heir->body->large_bytes += load_relaxed(span->capacity);
        return;
    }
    oct_extent_route(span);
    if (has_holes && heir->body) {
        heir->body->hole_bytes += SEGMENT_SIZE - span->used * GRANULE;
        oct_extent_offer(span);
    }
}

/* An heir with no body takes the zone's, so that this needs no memory. */
static void pass_body(oct_zone *zone, oct_zone *heir)
{
    struct body *body = zone->body;

    for (struct link *link = zone->spans; link; link = link->next)
        if (is_extent(span_in_zone(link)))
            oct_extent_withhold(span_in_zone(link));
    zone->body = NULL;
    if (!body)
        oct_zone_make_body(heir);
    else if (heir->body)
        oct_meta_free(body);
    else
        oct_zone_set_body(heir, body);
}

void oct_tree_bequeath(oct_zone *zone, oct_zone *heir)
{
    oct_zone_cache_flush(zone);
    oct_zone_cache_forget(zone);
    oct_guest_return_all(zone, true);
    if (zone->spans)
        pass_body(zone, heir);
    while (zone->spans)
        pass_span(span_in_zone(zone->spans), heir);
    while (zone->children)
        adopt_child(zone_of_link(zone->children), heir);
    zone_admits(heir, zone->charge);
    heir->charge += zone->charge;
    heir->blocks += zone->blocks;
    zone_refund(zone, zone->charge);
    zone->blocks = 0;
    if (is_profiling())
        oct_profile_zone_passed(zone, heir);
    if (OCT_CHECKING)
        oct_checked_zone_merged(zone, heir);
}

/* Only a child has a parent with a limit, and the two share a lock. */
static bool fits_in_parent(oct_zone *zone)
{
    oct_zone *parent = tree_parent(zone);

    if (parent->limit == SIZE_MAX)
        return true;
#if OCT_CHECKING
    return load_relaxed(zone->quarantine.charged) <=
           excess(parent->limit, load_relaxed(parent->quarantine.charged));
#else
    return oct_zone_live(zone).bytes <= excess(parent->limit, oct_zone_live(parent).bytes);
#endif
}

static void merge_shard(oct_zone *shard)
{
    oct_tree_merge(shard, true);
}

bool oct_tree_merge(oct_zone *zone, bool reuse_room)
{
    struct lock *lock = zone->lock;

    lock_acquire(lock);
    bool fits = fits_in_parent(zone);
    if (fits) {
        oct_zone *parent = tree_parent(zone);

        shards_end(zone, merge_shard);

        struct lock *parents = oct_tree_lock_parent(zone);
        if (reuse_room && zone->spans && !(zone->flags & ZONE_CHILD))
            home_of(zone->home)->has_merged_room = true;
        oct_tree_bequeath(zone, parent);
        list_remove(&zone->among_siblings);
        oct_tree_bury(zone);
        lock_switch(parents, NULL);
    }
    lock_release(lock);
    return fits;
}
