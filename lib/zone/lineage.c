/* Creating, resetting, destroying and merging zones. */
#include "lineage.h"

#include "base/check_hooks.h"
#include "segment/arena.h"
#include "segment/record.h"
#include "supply.h"
#include "tenant.h"

#include <string.h>

#define STRIPE_BITS  8
#define LARGEST_HINT (64 * MIB) /* of a start size or a step */
#define INLINE_EXTRA 256        /* at most this much extra shares the zone's record */
#define ZONE_RECORD  round_up(sizeof(oct_zone), GRANULE)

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

static struct lock *stripe_for(const oct_zone *zone)
{
    uint32_t hash = (uint32_t)((uintptr_t)zone >> 7) * UINT32_C(0x9E3779B1);

    return &stripes[hash >> (32 - STRIPE_BITS)].lock;
}

void oct_lineage_open_home(unsigned arena)
{
    oct_homes[arena].zone = (oct_zone)HOME(arena);
}

ALWAYS_INLINE void configure(oct_zone *zone, const struct oct_zone_config *config, unsigned flags)
{
    zone->limit = config->limit ? config->limit : SIZE_MAX;
    zone->step = (uint32_t)min_size(config->step, LARGEST_HINT);
    zone->flags = (uint16_t)(config->flags | flags);
}

static void init(oct_zone *zone, const struct oct_zone_config *config, unsigned flags)
{
    *zone = (oct_zone){.lock = stripe_for(zone)};
    configure(zone, config, flags);
}

/* From the front: the zone, the extra bytes, the extent's record, the index, the blocks. */
static oct_zone *create_in_buffer(const struct oct_zone_config *config)
{
    char *end = align_down((char *)config->buffer + config->capacity, GRANULE);
    size_t capacity = min_size(config->capacity, LARGEST_EXTENT);
    size_t leaves = oct_holes_leaves(capacity);
    char *first = align_up(config->buffer, GRANULE);
    char *extra = first + round_up(sizeof(struct buffer), GRANULE);
    char *packed = extra + round_up(min_size(config->extra, capacity), GRANULE);
    char *nodes = packed + packed_record_size(capacity);
    char *base = align_up(nodes + 2 * leaves * sizeof(struct holes), GRANULE);

    if (distance(config->buffer, base) + 2 * GRANULE > config->capacity)
        return NULL;

    struct buffer *buffer = (struct buffer *)(void *)first;
    init(&buffer->zone, config, ZONE_BUFFER);
    buffer->zone.extra = config->extra ? memset(extra, 0, config->extra) : NULL;
    buffer->zone.extents = &((struct packed *)(void *)packed)->link;
    buffer->index = (struct hole_index){(struct holes *)(void *)nodes, leaves};
    oct_extent_clear_buffer(&buffer->zone, base, min_size(distance(base, end), LARGEST_EXTENT));
    return &buffer->zone;
}

ALWAYS_INLINE void enlist(oct_zone *zone)
{
    lock_acquire(zone->parent->lock);
    list_push(&zone->parent->children, &zone->among_siblings);
    lock_release(zone->parent->lock);
}

static bool open_range(oct_zone *zone, const struct oct_zone_config *config)
{
    size_t prefix = round_up(config->extra, SEGMENT_SIZE);
    size_t size = excess(round_down(config->capacity, SEGMENT_SIZE), prefix);
    struct range *range = size > 0 ? oct_record_calloc(sizeof *range) : NULL;

    if (!range)
        return false;
    lock_acquire(&range->pool.lock);
    bool opened = oct_pool_open_range(&range->pool, prefix, size);
    lock_release(&range->pool.lock);
    if (!opened) {
        oct_record_free(range);
        return false;
    }
    range->mapping = range->pool.base - prefix;
    zone->body = &range->body;
    zone->extra = prefix > 0 ? range->mapping : NULL;
    return true;
}

/* The zone's lock keeps a fork or a check from finding a range in the map that no zone lists. */
static oct_zone *enlist_with_range(oct_zone *zone, const struct oct_zone_config *config)
{
    lock_acquire(zone->lock);
    bool opened = open_range(zone, config);
    if (opened)
        enlist(zone);
    lock_release(zone->lock);
    if (!opened)
        oct_record_free(zone);
    return opened ? zone : NULL;
}

