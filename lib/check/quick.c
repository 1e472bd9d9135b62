/* The quick paths for slots. They touch nothing that other threads write, and hand whatever is
 * unusual or amiss to the general calls, before they have changed anything. */
#include "fault.h"
#include "options.h"
#include "quarantine.h"
#include "serial.h"
#include "slot.h"

#include <string.h>

NO_INLINE static void *alloc_slowly(size_t size, bool zeroed, const void *caller)
{
    return oct_checked_alloc(NULL, &(struct request){.size = size, .zeroed = zeroed},
                             (struct call){zeroed ? "calloc" : "malloc", caller});
}

NO_INLINE static void *alloc_after_damage(char *slot, size_t size, bool zeroed, const void *caller)
{
    oct_slot_examine(slot, true);
    oct_quarantine_slot(slot);
    return alloc_slowly(size, zeroed, caller);
}

/* The event for an allocation from `caller`, if it may be quick. */
ALWAYS_INLINE const struct event *quick_birth(size_t size, const void *caller)
{
    if (UNLIKELY(size > LARGEST_SLOT_BLOCK) || UNLIKELY(!batch_is_current()) ||
        UNLIKELY(oct_batch.next == oct_batch.end))
        return NULL;
    return history_find(oct_batch.epoch, EVENT_ALLOCATED, (uintptr_t)caller);
}

ALWAYS_INLINE void *alloc(size_t size, bool zeroed, const void *caller)
{
    const struct event *birth = quick_birth(size, caller);
    void *slot;

    if (UNLIKELY(!birth))
        return alloc_slowly(size, zeroed, caller);

    unsigned shift = class_of(size + SLOT_GUARD);
    if (UNLIKELY(!cache_pop(shift, &slot)))
        return alloc_slowly(size, zeroed, caller);
    if (UNLIKELY(!slot_is_intact(slot, shift, 0)))
        return alloc_after_damage(slot, size, zeroed, caller);
    slot_claim(sheet_stamp(sheet_at(slot), slot), (struct birth){oct_batch.next++, birth->history},
               size);
    slot_fill(slot, shift, size, zeroed ? 0 : JUNK);
    return slot;
}

SHARES_GUARDS void *oct_checked_malloc(size_t size, const void *caller)
{
    return alloc(size, false, caller);
}

SHARES_GUARDS void *oct_checked_calloc(size_t size, const void *caller)
{
    return alloc(size, true, caller);
}

struct sound_slot {
    struct stamp *stamp;
    unsigned shift;
    size_t size;
    uint32_t history;
};

/* Whether `block` starts a live slot with whole guards. Takes any address. */
ALWAYS_INLINE bool is_sound_slot(const char *block, struct sound_slot *slot)
{
    uintptr_t sheet = sheet_at(block);

    slot->shift = sheet_shift(sheet);
    if (UNLIKELY(!sheet) || UNLIKELY(offset_in(block, class_size(slot->shift)) != 0) ||
        UNLIKELY(!is_mappable(block)))
        return false;
    slot->stamp = sheet_stamp(sheet, block);

    uint32_t bits = PEEK(slot->stamp->bits);
    slot->size = (size_t)live_size(bits);
    slot->history = bits >> HISTORY_SHIFT;
    return LIKELY(live_size(bits) >= 0) && LIKELY(slot_front_is_intact(block, slot->shift)) &&
           LIKELY(slot_is_intact(block, slot->shift, slot->size));
}

NO_INLINE static void free_slowly(void *block, const char *name, const void *caller)
{
    oct_checked_zone_free(NULL, block, (struct call){name, caller});
}

/* Giving a slot back may end its segment, whose slots are then checked. */
NO_INLINE static void give_back_slowly(char *slot, const void *caller)
{
    oct_cache_free(slot, kind_at(slot));
    report_noted_faults((struct call){"free", caller});
}

SHARES_GUARDS void oct_checked_free(void *block, const void *caller)
{
    struct cache *cache = oct_thread.cache;
    const struct event *death;
    struct sound_slot slot;

    if (UNLIKELY(!is_sound_slot(block, &slot)) || UNLIKELY(cache == &oct_no_cache) ||
        UNLIKELY(PEEK(oct_options.stack) > 1) ||
        UNLIKELY(!(death = history_find(slot.history, EVENT_FREED, (uintptr_t)caller)))) {
        if (block)
            free_slowly(block, "free", caller);
        return;
    }
    slot_retire(block, slot.shift, slot.stamp, death->history, slot.size);

    char *oldest = quarantine_swap(cache, block);
    if (LIKELY(oldest) && UNLIKELY(!cache_push(oldest, kind_at(oldest))))
        give_back_slowly(oldest, caller);
}

SHARES_GUARDS void *oct_checked_realloc(void *block, size_t size, const void *caller)
{
    struct sound_slot slot;

    if (!block)
        return oct_checked_malloc(size, caller);
    if (UNLIKELY(size == 0)) {
        free_slowly(block, "realloc", caller);
        return NULL;
    }

    const struct event *birth = quick_birth(size, caller);
    if (UNLIKELY(!birth || !is_sound_slot(block, &slot) || PEEK(oct_history_has_tags)))
        return oct_checked_zone_realloc(NULL, block, size, (struct call){"realloc", caller});
    if (size <= class_size(slot.shift) - SLOT_GUARD) {
        slot_resize(block, slot.shift, slot.stamp, slot.size, size,
                    (struct birth){oct_batch.next++, birth->history});
        return block;
    }

    void *moved = oct_checked_malloc(size, caller);
    if (moved) {
        memcpy(moved, block, slot.size);
        oct_checked_free(block, caller);
    }
    return moved;
}
