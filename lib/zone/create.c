/* Creating each kind of zone. */
#include "core/meta.h"
#include "extent.h"
#include "lineage.h"
#include "supply.h"

#include <string.h>

#define LARGEST_HINT (64 * MIB) /* of a start size or a step */
#define INLINE_EXTRA 256        /* at most this much extra shares the zone's record */
#define ZONE_RECORD  round_up(sizeof(oct_zone), GRANULE)

ALWAYS_INLINE void configure(oct_zone *zone, const struct oct_zone_config *config, unsigned flags)
{
    zone->limit = config->limit ? config->limit : SIZE_MAX;
    zone->step = (uint32_t)min_size(config->step, LARGEST_HINT);
    zone->flags = (uint16_t)(config->flags | flags);
}

static void init(oct_zone *zone, const struct oct_zone_config *config, unsigned flags)
{
    *zone = (oct_zone){.lock = oct_lineage_lock_for(zone), .home = oct_thread.arena};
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
    oct_zone *heir = heir_of(zone);

    lock_acquire(heir->lock);
    list_push(&heir->children, &zone->among_siblings);
    lock_release(heir->lock);
}

static bool open_range(oct_zone *zone, const struct oct_zone_config *config)
{
    size_t prefix = round_up(config->extra, SEGMENT_SIZE);
    size_t size = excess(round_down(config->capacity, SEGMENT_SIZE), prefix);
    struct range *range = size > 0 ? oct_meta_calloc(sizeof *range) : NULL;

    if (!range)
        return false;
    lock_acquire(&range->pool.lock);
    bool opened = oct_pool_open_range(&range->pool, prefix, size);
    lock_release(&range->pool.lock);
    if (!opened) {
        oct_meta_free(range);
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
        oct_meta_free(zone);
    return opened ? zone : NULL;
}

static oct_zone *new_zone(const struct oct_zone_config *config, unsigned flags)
{
    size_t extra = flags & ZONE_RANGE ? 0 : config->extra;
    bool apart = extra > INLINE_EXTRA;
    oct_zone *zone = oct_meta_alloc_zone(ZONE_RECORD + (apart ? 0 : extra));

    if (!zone)
        return NULL;
    init(zone, config, flags);
    zone->extra_is_record = apart;
    if (extra > 0)
        store_relaxed(zone->extra, apart ? oct_meta_calloc(extra)
                                         : memset((char *)zone + ZONE_RECORD, 0, extra));
    if (extra > 0 && !zone->extra) {
        oct_meta_free(zone);
        return NULL;
    }
    return zone;
}

/* NULL unless this thread's home has a relic, and it suits. */
static oct_zone *revive(const struct oct_zone_config *config)
{
    struct home *home = &oct_homes[oct_thread.arena];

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
    bool fits = config->extra == 0 || ZONE_RECORD + config->extra <= meta_size(zone);
    if (fits) {
        configure(zone, config, 0);
        if (config->extra > 0)
            store_relaxed(zone->extra, memset((char *)zone + ZONE_RECORD, 0, config->extra));
        list_push(&zone->extents, &extent->link);
        zone->home = oct_thread.arena;
        enlist(zone);
    } else {
        oct_lineage_drop_relic(zone, extent);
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
    if (flags & ZONE_RANGE)
        return enlist_with_range(zone, config);
    if (flags & ZONE_CHILD) {
        zone->parent = is_default_zone(config->parent) ? this_home() : config->parent;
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

oct_zone *oct_lineage_create_lane(oct_zone *zone)
{
    oct_zone *lane =
        new_zone(&(struct oct_zone_config){.flags = zone->flags, .step = zone->step}, ZONE_LANE);

    if (lane) {
        lane->parent = zone;
        lane->lock = this_home()->lock;
        enlist(lane);
    }
    return lane;
}