static oct_zone *new_zone(const struct oct_zone_config *config, unsigned flags)
{
    size_t extra = flags & ZONE_RANGE ? 0 : config->extra;
    bool apart = extra > INLINE_EXTRA;
    oct_zone *zone = oct_record_alloc_zone(ZONE_RECORD + (apart ? 0 : extra));

    if (!zone)
        return NULL;
    init(zone, config, flags);
    zone->extra_is_record = apart;
    if (extra > 0)
        POKE(zone->extra,
             apart ? oct_record_calloc(extra) : memset((char *)zone + ZONE_RECORD, 0, extra));
    if (extra > 0 && !zone->extra) {
        oct_record_free(zone);
        return NULL;
    }
    return zone;
}

static struct home *home_of(oct_zone *zone)
{
    return CONTAINER_OF(zone, struct home, zone);
}

static void drop_relic(oct_zone *relic, struct packed *extent)
{
    list_push(&relic->extents, &extent->link);
    oct_extent_drop_all(relic);
    oct_record_free(relic);
}

/* NULL unless this thread's home has a relic, and it suits. */
static oct_zone *revive(const struct oct_zone_config *config)
{
    struct home *home = home_of(this_home());

    if (config->parent || config->capacity || config->flags & ZONE_EXACT ||
        config->start_size > SEGMENT_SIZE || config->extra > INLINE_EXTRA)
        return NULL;
    lock_acquire(&home->lock);
    oct_zone *zone = home->relic;
    struct packed *extent = home->relic_extent;
    home->relic = NULL;
    lock_release(&home->lock);
    if (!zone)
        return NULL;

    struct lock *lock = zone->lock; /* a look-up of the extent may be reading the record */
    lock_acquire(lock);
    bool fits = config->extra == 0 || ZONE_RECORD + config->extra <= record_size(zone);
    if (fits) {
        configure(zone, config, 0);
        if (config->extra > 0)
            POKE(zone->extra, memset((char *)zone + ZONE_RECORD, 0, config->extra));
        list_push(&zone->extents, &extent->link);
        zone->parent = &home->zone;
        enlist(zone);
    } else {
        drop_relic(zone, extent);
    }
    lock_release(lock);
    return fits ? zone : NULL;
}

oct_zone *oct_lineage_create(const struct oct_zone_config *config)
{
    oct_zone *revived = config->buffer ? NULL : revive(config);

    if (revived)
        return revived;
    if (config->capacity > LARGEST_REQUEST || config->extra > LARGEST_REQUEST)
        return NULL;
    if (config->buffer)
        return create_in_buffer(config);

    unsigned flags = (config->parent ? ZONE_CHILD : 0) | (config->capacity ? ZONE_RANGE : 0);
    oct_zone *zone = new_zone(config, flags);
    if (!zone)
        return NULL;
    zone->parent = is_default_zone(config->parent) ? this_home() : config->parent;
    if (flags & ZONE_RANGE)
        return enlist_with_range(zone, config);
    if (flags & ZONE_CHILD) {
        zone->lock = zone->parent->lock;
        zone->step = (uint32_t)min_size(max_size(config->start_size, config->step), LARGEST_GUEST);
    }
    /* A start size is a hint: failing to set it aside is no error. */
    if (flags == 0 && !(zone->flags & ZONE_NO_FREE) && config->start_size > SEGMENT_SIZE &&
        oct_supply_body(zone))
        oct_supply_reserve(zone, min_size(config->start_size, LARGEST_HINT));
    enlist(zone);
    return zone;
}

static void bury(oct_zone *zone)
{
    if (zone->flags & ZONE_RANGE) {
        struct range *range = range_of(zone);

        lock_acquire(&range->pool.lock);
        oct_pool_close_range(&range->pool, range->mapping);
        lock_release(&range->pool.lock);
    }
    oct_record_free(zone->body);
    oct_record_free(zone->name);
    if (zone->extra_is_record)
        oct_record_free(zone->extra);
    *zone = (oct_zone){.lock = zone->lock, .flags = ZONE_DEAD};
    oct_record_free(OCT_CHECKING ? oct_checked_zone_buried(zone) : zone);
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
    }
}

void oct_lineage_reset(oct_zone *zone)
{
    lock_acquire(zone->lock);
    free_everything(zone);
    lock_release(zone->lock);
}

