/* The fast paths for slots. They write nothing that other threads do, and hand whatever is unusual
 * or amiss to the general calls. More of their time goes on cache misses than on instructions. */
#include "error.h"
#include "leaks.h"
#include "os/options.h"
#include "site_cache.h"
#include "slot.h"
#include "slot_queue.h"

#include <string.h>

#define FETCH_AHEAD  6   /* allocations */
#define LARGEST_NODE 128 /* the slots whose neighbours are worth fetching */

NO_INLINE static void *alloc_slow(size_t size, const void *caller, bool zeroed)
{
    return oct_checked_alloc(NULL, &(struct request){.size = size, .zeroed = zeroed},
                             (struct call){zeroed ? "calloc" : "malloc", caller});
}

NO_INLINE static void *prepare_and_alloc(size_t size, const void *caller, bool zeroed)
{
    if (!batch_has_fast_number() || !oct_queue_prepare_to_take(slot_class(size)))
        return alloc_slow(size, caller, zeroed);
    if (!shortcut_to_allocate(caller))
        shortcut_learn_to_allocate(caller);
    leaks_forget_stack();
    return zeroed ? oct_checked_calloc(size, caller) : oct_checked_malloc(size, caller);
}

NO_INLINE static void *alloc_after_damage(size_t size, const void *caller, bool zeroed, char *slot)
{
    oct_slot_examine(slot, true);
    oct_queue_add(slot);
    return alloc_slow(size, caller, zeroed);
}

/* An allocation reads all of its slot, which may have been free for long. */
ALWAYS_INLINE void fetch_slot(struct queued_slot slot, unsigned shift)
{
    __builtin_prefetch(slot.shadow, 1);
#pragma GCC unroll 8
    for (size_t at = 0; at < class_size(shift); at += CACHE_LINE)
        __builtin_prefetch((const void *)((uintptr_t)slot.start + at), 1);
}

ALWAYS_INLINE void *alloc_in(unsigned shift, size_t size, const void *caller, bool zeroed)
{
    struct slot_queue *queue = queue_of(oct_thread.cache, shift);
    const struct shortcut *origin = shortcut_to_allocate(caller);
    size_t serial = oct_batch.next;

    if (UNLIKELY(!origin) || UNLIKELY(serial == oct_batch.end) || UNLIKELY(!queue_can_take(queue)))
        return prepare_and_alloc(size, caller, zeroed);
    fetch_slot(queue_peek(queue, FETCH_AHEAD), shift);

    struct queued_slot slot = queue_take(queue);
    if (UNLIKELY(!slot_is_intact(slot.start, shift, 0)))
        return alloc_after_damage(size, caller, zeroed, slot.start);
    oct_batch.next = serial + 1;
    slot_make_live(slot.shadow, serial, origin->bits | (uint32_t)size);
    if (zeroed)
        slot_fill(slot.start, shift, size);
    return slot.start;
}

NO_INLINE static void free_slow(void *block, const void *caller)
{
    oct_checked_zone_free(NULL, block, (struct call){"free", caller});
}

/* Making room in the queue may end a segment, whose slots are then checked. */
NO_INLINE static void prepare_and_free(void *block, const void *caller)
{
    uint32_t bits = load_relaxed(with_shadow(block).shadow->bits);

    if (state_in(bits) != STATE_LIVE || load_relaxed(oct_options.stack) > 1 ||
        !oct_queue_prepare_to_add(kind_at(block))) {
        free_slow(block, caller);
        return;
    }
    if (!shortcut_to_free(caller, bits))
        shortcut_learn_to_free(caller, bits);
    oct_checked_free(block, caller);
    report_deferred_errors((struct call){"free", caller});
}

/* Neighbours tend to be freed together, but the quarantine has shuffled them, and so the processor
 * sees no order to fetch them in. */
ALWAYS_INLINE void fetch_neighbours(struct queued_slot slot, unsigned shift)
{
    static const int steps[] = {1, -2, 2, -3, 8, -8};

#pragma GCC unroll 6
    for (size_t i = 0; i < LENGTH_OF(steps); i++)
        __builtin_prefetch(slot.start + steps[i] * (int)max_size(class_size(shift), CACHE_LINE), 1);
    __builtin_prefetch((char *)slot.shadow + 2 * CACHE_LINE, 1);
    __builtin_prefetch((char *)slot.shadow - 2 * CACHE_LINE, 1);
}

/* Whether `block` starts a slot, and the red zones around its `size` bytes are whole. */
ALWAYS_INLINE bool is_sound(const char *block, unsigned shift, size_t size)
{
    return LIKELY(block_number(block, shift) < (uintptr_t)1 << (ADDRESS_BITS - shift)) &&
           LIKELY(slot_front_is_intact(block, shift)) && LIKELY(slot_is_intact(block, shift, size));
}

