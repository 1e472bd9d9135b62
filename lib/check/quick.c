/* The quick paths for slots. They touch nothing that other threads write, and hand whatever is
 * unusual or amiss to the general calls, before they have changed anything. */
#include "fault.h"
#include "os/options.h"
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

/* An allocation reads all of its slot, which may have been free for long. This fetches the slot
 * after next, or NULL. */
ALWAYS_INLINE void prefetch_ahead(unsigned shift)
{
    const struct cache *cache = oct_thread.cache;
    uintptr_t next = (uintptr_t)cache->stacks[shift]->slots[cache->counts[shift]];

#pragma GCC unroll 8
    for (size_t at = 0; at < class_size(shift); at += CACHE_LINE)
        __builtin_prefetch((const void *)(next + at), 1);
}

ALWAYS_INLINE void *alloc_in(unsigned shift, size_t size, bool zeroed, const struct event *birth)
{
    void *slot;

    if (UNLIKELY(!cache_pop(shift, &slot)))
        return alloc_slowly(size, zeroed, (const void *)birth->word);
    prefetch_ahead(shift);
    if (UNLIKELY(!slot_is_intact(slot, shift, 0)))
        return alloc_after_damage(slot, size, zeroed, (const void *)birth->word);
    slot_claim(stamp_in(sheet_at(slot), shift, slot),
               (struct birth){oct_batch.next++, birth->history}, size);
    if (zeroed)
        slot_fill(slot, shift, size);
    return slot;
}

/* Each class has a copy of the code, in which its loops are unrolled. */
ALWAYS_INLINE void *alloc(size_t size, bool zeroed, const void *caller)
{
    const struct event *birth = quick_birth(size, caller);

    switch (birth ? class_of(size + SLOT_GUARD) : 0) {
    case 4:
        return alloc_in(4, size, zeroed, birth);
    case 5:
        return alloc_in(5, size, zeroed, birth);
    case 6:
        return alloc_in(6, size, zeroed, birth);
    case 7:
        return alloc_in(7, size, zeroed, birth);
    case 8:
        return alloc_in(8, size, zeroed, birth);
    case 9:
        return alloc_in(9, size, zeroed, birth);
    default:
        return alloc_slowly(size, zeroed, caller);
    }
}

SHARES_GUARDS WIDE_IF_POSSIBLE static void *quick_malloc(size_t size, const void *caller)
{
    return alloc(size, false, caller);
}

SHARES_GUARDS WIDE_IF_POSSIBLE static void *quick_calloc(size_t size, const void *caller)
{
    return alloc(size, true, caller);
}

/* Whether `block` starts a live slot, with the stamp's `bits`, and its guards are whole. */
ALWAYS_INLINE bool is_sound_slot(const char *block, unsigned shift, uint32_t bits)
{
    return LIKELY(block_number(block, shift) < (uintptr_t)1 << (ADDRESS_BITS - shift)) &&
           LIKELY(live_size(bits) >= 0) && LIKELY(slot_front_is_intact(block, shift)) &&
           LIKELY(slot_is_intact(block, shift, (size_t)live_size(bits)));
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

/* The stamps have ruled out what the engine's push looks for. */
ALWAYS_INLINE void give_back(struct cache *cache, unsigned shift, char *slot, const void *caller)
{
    struct stack *stack = cache->stacks[shift];

    if (UNLIKELY(cache->counts[shift] == cache->limits[shift]))
        give_back_slowly(slot, caller);
    else
        stack_slots(stack)[cache->counts[shift]++] = slot;
}

ALWAYS_INLINE void free_in(unsigned shift, uintptr_t sheet, char *block, const void *caller)
{
    struct stamp *stamp = stamp_in(sheet, shift, block);
    uint32_t bits = PEEK(stamp->bits);
    const struct event *death = history_find(bits >> HISTORY_SHIFT, EVENT_FREED, (uintptr_t)caller);
    struct cache *cache = oct_thread.cache;

    if (UNLIKELY(!death) || UNLIKELY(cache == &oct_no_cache) ||
        !is_sound_slot(block, shift, bits)) {
        free_slowly(block, "free", caller);
        return;
    }
    slot_retire(block, shift, stamp, death->history, (size_t)live_size(bits));

    char *oldest = quarantine_swap(cache, shift, block);
    if (LIKELY(oldest))
        give_back(cache, shift, oldest, caller);
}

SHARES_GUARDS WIDE_IF_POSSIBLE static void quick_free(void *block, const void *caller)
{
    uintptr_t sheet = sheet_at(block);

    switch (LIKELY(PEEK(oct_options.stack) <= 1) ? sheet_shift(sheet) : 0) {
    case 4:
        free_in(4, sheet, block, caller);
        break;
    case 5:
        free_in(5, sheet, block, caller);
        break;
    case 6:
        free_in(6, sheet, block, caller);
        break;
    case 7:
        free_in(7, sheet, block, caller);
        break;
    case 8:
        free_in(8, sheet, block, caller);
        break;
    case 9:
        free_in(9, sheet, block, caller);
        break;
    default:
        if (block)
            free_slowly(block, "free", caller);
    }
}

SHARES_GUARDS WIDE_IF_POSSIBLE static void *quick_realloc(void *block, size_t size,
                                                          const void *caller)
{
    if (!block)
        return quick_malloc(size, caller);
    if (UNLIKELY(size == 0)) {
        free_slowly(block, "realloc", caller);
        return NULL;
    }

    const struct event *birth = quick_birth(size, caller);
    uintptr_t sheet = sheet_at(block);
    unsigned shift = sheet_shift(sheet);
    uint32_t bits = sheet ? PEEK(sheet_stamp(sheet, block)->bits) : 0;
    if (UNLIKELY(!birth || !sheet || !is_sound_slot(block, shift, bits) ||
                 PEEK(oct_history_has_tags)))
        return oct_checked_zone_realloc(NULL, block, size, (struct call){"realloc", caller});
    if (size <= class_size(shift) - SLOT_GUARD) {
        slot_resize(block, shift, sheet_stamp(sheet, block), (size_t)live_size(bits), size,
                    (struct birth){oct_batch.next++, birth->history});
        return block;
    }

    void *moved = quick_malloc(size, caller);
    if (moved) {
        memcpy(moved, block, (size_t)live_size(bits));
        quick_free(block, caller);
    }
    return moved;
}

void *oct_checked_malloc(size_t size, const void *caller)
{
    return quick_malloc(size, caller);
}

void *oct_checked_calloc(size_t size, const void *caller)
{
    return quick_calloc(size, caller);
}

void oct_checked_free(void *block, const void *caller)
{
    quick_free(block, caller);
}

void *oct_checked_realloc(void *block, size_t size, const void *caller)
{
    return quick_realloc(block, size, caller);
}
