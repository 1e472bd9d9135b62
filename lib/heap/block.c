/* Telling the default zone's plain blocks from all others, and sending each to its layer. */
#include "block.h"

#include "cache/cache.h"
#include "heap.h"
#include "os/os.h"
#include "segment/large.h"
#include "zone/lineage.h"
#include "zone/tenant.h"

#include <errno.h>
#include <string.h>

/* From this size up, moving a block's pages beats copying it to memory that is not resident. */
#define REMAP_SIZE (2 * MIB)

/* From this size up, clearing memory takes much longer than asking whether it is there. */
#define SPARSE_SIZE (256 * KIB)

void *oct_no_memory(void)
{
    errno = ENOMEM;
    return NULL;
}

static char *plain_small(unsigned shift, bool zeroed, size_t *soiled)
{
    void *start;
    bool zeros = false;

    if (cache_pop(shift, &start))
        return start;

    /* A block of a page or more may be left untouched, if it comes straight from a new segment. */
    if (!zeroed || class_size(shift) < 4 * KIB || PEEK(this_arena()->depots[shift].count) > 0)
        return oct_cache_refill(shift);
    oct_cache_warm_up();
    start = oct_arena_take(shift, &zeros);
    if (zeros)
        *soiled = 0;
    return start;
}

static char *plain_large(const struct request *request, bool only_dirty, size_t *soiled)
{
    size_t capacity = large_capacity(request->size);
    struct want want = {.size = request->growing ? with_spare(capacity) : capacity,
                        .alignment = request->alignment,
                        .dense = request->growing && capacity >= DENSE_GROWTH,
                        .only_dirty = only_dirty};
    char *cached = is_small(want.alignment) ? oct_cache_take_large(want.size, capacity) : NULL;

    *soiled = SIZE_MAX;
    if (cached)
        return cached;

    struct span *span = oct_arena_take_large(&want, capacity);
    if (!span && request->growing && !only_dirty) {
        want.size = capacity;
        span = oct_arena_take_large(&want, capacity);
    }
    *soiled = want.soiled;
    return span ? span->start : NULL;
}

/* A zone takes its spans from the arena of the calling thread, which gets one with its cache. */
static void warm_up_for(const oct_zone *zone)
{
    if (!zone || !(zone->flags & ZONE_CONTIGUOUS))
        oct_cache_warm_up();
}

static char *try_alloc(oct_zone *zone, const struct request *request, size_t *soiled)
{
    size_t aligned_size = max_size(request->size, request->alignment);

    *soiled = SIZE_MAX;
    if (is_default_zone(zone))
        return is_small(aligned_size) ? plain_small(class_of(aligned_size), request->zeroed, soiled)
                                      : plain_large(request, false, soiled);
    warm_up_for(zone);
    lock_acquire(zone->lock);
    char *start = oct_tenant_alloc(zone, request, soiled);
    lock_release(zone->lock);
    return start;
}

/* After a failure: frees what it can and says to try again, unless the zone itself is full. */
static bool reclaimed(oct_zone *zone, size_t size)
{
    if (!is_default_zone(zone)) {
        lock_acquire(zone->lock);
        bool full = zone->flags & ZONE_CONTIGUOUS || !zone_admits(zone, rounded_size(size));
        lock_release(zone->lock);
        if (full)
            return false;
    }
    oct_heap_trim(0);
    return true;
}

/* Memory that has been handed out need not have been touched. Writing zeros to such pages would
 * fault them all in, so a long stretch that is mostly absent is purged instead. */
static void clear(char *start, size_t size, bool may_purge)
{
    while (size > 0) {
        size_t piece = min_size(size, HUGE_PAGE - offset_in(start, HUGE_PAGE));
        size_t pages =
            piece < SPARSE_SIZE || !may_purge || offset_in(start, oct_os_page_size()) != 0
                ? 0
                : round_down(piece, oct_os_page_size());

        if (pages > 0 &&
            (oct_os_resident_bytes(start, pages) > pages / 8 * 7 || !oct_os_purge(start, pages)))
            pages = 0;
        memset(start + pages, 0, piece - pages);
        start += piece;
        size -= piece;
    }
}

