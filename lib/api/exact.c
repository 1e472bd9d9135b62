/* The public calls on exact and contiguous zones. */
#include "base/profile_hooks.h"
#include "zone/compact.h"
#include "zone_fast.h"

#include <string.h>

static bool is_exact(const oct_zone *zone)
{
    return zone && oct_zone_is_usable(zone) && zone->flags & ZONE_EXACT;
}

static bool is_contiguous(const oct_zone *zone)
{
    return zone && oct_zone_is_usable(zone) && zone->flags & ZONE_CONTIGUOUS;
}

NO_INLINE static void *alloc_slow(oct_zone *zone, size_t size, enum oct_family family, unsigned tag,
                                  bool zeroed)
{
    struct request request = {.size = size, .zeroed = zeroed, .family = family, .tag = tag};

    if (!is_exact(zone))
        return invalid_argument();
    return OCT_CHECKING ? oct_checked_alloc(zone, &request, BLAMED("an allocation"))
                        : oct_block_alloc(zone, &request);
}

ALWAYS_INLINE bool has_fast_path(const oct_zone *zone, enum oct_family family)
{
    return !OCT_CHECKING && LIKELY(zone && zone->policy.fast_exact && is_cached_apart(family));
}

/* The same, but the zone may be profiled, and then samples must pass by. */
ALWAYS_INLINE bool has_exact_marks(const oct_zone *zone, enum oct_family family)
{
    return !OCT_CHECKING && LIKELY(zone && zone->policy.fast_range && zone->policy.note_size &&
                                   is_cached_apart(family));
}

/* has_fast_path for a zone that is known to be exact and mapped. */
ALWAYS_INLINE bool is_unwatched(const oct_zone *zone)
{
    return !OCT_CHECKING && (!OCT_HAS_PROFILER || LIKELY(zone->policy.fast_exact));
}

ALWAYS_INLINE size_t exact_length(size_t size)
{
    return (size + sizeof(struct note) + GRANULE - 1) / GRANULE;
}

ALWAYS_INLINE void write_note(char *block, size_t length, size_t size, enum oct_family family,
                              unsigned tag)
{
    *note_behind(block, length) =
        note_for(&(struct request){.size = size, .family = family, .tag = tag},
                 length * GRANULE - sizeof(struct note));
}

/* Takes a block from the cache of a zone that has_fast_path, or returns false. */
ALWAYS_INLINE bool fast_alloc(bool locking, oct_zone *zone, size_t size, enum oct_family family,
                              unsigned tag, void **block)
{
    if (UNLIKELY(size > LONGEST_CLASS * GRANULE - sizeof(struct note) ||
                 !fast_lock(locking, zone->lock)))
        return false;

    const struct range *first = zone->range;
    struct zone_cache *cache = family_cache(first, family);
    size_t class = class_above(exact_length(size)), length = class_length(class);
    bool done = zone_cache_pop(cache->lists, class, family_bias(family), block) ||
                zone_cache_bump(cache, length, class, family_bias(family), block);
    if (LIKELY(done)) {
        range_add_live(first, *block, length);
        write_note(*block, length, size, family, tag);
    }
    fast_unlock(locking, zone->lock);
    return done;
}

ALWAYS_INLINE bool lot_alloc(bool locking, oct_zone *zone, size_t size, enum oct_family family,
                             unsigned tag, void **block)
{
    size_t length = exact_length(size);

    if (!has_fast_path(zone, family) || !suits_lot(length * GRANULE, true) ||
        UNLIKELY(!fast_lock(locking, zone->lock)))
        return false;
    if (LIKELY(*block = lot_occupy(zone, true, length * GRANULE, family)))
        write_note(*block, length, size, family, tag);
    fast_unlock(locking, zone->lock);
    return *block;
}

/* What a zone that is profiled can give at once, or NULL. */
NO_INLINE static void *alloc_unsampled(oct_zone *zone, size_t size, enum oct_family family,
                                       unsigned tag)
{
    struct sampler *sampler = &oct_thread.cache->sampler;
    void *block;

    if (!has_exact_marks(zone, family) || !sampler_skips(sampler, size) ||
        !FAST_PATH(fast_alloc, zone, size, family, tag, &block))
        return NULL;
    sampler->countdown -= size;
    return block;
}

