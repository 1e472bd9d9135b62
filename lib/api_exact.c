/* The public calls on exact and contiguous zones. */
#include "api.h"
#include "compact.h"

#include <string.h>

static bool is_exact(const oct_zone *zone)
{
    return zone && oct_zone_is_usable(zone) && zone->flags & ZONE_EXACT;
}

static bool is_contiguous(const oct_zone *zone)
{
    return zone && oct_zone_is_usable(zone) && zone->flags & ZONE_CONTIGUOUS;
}

NO_INLINE static void *alloc_slowly(oct_zone *zone, size_t size, enum oct_family family,
                                    unsigned tag, bool zeroed)
{
    struct request request = {.size = size, .zeroed = zeroed, .family = family, .tag = tag};

    return is_exact(zone) ? oct_block_alloc(zone, &request) : invalid_argument();
}

ALWAYS_INLINE void *quick_alloc(bool locking, oct_zone *zone, size_t size, enum oct_family family,
                                unsigned tag)
{
    const unsigned quick = ZONE_EXACT | ZONE_RANGE;
    void *block = NULL;

    if (UNLIKELY(!zone || (zone->flags & quick) != quick || !is_small(size) ||
                 !quick_lock(locking, zone->lock)))
        return NULL;

    unsigned shift = class_of(size);
    struct tray *tray = zone_tray(zone, shift, family == OCT_FAMILY_HANDLE);
    if (LIKELY(tray_has_block(tray) && zone_admits(zone, class_size(shift))))
        block = tray_take(zone, tray, shift,
                          &(struct request){.size = size, .family = family, .tag = tag});
    quick_unlock(locking, zone->lock);
    return block;
}

void *oct_exact_alloc(oct_zone *zone, size_t size, enum oct_family family, unsigned tag)
{
    void *block = QUICKLY(quick_alloc, zone, size, family, tag);

    return LIKELY(block) ? block : alloc_slowly(zone, size, family, tag, false);
}

void *oct_exact_calloc(oct_zone *zone, size_t size, enum oct_family family, unsigned tag)
{
    void *block = QUICKLY(quick_alloc, zone, size, family, tag);

    return block ? memset(block, 0, size) : alloc_slowly(zone, size, family, tag, true);
}

/* The note of a live block of this zone and family in a segment or a large span, with the zone
 * locked; or NULL, which proves nothing. */
ALWAYS_INLINE struct note *lock_note(bool locking, oct_zone *zone, const void *address,
                                     enum oct_family family, size_t *capacity)
{
    unsigned kind = kind_at(address);
    struct note *note = NULL;

    if (UNLIKELY(kind < KIND_ZONE_SEGMENT || !is_mappable(address) || !zone ||
                 !(zone->flags & ZONE_EXACT) || !quick_lock(locking, zone->lock)))
        return NULL;

    struct span *span = span_at(address);
    if (!locking || PEEK(span->guard) == zone->lock) {
        kind = locking ? kind_at(address) : kind;
        if (LIKELY(kind == KIND_ZONE_SEGMENT && span->zone == zone &&
                   segment_has_live(span, address))) {
            note = &span->notes[block_index(address, span->shift)];
            *capacity = class_size(span->shift);
        } else if (kind == KIND_ZONE_LARGE && span->zone == zone && span->start == address) {
            note = &span->note;
            *capacity = PEEK(span->capacity);
        }
    }
    if (LIKELY(note && note->family == family))
        return note;
    quick_unlock(locking, zone->lock);
    return NULL;
}

/* Returns whether it is a live block of this zone and family. If so, the zone is left locked. */
static bool lock_block(oct_zone *zone, const void *address, enum oct_family family,
                       struct block *block)
{
    enum finding finding;

    if (!is_exact(zone))
        return false;

    struct lock *lock = oct_block_lock(zone, address, block, &finding);
    if (finding == FOUND_LIVE && block->zone == zone && block->note->family == family)
        return true;
    lock_switch(lock, NULL);
    return false;
}