void *oct_block_alloc(oct_zone *zone, const struct request *request)
{
    size_t soiled;

    if (UNLIKELY(request->size > LARGEST_REQUEST ||
                 request->alignment > LARGEST_REQUEST - request->size))
        return oct_no_memory();

    char *start = try_alloc(zone, request, &soiled);
    if (UNLIKELY(!start) && reclaimed(zone, request->size))
        start = try_alloc(zone, request, &soiled);
    if (UNLIKELY(!start))
        return oct_no_memory();
    if (request->zeroed)
        clear(start, min_size(soiled, request->size), !zone || !(zone->flags & ZONE_BUFFER));
    return start;
}

struct lock *oct_block_lock(oct_zone *zone, const void *address, struct block *block,
                            enum finding *finding)
{
    if (zone && zone->flags & ZONE_BUFFER) {
        struct packed *packed = packed_of_link(zone->extents);

        if (distance(packed->base, address) < packed_size(packed)) {
            lock_acquire(zone->lock);
            *block = (struct block){0};
            *finding = oct_extent_locate(packed, address, block);
            return zone->lock;
        }
    }

    struct span *span = oct_map_lock_span(address);
    if (!span) {
        *block = (struct block){0};
        *finding = FOUND_NOTHING;
        return NULL;
    }
    *finding = oct_tenant_locate(span, address, block);
    return PEEK(span->guard);
}

/* A large block of the default zone that starts at `address`: its owner needs no lock. */
static bool find_plain_large(const void *address, struct block *block)
{
    struct span *span = is_plain_large(address, kind_at(address)) ? span_at(address) : NULL;
    size_t capacity = span ? PEEK(span->capacity) : 0;

    if (capacity > 0)
        *block = (struct block){
            .start = (char *)address, .capacity = capacity, .footprint = capacity, .span = span};
    return capacity > 0;
}

enum finding oct_block_find(oct_zone *zone, const void *address, struct block *block)
{
    enum finding finding = FOUND_LIVE;

    if (!find_plain_large(address, block))
        lock_switch(oct_block_lock(zone, address, block, &finding), NULL);
    return finding;
}

/* Puts what the depots hold of the class at `address` back in the bitmaps, where it can be seen. */
static void drain_depots_for(const void *address)
{
    unsigned kind = kind_at(address);

    for (unsigned arena = 0; is_class(kind) && arena < atomic_load(&oct_arena_count); arena++)
        oct_arena_drain_depot(&oct_arenas[arena], kind);
}

bool oct_block_is_cached(const struct block *block)
{
    unsigned shift = kind_at(block->start);
    struct block again;

    if (block->zone || !is_class(shift))
        return false;
    drain_depots_for(block->start);
    return oct_cache_holds(block->start, shift) ||
           oct_block_find(NULL, block->start, &again) != FOUND_LIVE;
}

enum finding oct_block_free(oct_zone *zone, void *address)
{
    unsigned kind = kind_at(address);
    struct block block;
    enum finding finding;

    if (is_class(kind) && is_mappable(address) && offset_in(address, class_size(kind)) == 0)
        return oct_cache_free(address, kind) ? FOUND_LIVE : FOUND_FREE;
    if (find_plain_large(address, &block)) {
        oct_cache_free_large(block.span);
        return FOUND_LIVE;
    }

    struct lock *lock = oct_block_lock(zone, address, &block, &finding);
    if (finding == FOUND_LIVE && block.zone)
        oct_tenant_free(&block);
    lock_switch(lock, NULL);
    return finding;
}

bool oct_block_resize(const struct block *block, size_t size, bool spare)
{
    struct block current;
    enum finding finding;

    if (size > LARGEST_REQUEST)
        return false;
    if (!block->zone && block->span->shift != 0)
        return size <= block->capacity;
    if (!block->zone)
        return oct_large_resize(block->span, large_capacity(size), SEGMENT_SIZE, spare);

    /* The block may have been merged into another zone since it was found. */
    struct lock *lock =
        oct_block_lock(block->span ? NULL : block->zone, block->start, &current, &finding);
    bool done = finding == FOUND_LIVE && oct_tenant_resize(&current, size, spare);
    lock_switch(lock, NULL);
    return done;
}

