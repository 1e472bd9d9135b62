/* A zone's reserve and spares, between the pools and its blocks. */
#include "supply.h"

#include "base/check_hooks.h"
#include "core/arena.h"
#include "core/meta.h"
#include "mixed.h"
#include "os/os.h"

/* Unless its step says more, a reserve doubles between these. */
#define FIRST_RESERVE   SEGMENT_SIZE
#define LARGEST_RESERVE (256 * KIB)

/* A zone that has grown this far is likely to fill a huge page too. */
#define EAGER_CHARGE MIB

bool oct_supply_body(oct_zone *zone)
{
    if (!zone->body)
        zone->body = oct_meta_calloc(sizeof *zone->body);
    return zone->body != NULL;
}

size_t oct_supply_grain(const oct_zone *zone)
{
    return zone->flags & ZONE_RANGE ? SEGMENT_SIZE : max_size(oct_os_page_size(), SEGMENT_SIZE);
}

struct span *oct_supply_run(oct_zone *zone, struct want *want)
{
    bool has_pool = zone->flags & ZONE_RANGE;
    struct pool *pool = has_pool ? &range_of(zone)->pool : &this_arena()->pool;
    size_t grain = oct_supply_grain(zone);

    want->size = round_up(want->size, grain);
    want->or_else = round_up(want->or_else, grain);
    want->alignment = max_size(want->alignment, grain);
    want->eager = zone->charge >= EAGER_CHARGE;
    lock_acquire(&pool->lock);
    struct span *span =
        has_pool ? oct_pool_take(pool, want) : oct_arena_take_span(this_arena(), want);
    lock_release(&pool->lock);
    if (span)
        span->zone = zone;
    return span;
}

static void give_to_pool(struct span *span)
{
    struct pool *pool = span->pool;

    lock_acquire(&pool->lock);
    oct_pool_give(span);
    resident_relax(pool);
    lock_release(&pool->lock);
}

bool oct_supply_reserve(oct_zone *zone, size_t size)
{
    struct want want = {.size = size, .or_else = SEGMENT_SIZE, .dense = size <= LARGEST_RESERVE};

    zone->body->reserve = oct_supply_run(zone, &want);
    return zone->body->reserve != NULL;
}

static struct span *cut_from_reserve(oct_zone *zone)
{
    struct span *segment = oct_pool_cut_segment(&zone->body->reserve);

    segment->zone = zone;
    return segment;
}

/* A step starts at one segment and grows by a quarter, so the unused part of the reserve stays a
 * small share of the zone. */
static bool renew_reserve(oct_zone *zone)
{
    struct body *body = zone->body;
    size_t size = round_down(max_size(body->next_step, FIRST_RESERVE), SEGMENT_SIZE);

    body->next_step = min_size(max_size(body->next_step, FIRST_RESERVE) / 4 * 5, LARGEST_RESERVE);
    return oct_supply_reserve(zone, max_size(size, zone->step));
}

struct span *oct_supply_segment(oct_zone *zone, bool movable)
{
    if (zone->flags & ZONE_RANGE || (!zone->body && oct_supply_grain(zone) == SEGMENT_SIZE))
        return oct_supply_run(zone, &(struct want){.size = SEGMENT_SIZE, .movable = movable});
    if (!oct_supply_body(zone))
        return NULL;
    if (zone->body->spares) {
        struct span *spare = span_of_link(zone->body->spares);

        list_remove(&spare->link);
        spare->zone = zone;
        return spare;
    }
    return zone->body->reserve || renew_reserve(zone) ? cut_from_reserve(zone) : NULL;
}

struct span *oct_supply_segment_at(oct_zone *zone, const char *start)
{
    return zone->body->reserve && zone->body->reserve->start == start ? cut_from_reserve(zone)
                                                                      : NULL;
}

/* All of the page is the zone's, so a held segment in it is a spare or the reserve. */
static bool is_all_spares(const struct body *body, const char *page, size_t size)
{
    for (size_t offset = 0; offset < size; offset += SEGMENT_SIZE)
        if (kind_at(page + offset) != KIND_HELD || span_at(page + offset) == body->reserve)
            return false;
    return true;
}

void oct_supply_give(oct_zone *zone, struct span *span)
{
    size_t grain = oct_supply_grain(zone);

    if (span->size >= grain) {
        give_to_pool(span);
        return;
    }

    char *page = align_down(span->start, grain);
    if (OCT_CHECKING)
        oct_checked_span_ends(span);
    span->notes = NULL;
    span->shift = 0;
    span_publish(span, KIND_HELD, NULL);
    list_push(&zone->body->spares, &span->link);
    if (!is_all_spares(zone->body, page, grain))
        return;
    for (size_t offset = 0; offset < grain; offset += SEGMENT_SIZE) {
        list_remove(&span_at(page + offset)->link);
        if (offset > 0)
            oct_pool_join(span_at(page), span_at(page + offset));
    }
    give_to_pool(span_at(page));
}

void oct_supply_enlist(struct span *span, unsigned kind)
{
    list_push(&span->zone->body->spans, &span->in_zone);
    span_publish(span, kind, span->zone->lock);
}

void oct_supply_release(struct span *span)
{
    list_remove(&span->in_zone);
    oct_meta_free(span->notes);
    oct_supply_give(span->zone, span);
}

void oct_supply_drop_reserve(oct_zone *zone)
{
    struct body *body = zone->body;

    while (body->reserve && offset_in(body->reserve->start, oct_supply_grain(zone)) != 0)
        oct_supply_give(zone, cut_from_reserve(zone));
    if (body->reserve)
        give_to_pool(body->reserve);
    body->reserve = NULL;
}

/* Spans are listed newest first, so most lie just below the one before, and go back as one. */
static struct span *give_with(struct span *pending, struct span *span)
{
    if (pending && span && span_end(span) == pending->start && span->pool == pending->pool)
        oct_pool_join(span, pending);
    else if (pending)
        give_to_pool(pending);
    return span;
}

void oct_supply_give_all(oct_zone *zone)
{
    struct body *body = zone->body;
    struct span *pending = body->reserve;

    for (struct link *link = body->spans; link; link = link->next) {
        struct span *span = span_in_zone(link);

        if (span->notes)
            oct_meta_free(span->notes);
        if (is_mixed(span))
            mixed_set_owner(span, NULL);
        pending = give_with(pending, span);
    }
    for (struct link *link = body->spares; link; link = link->next)
        pending = give_with(pending, span_of_link(link));
    give_with(pending, NULL);
    body->spans = body->spares = NULL;
    body->reserve = NULL;
    body->next_step = 0;
}
