/* Passing a zone's blocks and children to its heir, where they lie. */
#include "base/check_hooks.h"
#include "lineage.h"
#include "supply.h"
#include "tenant.h"

static void relabel_spans(const struct body *body, oct_zone *zone)
{
    for (struct link *link = body->spans; link; link = link->next) {
        span_in_zone(link)->zone = zone;
        store_relaxed(span_in_zone(link)->lock, zone->lock);
    }
}

static void absorb_body(oct_zone *zone, oct_zone *heir)
{
    for (unsigned shift = MIN_SHIFT; shift < SHIFT_LIMIT; shift++) {
        struct bin *bin = zone_bin(zone, shift, false), *heirs = zone_bin(heir, shift, false);

        list_move_all(&heirs->open, &bin->open);
        heirs->segments += bin->segments;
        heirs->used += bin->used;
    }
    for (struct link *link = zone->body->spans; link; link = link->next) {
        struct span *span = span_in_zone(link);

        if (is_mixed(span))
            mixed_set_owner(span, &heir->body->mixer);
        else if (span->shift != 0)
            span->tray = zone_tray(heir, span->shift, false);
    }
    oct_mixer_absorb(&zone->body->mixer, &heir->body->mixer);
    list_move_all(&heir->body->spans, &zone->body->spans);
    list_move_all(&heir->body->spares, &zone->body->spares);
    oct_tray_clear_all(zone);
}

static void relock_extent(struct packed *packed, void *context)
{
    if (!is_guest(packed))
        store_relaxed(span_at(packed->base)->lock, (struct lock *)context);
}

static void adopt_child(oct_zone *child, oct_zone *parent)
{
    child->parent = parent;
    child->lock = parent->lock;
    list_move(&parent->children, &child->among_siblings);
    oct_extent_each(child, relock_extent, child->lock);
    if (child->body)
        relabel_spans(child->body, child);
}

/* An heir with no body takes the zone's. */
void oct_lineage_bequeath(oct_zone *zone, oct_zone *heir)
{
    struct body *body = zone->body;

    oct_extent_drop_empty(zone);
    if (body) {
        zone_settle(zone);
        oct_supply_drop_reserve(zone);
        if (heir->flags & ZONE_NO_FREE)
            oct_tray_drop_stashes(zone);
        relabel_spans(body, heir);
        if (heir->body)
            absorb_body(zone, heir);
        else
            heir->body = body;
    }
    oct_extent_bequeath(zone, heir);
    if (heir->body == body)
        zone->body = NULL;
    while (zone->children)
        adopt_child(zone_of_link(zone->children), heir);
    if (heir->limit != SIZE_MAX)
        zone_settle(heir);
    heir->charge += zone->charge;
    heir->unracked_blocks += zone->unracked_blocks;
    if (OCT_CHECKING)
        oct_checked_zone_merged(zone, heir);
}