static void *copy_and_free(const struct block *block, void *start, size_t size)
{
    memcpy(start, block->start, min_size(size, block_size(block)));
    oct_block_free(block->span ? NULL : block->zone, block->start);
    return start;
}

/* A very large block is copied only to memory that is resident already. */
static void *move_very_large(const struct block *block, const struct request *request)
{
    size_t soiled;
    char *start = plain_large(request, true, &soiled);

    if (start)
        return copy_and_free(block, start, request->size);

    struct span *moved =
        oct_arena_remap_large(block->span, large_capacity(request->size), request->growing);
    return moved ? moved->start : NULL;
}

void *oct_block_move(const struct block *block, oct_zone *zone, size_t size)
{
    struct request request = {.size = size, .growing = is_step_up(block->capacity, size)};
    void *start;

    if (block->note) {
        request.family = block->note->family;
        request.tag = block->note->tag;
    }
    if (!block->zone && is_default_zone(zone) && block->capacity >= REMAP_SIZE &&
        size > block->capacity && size <= LARGEST_REQUEST &&
        (start = move_very_large(block, &request)))
        return start;
    start = oct_block_alloc(zone, &request);
    return start ? copy_and_free(block, start, size) : NULL;
}

void *oct_block_realloc(const struct block *block, oct_zone *zone, size_t size)
{
    bool would_waste =
        !block->packed && size < block->capacity && !stays_put(size, block->capacity);

    if (!would_waste && oct_block_resize(block, size, true))
        return block->start;

    int saved_errno = errno;
    void *moved = oct_block_move(block, zone, size);
    if (moved || !would_waste)
        return moved;
    errno = saved_errno; /* shrinking never fails */
    oct_block_resize(block, size, true);
    return block->start;
}

/* Beside a plain block of the default zone, there is room only in its segment. */
static void *plain_beside(const struct block *neighbour, size_t size)
{
    struct window page = oct_place_page_of(neighbour->start);
    struct span *segment = neighbour->span;
    unsigned shift = segment->shift;

    if (shift == 0 || size > neighbour->capacity)
        return NULL;

    void *start = oct_cache_take_between(shift, page.start, page.end);
    return start ? start
                 : oct_segment_take_between(&arena_of(segment)->racks.of[shift], segment,
                                            block_index(page.start, shift),
                                            block_index(page.end - 1, shift) + 1);
}

void *oct_block_alloc_near(oct_zone *zone, const void *neighbour, size_t size)
{
    struct request request = {.size = size};
    struct block block;
    enum finding finding;
    char *start = NULL;

    if (size > LARGEST_REQUEST)
        return oct_no_memory();
    warm_up_for(zone);
    drain_depots_for(neighbour);

    struct lock *lock = oct_block_lock(zone, neighbour, &block, &finding);
    if (finding <= FOUND_INSIDE) {
        zone = block.zone;
        start = zone ? oct_place_beside(&block, &request) : plain_beside(&block, size);
    }
    if (!start) {
        zone = is_default_zone(zone) ? this_home() : zone;
        lock = lock_switch(lock, zone->lock);
        start = oct_place_cluster(zone, &request);
    }
    lock_switch(lock, NULL);
    return start ? start : oct_block_alloc(zone, &request);
}

static void *try_group(oct_zone *zone, const struct group *group)
{
    lock_acquire(zone->lock);
    char *start = oct_place_group(zone, group);
    if (!start && zone->flags & ZONE_RANGE) {
        oct_tenant_tidy(zone);
        start = oct_place_group(zone, group);
    }
    lock_release(zone->lock);
    return start;
}

void *oct_block_alloc_group(oct_zone *zone, const struct group *group)
{
    warm_up_for(zone);
    if (is_default_zone(zone))
        zone = this_home();

    void *start = try_group(zone, group);
    if (!start && reclaimed(zone, 0))
        start = try_group(zone, group);
    return start ? start : oct_no_memory();
}

struct oct_block oct_block_describe(const struct block *block)
{
    return (struct oct_block){
        .start = block->start,
        .size = block_size(block),
        .footprint = block->footprint,
        .zone = public_zone(block->zone),
        .family = block->note ? block->note->family : OCT_FAMILY_MALLOC,
        .tag = block->note ? block->note->tag : 0,
    };
}