NO_INLINE static void *alloc_long(oct_zone *zone, size_t size, enum oct_family family, unsigned tag)
{
    void *block;

    if (is_profiling() && (block = alloc_unsampled(zone, size, family, tag)))
        return block;
    return FAST_PATH(lot_alloc, zone, size, family, tag, &block)
               ? block
               : alloc_slow(zone, size, family, tag, false);
}

ALWAYS_INLINE void *exact_alloc(bool is_fast, oct_zone *zone, size_t size, enum oct_family family,
                                unsigned tag)
{
    void *block;

    if (LIKELY(is_fast && FAST_PATH(fast_alloc, zone, size, family, tag, &block)))
        return block;
    return alloc_long(zone, size, family, tag);
}

void *oct_exact_alloc(oct_zone *zone, size_t size, enum oct_family family, unsigned tag)
{
    return exact_alloc(has_fast_path(zone, family), zone, size, family, tag);
}

void *oct_pointer_alloc(oct_zone *zone, size_t size)
{
    return exact_alloc(is_unwatched(zone), zone, size, OCT_FAMILY_POINTER, 0);
}

void *oct_handle_alloc(oct_zone *zone, size_t size, unsigned tag)
{
    return exact_alloc(is_unwatched(zone), zone, size, OCT_FAMILY_HANDLE, tag);
}

void *oct_exact_calloc(oct_zone *zone, size_t size, enum oct_family family, unsigned tag)
{
    void *block;

    if (LIKELY(has_fast_path(zone, family) &&
               FAST_PATH(fast_alloc, zone, size, family, tag, &block)) ||
        (is_profiling() && (block = alloc_unsampled(zone, size, family, tag))))
        return memset(block, 0, size);
    return alloc_slow(zone, size, family, tag, true);
}

/* The length of a live block of this family that has a class, in a zone that has_exact_marks. The
 * zone is then left locked. 0 proves nothing. */
ALWAYS_INLINE size_t lock_with_class(bool locking, oct_zone *zone, const void *block,
                                     enum oct_family family)
{
    uint8_t *mark;

    if (UNLIKELY(!fast_lock(locking, zone->lock)))
        return 0;

    size_t length =
        class_length(class_in_range(likely_range(zone, block), block, family_bias(family), &mark));
    if (UNLIKELY(length == 0))
        fast_unlock(locking, zone->lock);
    return length;
}

/* The mark is at hand, and the note may be a cache miss (flat-handle-cache). */
static bool is_of_family(const struct block *block, enum oct_family family)
{
    return has_family_caches(block->zone) && is_cached_apart(family)
               ? *space_marks(block->zone, block->start) / MARK_FAMILY == family
               : block->note->family == family;
}

/* Returns whether it is a live block of this zone and family. If so, the zone is left locked. */
static bool lock_block(oct_zone *zone, const void *address, enum oct_family family,
                       struct block *block)
{
    enum finding finding;

    if (!is_exact(zone))
        return false;

    struct lock *lock = oct_block_lock(zone, address, block, &finding);
    if (finding == FOUND_LIVE && block->zone == zone && is_of_family(block, family))
        return true;
    lock_switch(lock, NULL);
    return false;
}

NO_INLINE static int free_slow(oct_zone *zone, void *address, enum oct_family family)
{
    struct block block;

    if (!lock_block(zone, address, family, &block))
        return 0;
    oct_zones_free(&block);
    lock_release(zone->lock);
    return 1;
}

ALWAYS_INLINE bool exact_fast_free(bool locking, oct_zone *zone, void *block,
                                   enum oct_family family)
{
    return range_fast_free(locking, zone, family_cache(zone->range, family), family_bias(family),
                           block);
}

NO_INLINE static int free_long(oct_zone *zone, void *block, enum oct_family family)
{
    return (has_exact_marks(zone, family) && is_no_sample(block) &&
            ((is_profiling() && FAST_PATH(exact_fast_free, zone, block, family)) ||
             FAST_PATH(range_lot_free, zone, family_bias(family), block))) ||
           free_slow(zone, block, family);
}

