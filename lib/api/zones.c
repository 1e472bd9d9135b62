/* The public calls on zones themselves: their lives, names, limits and list. */
#include "api.h"
#include "base/profile_hooks.h"
#include "core/cache.h"
#include "core/meta.h"
#include "heap/heap.h"
#include "os/report.h"
#include "zone/shard.h"
#include "zone/space.h"

#include <string.h>

#define KIND_FLAGS (OCT_ZONE_NO_FREE | OCT_ZONE_EXACT)

bool oct_zone_is_usable(const oct_zone *zone)
{
    if (LIKELY(!zone || !(zone->flags & ZONE_DEAD)))
        return true;
    oct_report_error(OCT_ERROR_USE_AFTER_FREE, zone, "this zone has been destroyed");
    errno = EINVAL;
    return false;
}

oct_zone *oct_default_zone(void)
{
    return public_zone(NULL);
}

static bool is_sensible(const struct oct_zone_config *config)
{
    const unsigned unfit = ZONE_CHILD | ZONE_EXACT | ZONE_CONTIGUOUS;

    if (!config || config->flags & ~(KIND_FLAGS | OCT_ZONE_LOW | OCT_ZONE_PART) ||
        (config->flags & KIND_FLAGS) == KIND_FLAGS || (config->buffer && !config->capacity) ||
        (config->flags & (OCT_ZONE_LOW | OCT_ZONE_PART) && (config->buffer || !config->capacity)))
        return false;
    return !config->parent ||
           (oct_zone_is_usable(config->parent) && !config->capacity &&
            !(config->parent->flags & unfit) && !(config->flags & OCT_ZONE_EXACT));
}

oct_zone *oct_zone_create_with(const struct oct_zone_config *config)
{
    if (!is_sensible(config))
        return invalid_argument();
    if (!config->buffer)
        oct_cache_warm_up();

    oct_zone *zone = oct_tree_create(config);
    if (!zone && !config->buffer) {
        oct_heap_trim(0);
        zone = oct_tree_create(config);
    }
    return zone ? zone : oct_no_memory();
}

oct_zone *oct_zone_create(size_t start_size, size_t step)
{
    return oct_zone_create_with(&(struct oct_zone_config){.start_size = start_size, .step = step});
}

static bool can_end(const oct_zone *zone)
{
    return !is_default_zone(zone) && oct_zone_is_usable(zone);
}

void oct_zone_reset(oct_zone *zone)
{
    if (OCT_CHECKING)
        oct_checked_zone_end(zone, false, THIS_CALL("resetting a zone"));
    else if (can_end(zone))
        oct_tree_reset(zone);
}

void oct_zone_destroy(oct_zone *zone)
{
    if (OCT_CHECKING)
        oct_checked_zone_end(zone, true, THIS_CALL("destroying a zone"));
    else if (can_end(zone))
        oct_tree_destroy(zone);
}

int oct_zone_merge(oct_zone *zone)
{
    if (!can_end(zone) || zone->flags & (ZONE_EXACT | ZONE_CONTIGUOUS))
        return EINVAL;
    return oct_tree_merge(zone, true) ? 0 : ENOMEM;
}

oct_zone *oct_zone_of(const void *address)
{
    if (is_binary_class(kind_at(address)) && is_mappable(address))
        return public_zone(NULL);

    struct span *span =
        OCT_CHECKING && oct_checked_is_orphan(address) ? NULL : oct_map_lock_span(address);
    if (!span)
        return NULL;

    unsigned kind = kind_at(span->start);
    oct_zone *zone = kind == KIND_META     ? NULL
                     : kind == KIND_EXTENT ? public_zone(oct_guest_owner(address))
                                           : public_zone(span->zone);
    if (zone && zone->flags & ZONE_DEAD)
        zone = NULL;
    lock_release(load_relaxed(span->lock));
    return zone;
}

oct_zone *oct_zone_parent(const oct_zone *zone)
{
    return zone && zone->flags & ZONE_CHILD ? public_zone(zone->parent) : NULL;
}

int oct_zone_set_name(oct_zone *zone, const char *name)
{
    zone = public_zone(zone);
    if (!oct_zone_is_usable(zone))
        return EINVAL;

    bool in_buffer = zone->flags & ZONE_BUFFER;
    size_t length =
        name ? strnlen(name, in_buffer ? sizeof buffer_of(zone)->name - 1 : PTRDIFF_MAX) : 0;
    char *copy = NULL;
    if (name && !(copy = in_buffer ? buffer_of(zone)->name : oct_meta_alloc(length + 1)))
        return ENOMEM;

    lock_acquire(zone->lock);
    char *old = zone->name;
    if (copy) {
        memmove(copy, name, length);
        copy[length] = '\0';
    }
    zone->name = copy;
    if (is_profiling())
        oct_profile_zone_passed(zone, zone);
    lock_release(zone->lock);
    if (!in_buffer)
        oct_meta_free(old);
    return 0;
}

const char *oct_zone_name(const oct_zone *zone)
{
    zone = public_zone((oct_zone *)zone);
    lock_acquire(zone->lock);
    const char *name = zone->name;
    lock_release(zone->lock);
    return name;
}

void *oct_zone_extra(oct_zone *zone, size_t size)
{
    zone = public_zone(zone);
    if (size == 0 || atomic_load_explicit(&zone->extra, memory_order_acquire))
        return atomic_load_explicit(&zone->extra, memory_order_acquire);
    lock_acquire(zone->lock);
    if (!zone->extra && !(zone->flags & (ZONE_CONTIGUOUS | ZONE_DEAD))) {
        zone->extra = oct_meta_calloc(size);
        zone->extra_is_apart = true;
        if (!zone->extra)
            errno = ENOMEM;
    }
    void *extra = zone->extra;
    lock_release(zone->lock);
    return extra;
}

int oct_zone_set_limit(oct_zone *zone, size_t limit)
{
    if (!can_end(zone))
        return EINVAL;
    oct_zones_lock(zone);
    zone->limit = limit ? limit : SIZE_MAX;
    oct_shard_heed_limit(zone);
    oct_zone_cache_flush(zone); /* cached blocks are handed out with no look at the limit */
    oct_zones_unlock(zone);
    return 0;
}

struct tour {
    zone_visitor *visit;
    void *context;
};

static void visit_if_public(oct_zone *zone, void *context)
{
    const struct tour *tour = context;

    if (zone == public_zone(zone))
        tour->visit(zone, tour->context);
}

void oct_zone_each(void (*visit)(oct_zone *zone, void *context), void *context)
{
    bool frozen = oct_heap_freeze();

    oct_tree_each(visit_if_public, &(struct tour){visit, context});
    oct_heap_thaw(frozen);
}

struct listing {
    oct_zone **zones;
    size_t room, count;
};

static void list_zone(oct_zone *zone, void *context)
{
    struct listing *listing = context;

    if (listing->count < listing->room)
        listing->zones[listing->count] = zone;
    listing->count++;
}

size_t oct_zone_list(oct_zone **zones, size_t room)
{
    struct listing listing = {zones, room, 0};

    oct_zone_each(list_zone, &listing);
    return listing.count;
}
