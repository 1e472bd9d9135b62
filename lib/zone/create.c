/* Creating each kind of zone. */
#include "base/profile_hooks.h"
#include "core/meta.h"
#include "space.h"
#include "tree.h"

#include <string.h>

#define KIND_FLAGS (ZONE_NO_FREE | ZONE_EXACT)

ALWAYS_INLINE struct policy choose_policy(unsigned flags)
{
    bool exact = flags & ZONE_EXACT, has_marks = !(flags & ZONE_BUFFER);
    bool caches = has_marks && !(flags & ZONE_NO_FREE), watched = OCT_CHECKING || is_profiling();

    return (struct policy){
        .fast_size = has_marks && !exact && !watched ? LONGEST_EXACT * GRANULE : 0,
        .note_size = exact ? sizeof(struct note) : 0,
        .bumps = has_marks,
        .caches = caches,
        .fast_range = flags & ZONE_RANGE && !OCT_CHECKING,
        .fast_exact = flags & ZONE_RANGE && exact && !watched,
        /* The checking build has one quarantine for a zone. */
        .may_shard = !(flags & ~(unsigned)ZONE_NO_FREE) && !OCT_CHECKING,
        .borrows = flags & ZONE_CHILD,
        .watched = watched,
    };
}

ALWAYS_INLINE void configure(oct_zone *zone, const struct oct_zone_config *config, unsigned kind)
{
    zone->flags = (uint16_t)((config->flags & KIND_FLAGS) | kind |
                             (config->flags & OCT_ZONE_PART ? ZONE_PART : 0));
    zone->policy = choose_policy(zone->flags);
    zone->limit = config->limit ? config->limit : SIZE_MAX;
    zone->step = (uint32_t)min_size(max_size(config->start_size, config->step), LARGEST_REGION);
    zone->home = oct_thread.arena;
}

static void init(oct_zone *zone, const struct oct_zone_config *config, unsigned kind)
{
    *zone = (oct_zone){.lock = oct_tree_lock_for(zone), .cache.lists = &oct_no_lists};
    configure(zone, config, kind);
}

/* From the front: the zone, the extra bytes, the records of the pieces, the blocks. */
static oct_zone *create_in_buffer(const struct oct_zone_config *config)
{
    size_t capacity = config->capacity;
    size_t size = oct_pieces_record_size(excess(capacity, sizeof(struct buffer)) / GRANULE);
    char *first = align_up(config->buffer, GRANULE);
    char *extra = first + round_up(sizeof(struct buffer), GRANULE);
    char *records = extra + round_up(min_size(config->extra, capacity), GRANULE);
    char *base = records + round_up(size, GRANULE);

    if (config->extra > capacity || distance(config->buffer, base) + 2 * GRANULE > capacity)
        return NULL;

    struct buffer *buffer = (struct buffer *)(void *)first;
    size_t granules = (capacity - distance(config->buffer, base)) / GRANULE;
    init(&buffer->zone, config, ZONE_BUFFER);
    buffer->zone.extra = config->extra ? memset(extra, 0, config->extra) : NULL;
    buffer->zone.range = &buffer->range;
    buffer->zone.held = granules * GRANULE;
    buffer->range = (struct range){.base = base, .handle_floor = granules};
    oct_pieces_init(&buffer->range.pieces, granules, memset(records, 0, size));
    return &buffer->zone;
}

ALWAYS_INLINE void enlist(oct_zone *zone)
{
    oct_zone *parent = tree_parent(zone);

    lock_acquire(parent->lock);
    list_push(&parent->children, &zone->among_siblings);
    lock_release(parent->lock);
}

/* The zone's lock keeps a fork or a check from finding a range in the map that no zone lists. */
static oct_zone *enlist_with_range(oct_zone *zone, const struct oct_zone_config *config)
{
    lock_acquire(zone->lock);
    if (HAS_PARTS && config->flags & OCT_ZONE_PART && config->start_size > config->extra &&
        config->start_size < config->capacity)
        zone->flags |= ZONE_IN_PARTS;

    bool opened = oct_zone_make_body(zone) && oct_mapped_open(zone, config);
    if (opened)
        enlist(zone);
    lock_release(zone->lock);
    if (opened)
        return zone;
    oct_meta_free(zone->body);
    oct_record_give(zone);
    return NULL;
}