/* The parent's lock, if it is another than the zone's; else NULL. */
static struct lock *lock_parent(const oct_zone *zone)
{
    return lock_switch(NULL, zone->flags & ZONE_CHILD ? NULL : zone->parent->lock);
}

/* Ends a zone that never outgrew its first segment as its home's relic, or returns false. The
 * checking build keeps dead records from reuse. */
static bool retire(oct_zone *zone)
{
    struct packed *extent = zone->extents ? packed_of_link(zone->extents) : NULL;

    if (OCT_CHECKING || zone->flags & ~ZONE_NO_FREE || zone->body || zone->children || zone->name ||
        zone->extra_is_record || !extent || extent->link.next ||
        packed_size(extent) != SEGMENT_SIZE)
        return false;

    struct home *home = home_of(zone->parent);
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

void oct_lineage_drop_relics(void)
{
    for (struct home *home = oct_homes; home < oct_homes + PEEK(oct_arena_count); home++) {
        if (home->relic)
            drop_relic(home->relic, home->relic_extent);
        home->relic = NULL;
    }
}

void oct_lineage_destroy(oct_zone *zone)
{
    struct lock *lock = zone->lock;

    lock_acquire(lock);
    if (zone->flags & ZONE_BUFFER) {
        *zone = (oct_zone){.lock = lock, .flags = ZONE_DEAD};
    } else if (!retire(zone)) {
        free_everything(zone);

        struct lock *parents = lock_parent(zone);
        list_remove(&zone->among_siblings);
        lock_switch(parents, NULL);
        bury(zone);
    }
    lock_release(lock);
}

static void move_all(struct link **from, struct link **to)
{
    while (*from)
        list_move(to, *from);
}

static void relabel_spans(const struct body *body, oct_zone *zone)
{
    for (struct link *link = body->spans; link; link = link->next) {
        span_in_zone(link)->zone = zone;
        POKE(span_in_zone(link)->guard, zone->lock);
    }
}

static void absorb_body(oct_zone *zone, oct_zone *heir)
{
    for (unsigned shift = MIN_SHIFT; shift < SHIFT_LIMIT; shift++) {
        struct rack *rack = zone_rack(zone, shift, false), *heirs = zone_rack(heir, shift, false);

        move_all(&rack->open, &heirs->open);
        heirs->segments += rack->segments;
        heirs->used += rack->used;
    }
    for (struct link *link = zone->body->spans; link; link = link->next)
        if (span_in_zone(link)->shift != 0)
            span_in_zone(link)->tray = zone_tray(heir, span_in_zone(link)->shift, false);
    move_all(&zone->body->spans, &heir->body->spans);
    move_all(&zone->body->spares, &heir->body->spares);
    oct_tray_clear_all(zone);
}

static void relock_extent(struct packed *packed, void *context)
{
    if (!is_guest(packed))
        POKE(span_at(packed->base)->guard, (struct lock *)context);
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

/* Needs no memory, so it cannot fail: an heir with no body takes the zone's. */
static void bequeath(oct_zone *zone, oct_zone *heir)
{
    struct body *body = zone->body;

    oct_extent_drop_empty(zone);
    if (body) {
        oct_tray_settle_all(zone);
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
        oct_tray_settle_all(heir);
    heir->charge += zone->charge;
    heir->unracked_blocks += zone->unracked_blocks;
    if (OCT_CHECKING)
        oct_checked_zone_merged(zone, heir);
}

void oct_lineage_merge(oct_zone *zone)
{
    struct lock *lock = zone->lock;

    lock_acquire(lock);
    struct lock *parents = lock_parent(zone);
    bequeath(zone, zone->parent);
    list_remove(&zone->among_siblings);
    bury(zone);
    lock_switch(parents, NULL);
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
    for (unsigned arena = 0; arena < PEEK(oct_arena_count); arena++)
        visit_family(&oct_homes[arena].zone, visit, context);
}

void oct_lineage_each_lock(lock_action *action, void *context)
{
    for (size_t i = 0; i < LENGTH_OF(stripes); i++)
        action(&stripes[i].lock, context);
    for (unsigned arena = 0; arena < PEEK(oct_arena_count); arena++)
        action(&oct_homes[arena].lock, context);
}