ALWAYS_INLINE void free_in(unsigned shift, char *block, const void *caller, uintptr_t array)
{
    struct slot_queue *queue = queue_of(oct_thread.cache, shift);
    struct queued_slot slot = {block, shadow_in(array, shift, block)};
    uint32_t bits = load_relaxed(slot.shadow->bits), size = detail_in(bits);

    if (class_size(shift) <= LARGEST_NODE)
        fetch_neighbours(slot, shift);

    const struct shortcut *death = shortcut_to_free(caller, bits);
    if (UNLIKELY(!death) || UNLIKELY(!queue_can_add(queue)) ||
        UNLIKELY(load_relaxed(oct_options.stack) > 1)) {
        prepare_and_free(block, caller);
    } else if (!is_sound(block, shift, size)) {
        free_slow(block, caller);
    } else {
        slot_poison(block, shift, slot.shadow, death->bits | size);
        queue_add(queue, slot);
    }
}

static void free_other(void *block, const void *caller, uintptr_t no_array)
{
    (void)no_array;
    if (block)
        free_slow(block, caller);
}

#define FAST_PATH SHARES_RED_ZONES WIDE_IF_POSSIBLE static

#define DEFINE_PATHS(shift)                                                                        \
    FAST_PATH void *malloc_##shift(size_t size, const void *caller)                                \
    {                                                                                              \
        return alloc_in(shift, size, caller, false);                                               \
    }                                                                                              \
    FAST_PATH void *calloc_##shift(size_t size, const void *caller)                                \
    {                                                                                              \
        return alloc_in(shift, size, caller, true);                                                \
    }                                                                                              \
    FAST_PATH void free_##shift(void *block, const void *caller, uintptr_t array)                  \
    {                                                                                              \
        free_in(shift, block, caller, array);                                                      \
    }

#define LIST_PATHS(shift) [shift] = {malloc_##shift, calloc_##shift, free_##shift},

EACH_SLOT_CLASS(DEFINE_PATHS)

static const struct {
    void *(*for_malloc)(size_t size, const void *caller);
    void *(*for_calloc)(size_t size, const void *caller);
    void (*for_free)(void *block, const void *caller, uintptr_t array);
} paths[] = {[0] = {.for_free = free_other}, EACH_SLOT_CLASS(LIST_PATHS)};

void *oct_checked_malloc(size_t size, const void *caller)
{
    return LIKELY(size <= LARGEST_SLOT_BLOCK) ? paths[slot_class(size)].for_malloc(size, caller)
                                              : alloc_slow(size, caller, false);
}

void *oct_checked_calloc(size_t size, const void *caller)
{
    return LIKELY(size <= LARGEST_SLOT_BLOCK) ? paths[slot_class(size)].for_calloc(size, caller)
                                              : alloc_slow(size, caller, true);
}

void oct_checked_free(void *block, const void *caller)
{
    uintptr_t array = shadow_array_at(block);

    paths[shadow_array_shift(array)].for_free(block, caller, array);
}

FAST_PATH void *resize(char *block, size_t size, const void *caller)
{
    uintptr_t array = shadow_array_at(block);
    unsigned shift = shadow_array_shift(array);
    ptrdiff_t old_size = array ? live_size(load_relaxed(slot_shadow(array, block)->bits)) : -1;

    if (UNLIKELY(size > LARGEST_SLOT_BLOCK || old_size < 0 || !batch_has_fast_number() ||
                 load_relaxed(oct_history_has_tags) || !is_sound(block, shift, (size_t)old_size)))
        return oct_checked_zone_realloc(NULL, block, size, (struct call){"realloc", caller});
    if (size <= class_size(shift) - SLOT_RED_ZONE) {
        const struct shortcut *known = shortcut_to_allocate(caller);
        uint32_t history = known ? history_in(known->bits) : history_of_allocation(caller);

        slot_resize(block, shift, slot_shadow(array, block), size,
                    (struct origin){oct_batch.next++, history});
        return block;
    }

    void *moved = oct_checked_malloc(size, caller);
    if (moved) {
        memcpy(moved, block, (size_t)old_size);
        oct_checked_free(block, caller);
    }
    return moved;
}

void *oct_checked_realloc(void *block, size_t size, const void *caller)
{
    if (!block)
        return oct_checked_malloc(size, caller);
    if (LIKELY(size > 0))
        return resize(block, size, caller);
    oct_checked_zone_free(NULL, block, (struct call){"realloc", caller});
    return NULL;
}