static oct_zone *new_zone(const struct oct_zone_config *config, unsigned kind)
{
    size_t extra = kind & ZONE_RANGE ? 0 : config->extra;
    bool apart = extra > INLINE_EXTRA;
    oct_zone *zone = oct_record_take(apart ? 0 : extra);

    if (!zone)
        return NULL;
    init(zone, config, kind);
    zone->extra_is_apart = apart;
    if (extra > 0)
        store_relaxed(zone->extra, apart ? oct_meta_calloc(extra)
                                         : memset((char *)zone + ZONE_RECORD, 0, extra));
    if (extra > 0 && !zone->extra) {
        oct_record_give(zone);
        return NULL;
    }
    return zone;
}

/* Makes a new zone of a home's cached one, or drops that and returns NULL. */
static oct_zone *revive(oct_zone *zone, const struct oct_zone_config *config)
{
    struct lock *lock = zone->lock; /* a look-up of the extent may be reading the record */

    lock_acquire(lock);
    bool fits = config->extra == 0 || config->extra <= oct_record_extra(zone);
    if (fits) {
        const struct span *extent = span_in_zone(zone->spans);

        configure(zone, config, 0);
        zone->charge = zone->earlier_peak = zone->blocks = 0;
        if (config->extra > 0)
            store_relaxed(zone->extra, memset((char *)zone + ZONE_RECORD, 0, config->extra));
        bump_open(zone, &zone->cache, (struct window){extent->start, span_end(extent)},
                  (uint8_t *)(zone->cache.marks_origin + (uintptr_t)extent->start / GRANULE));
        enlist(zone);
    } else {
        oct_tree_drop_cached(zone);
    }
    lock_release(lock);
    return fits ? zone : NULL;
}

/* Neither a child, nor contiguous, nor exact. */
static oct_zone *create_ordinary(const struct oct_zone_config *config)
{
    struct home *home = home_of(oct_thread.arena);
    oct_zone *zone = NULL;

    lock_acquire(&home->lock);
    bool borrows = UNLIKELY(home->has_merged_room) && has_surplus(&home->zone);
    if (!borrows && config->limit == 0 && config->extra <= INLINE_EXTRA) {
        zone = home->cached;
        home->cached = NULL;
    }
    lock_release(&home->lock);
    if (zone && revive(zone, config))
        return zone;
    if (!(zone = new_zone(config, 0)))
        return NULL;
    if (borrows) {
        zone->lock = &home->lock;
        zone->policy.borrows = true;
        zone->policy.may_shard = false; /* its lock would not come before the shards' */
    }
    enlist(zone);
    return zone;
}

oct_zone *oct_tree_create(const struct oct_zone_config *config)
{
    if (config->capacity > LARGEST_REQUEST || config->extra > LARGEST_REQUEST)
        return NULL;
    if (!config->parent && !config->capacity && !(config->flags & ZONE_EXACT))
        return create_ordinary(config);
    if (config->buffer)
        return create_in_buffer(config);

    oct_zone *zone =
        new_zone(config, (config->parent ? ZONE_CHILD : 0U) | (config->capacity ? ZONE_RANGE : 0U));
    if (!zone)
        return NULL;
    if (config->capacity)
        return enlist_with_range(zone, config);
    if (config->parent) {
        zone->parent = is_default_zone(config->parent) ? this_home() : config->parent;
        zone->lock = zone->parent->lock;
    }
    enlist(zone);
    return zone;
}

oct_zone *oct_tree_create_shard(oct_zone *zone)
{
    oct_zone *shard =
        new_zone(&(struct oct_zone_config){.flags = zone->flags, .step = zone->step}, ZONE_SHARD);

    if (shard) {
        shard->parent = zone;
        shard->lock = this_home()->lock;
        enlist(shard);
    }
    return shard;
}