ALWAYS_INLINE int exact_free(bool is_fast, oct_zone *zone, void *block, enum oct_family family)
{
    if (OCT_CHECKING)
        return is_exact(zone) &&
               oct_checked_exact_free(
                   zone, block, family,
                   BLAMED(family == OCT_FAMILY_POINTER ? "DisposePtr" : "a disposal"));
    if (LIKELY(is_fast && FAST_PATH(exact_fast_free, zone, block, family)))
        return 1;
    return free_long(zone, block, family);
}

int oct_exact_free(oct_zone *zone, void *block, enum oct_family family)
{
    return exact_free(has_fast_path(zone, family), zone, block, family);
}

int oct_pointer_free(oct_zone *zone, void *block)
{
    return exact_free(is_unwatched(zone), zone, block, OCT_FAMILY_POINTER);
}

int oct_handle_free(oct_zone *zone, void *block)
{
    return exact_free(is_unwatched(zone), zone, block, OCT_FAMILY_HANDLE);
}

static size_t read_note(const struct note *note, size_t capacity, unsigned *tag)
{
    if (tag)
        *tag = note->tag;
    return excess(capacity, note->slack);
}

NO_INLINE static size_t size_slow(oct_zone *zone, const void *address, enum oct_family family,
                                  unsigned *tag)
{
    if (OCT_CHECKING)
        return is_exact(zone) ? oct_checked_exact_size(zone, address, family, tag) : OCT_NO_SIZE;

    struct block block;

    if (!lock_block(zone, address, family, &block))
        return OCT_NO_SIZE;

    size_t size = read_note(block.note, block.capacity, tag);
    lock_release(zone->lock);
    return size;
}

ALWAYS_INLINE size_t fast_size(bool locking, oct_zone *zone, const void *block,
                               enum oct_family family, unsigned *tag)
{
    size_t length = lock_with_class(locking, zone, block, family);

    if (UNLIKELY(length == 0))
        return size_slow(zone, block, family, tag);

    size_t size =
        read_note(note_behind((char *)block, length), length * GRANULE - sizeof(struct note), tag);
    fast_unlock(locking, zone->lock);
    return size;
}

size_t oct_exact_size(oct_zone *zone, const void *block, enum oct_family family, unsigned *tag)
{
    return has_exact_marks(zone, family) ? FAST_PATH(fast_size, zone, block, family, tag)
                                         : size_slow(zone, block, family, tag);
}

NO_INLINE static void *resize_slow(oct_zone *zone, void *address, enum oct_family family,
                                   size_t size, bool may_move)
{
    struct block block;

    if (!lock_block(zone, address, family, &block))
        return invalid_argument();

    unsigned tag = block.note->tag;

    /* A block that shrinks keeps no spare room, nor does one that will never move. */
    bool done = size <= LARGEST_REQUEST &&
                oct_zones_resize(&block, size, may_move && size >= block_size(&block));
    lock_release(zone->lock);
    if (done)
        return address;
    if (!may_move)
        return oct_no_memory();

    /* A block that doubles has taken its own room to grow, and needs none left beside it. */
    void *moved;
    if ((has_fast_path(zone, family) && FAST_PATH(fast_alloc, zone, size, family, tag, &moved)) ||
        (size / 2 >= block_size(&block) && (moved = alloc_slow(zone, size, family, tag, false)))) {
        memcpy(moved, address, block_size(&block));
        oct_exact_free(zone, address, family);
        return moved;
    }
    moved = oct_block_move(&block, zone, size);
    return moved || !oct_block_resize(&block, size, false) ? moved : address;
}

/* Succeeds if the block would keep its capacity. */
ALWAYS_INLINE bool fast_resize(bool locking, oct_zone *zone, void *block, enum oct_family family,
                               size_t size)
{
    size_t length = lock_with_class(locking, zone, block, family);

    if (UNLIKELY(length == 0))
        return false;

    struct note *note = note_behind(block, length);
    size_t capacity = length * GRANULE - sizeof *note;
    bool done = size <= capacity && capacity - size <= max_size(note->slack, GRANULE - 1);
    if (LIKELY(done))
        note->slack = (uint16_t)(capacity - size);
    fast_unlock(locking, zone->lock);
    return done;
}