NO_INLINE static int free_slowly(oct_zone *zone, void *address, enum oct_family family)
{
    struct block block;

    if (!lock_block(zone, address, family, &block))
        return 0;
    oct_tenant_free(&block);
    lock_release(zone->lock);
    return 1;
}

ALWAYS_INLINE bool quick_release(bool locking, oct_zone *zone, void *block, enum oct_family family)
{
    size_t capacity;

    if (UNLIKELY(!lock_note(locking, zone, block, family, &capacity)))
        return false;

    bool done = span_at(block)->shift != 0 && tray_stash(span_at(block), block);
    quick_unlock(locking, zone->lock);
    return done;
}

int oct_exact_free(oct_zone *zone, void *block, enum oct_family family)
{
    return LIKELY(QUICKLY(quick_release, zone, block, family)) ? 1
                                                               : free_slowly(zone, block, family);
}

size_t oct_exact_size(oct_zone *zone, const void *address, enum oct_family family, unsigned *tag)
{
    struct block block;

    block.note = QUICKLY(lock_note, zone, address, family, &block.capacity);
    if (UNLIKELY(!block.note) && !lock_block(zone, address, family, &block))
        return OCT_NO_SIZE;

    size_t size = block_size(&block);
    if (tag)
        *tag = block.note->tag;
    lock_release(zone->lock);
    return size;
}

NO_INLINE static void *resize_slowly(oct_zone *zone, void *address, enum oct_family family,
                                     size_t size, bool may_move)
{
    struct block block;

    if (!lock_block(zone, address, family, &block))
        return invalid_argument();

    /* A block that shrinks keeps no spare room, nor does one that will never move. */
    bool done = size <= LARGEST_REQUEST &&
                oct_tenant_resize(&block, size, may_move && size >= block.capacity);
    lock_release(zone->lock);
    if (done)
        return address;
    if (!may_move)
        return oct_no_memory();

    void *moved = oct_block_move(&block, zone, size);
    return moved || !oct_block_resize(&block, size, false) ? moved : address;
}

/* Succeeds if the block would keep its capacity. */
ALWAYS_INLINE bool quick_resize(bool locking, oct_zone *zone, void *block, enum oct_family family,
                                size_t size)
{
    size_t capacity;
    struct note *note = lock_note(locking, zone, block, family, &capacity);

    if (UNLIKELY(!note))
        return false;

    bool done = size <= capacity && capacity - size < SEGMENT_SIZE;
    if (LIKELY(done))
        note->slack = (uint16_t)(capacity - size);
    quick_unlock(locking, zone->lock);
    return done;
}

void *oct_exact_resize(oct_zone *zone, void *block, enum oct_family family, size_t size,
                       int may_move)
{
    if (LIKELY(QUICKLY(quick_resize, zone, block, family, size)))
        return block;
    return resize_slowly(zone, block, family, size, may_move);
}

void *oct_exact_clone(oct_zone *zone, const void *block)
{
    unsigned tag = 0;
    size_t size = oct_exact_size(zone, block, OCT_FAMILY_HANDLE, &tag);

    if (size == OCT_NO_SIZE)
        return invalid_argument();

    void *twin = oct_exact_alloc(zone, size, OCT_FAMILY_HANDLE, tag);
    return twin ? memcpy(twin, block, size) : NULL;
}

int oct_zone_compact(oct_zone *zone, const struct oct_mover *mover, size_t size,
                     const void *growing)
{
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
    lock_acquire(zone->lock);
    size_t largest = oct_compact_largest(zone, mover);
    lock_release(zone->lock);
    return largest;
}

size_t oct_zone_room(oct_zone *zone)
{
    if (!is_contiguous(zone))
        return 0;
    lock_acquire(zone->lock);
    size_t room = oct_compact_room(zone);
    lock_release(zone->lock);
    return room;
}

void *oct_zone_end(const oct_zone *zone)
{
    return is_contiguous(zone) ? oct_compact_end(zone) : NULL;
}