void *oct_exact_resize(oct_zone *zone, void *block, enum oct_family family, size_t size,
                       int may_move)
{
    if (OCT_CHECKING)
        return is_exact(zone) ? oct_checked_exact_resize(zone, block, family, size, may_move,
                                                         BLAMED("a resize"))
                              : invalid_argument();
    if (LIKELY(has_fast_path(zone, family) && FAST_PATH(fast_resize, zone, block, family, size)))
        return block;
    return resize_slow(zone, block, family, size, may_move);
}

void *oct_exact_clone(oct_zone *zone, const void *block)
{
    if (OCT_CHECKING)
        return is_exact(zone) ? oct_checked_exact_clone(zone, block, BLAMED("a move"))
                              : invalid_argument();

    unsigned tag = 0;
    size_t size = oct_exact_size(zone, block, OCT_FAMILY_HANDLE, &tag);

    if (size == OCT_NO_SIZE)
        return invalid_argument();

    void *twin = oct_block_alloc(
        zone, &(struct request){
                  .size = size, .is_unprofiled = true, .family = OCT_FAMILY_HANDLE, .tag = tag});
    if (twin && is_profiling())
        oct_profile_moved(block, twin);
    return twin ? memcpy(twin, block, size) : NULL;
}

int oct_zone_compact(oct_zone *zone, const struct oct_mover *mover, size_t size,
                     const void *growing)
{
    if (OCT_CHECKING)
        return is_contiguous(zone) && mover &&
               oct_checked_compact(zone, mover, size, growing, BLAMED("compaction"));

    struct block block;

    if (!is_contiguous(zone) || !mover ||
        (growing && (oct_block_find(zone, growing, &block) != FOUND_LIVE || block.zone != zone)))
        return 0;
    lock_acquire(zone->lock);
    bool done = oct_compact(zone, mover, size, growing ? &block : NULL);
    lock_release(zone->lock);
    return done;
}

size_t oct_zone_largest(oct_zone *zone, const struct oct_mover *mover)
{
    if (!is_contiguous(zone))
        return OCT_NO_SIZE;
    if (OCT_CHECKING)
        return oct_checked_largest(zone, mover, BLAMED("a measure of free space"));
    lock_acquire(zone->lock);
    size_t largest = oct_compact_largest(zone, mover);
    lock_release(zone->lock);
    return largest;
}

int oct_zone_forecast(oct_zone *zone, const struct oct_mover *mover, struct oct_forecast *forecast)
{
    if (OCT_CHECKING || !is_exact(zone) || !has_family_caches(zone) || !mover || !forecast)
        return 0;
    lock_acquire(zone->lock);
    bool done = oct_compact_forecast(zone, mover, forecast);
    lock_release(zone->lock);
    return done;
}

void oct_zone_fate_changed(oct_zone *zone, const void *block)
{
    if (!is_exact(zone) || !has_family_caches(zone) || !range_holds(zone->range, block))
        return;
    lock_acquire(zone->lock);
    forecast_note_change(&mapped_of(zone->range)->forecast, range_position(zone->range, block));
    lock_release(zone->lock);
}

bool oct_zone_is_profiled(const oct_zone *zone)
{
    return is_profiling() && zone->policy.watched;
}

size_t oct_zone_room(oct_zone *zone)
{
    if (!is_contiguous(zone))
        return 0;
    if (OCT_CHECKING)
        return oct_checked_room(zone);
    lock_acquire(zone->lock);
    size_t room = oct_compact_room(zone);
    lock_release(zone->lock);
    return room;
}

void *oct_zone_end(const oct_zone *zone)
{
    if (!is_contiguous(zone))
        return NULL;
    if (!has_parts(zone))
        return oct_compact_end(zone);
    lock_acquire(zone->lock);
    char *top = oct_compact_top(zone);
    lock_release(zone->lock);
    return top;
}
