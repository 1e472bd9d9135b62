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

/* An allocation's `how` is its enum maker, or this for calloc. */
#define ZEROED 8

static inline void *alloc_from(size_t size, const void *caller, const struct stack_trace *stack,
                               unsigned how);
static inline void free_from(void *block, const void *caller, const struct stack_trace *stack);

NO_INLINE static void *alloc_slow(size_t size, const void *caller, unsigned how)
{
    return oct_checked_alloc_as(&(struct request){.size = size, .zeroed = how == ZEROED},
                                (enum maker)(how % ZEROED),
                                (struct call){how == ZEROED ? "calloc" : "malloc", caller});
}

NO_INLINE static void *prepare_and_alloc(size_t size, const void *caller,
                                         const struct stack_trace *stack, unsigned how)
{
    unsigned shift = slot_class(size);
    enum maker maker = (enum maker)(how % ZEROED);

    if (!batch_has_fast_number() ||
        !(queue_can_take(queue_of(oct_thread.cache, shift)) || oct_queue_prepare_to_take(shift)))
        return alloc_slow(size, caller, how);
    if (!site_of_alloc(stack, maker))
        site_enter_alloc(stack, maker);
    leaks_forget_stack();
    return alloc_from(size, caller, stack, how);
}

NO_INLINE static void *alloc_after_damage(size_t size, const void *caller, unsigned how, char *slot)
{
    oct_slot_examine(slot, true);
    oct_queue_add(slot);
    return alloc_slow(size, caller, how);
}

/* An allocation reads all of its slot, which may have been free for long. */
ALWAYS_INLINE void fetch_slot(struct queued_slot slot, unsigned shift)
{
    __builtin_prefetch(slot.shadow, 1);
#pragma GCC unroll 8
    for (size_t at = 0; at < class_size(shift); at += CACHE_LINE)
        __builtin_prefetch((const void *)((uintptr_t)slot.start + at), 1);
}

ALWAYS_INLINE void *alloc_in(unsigned shift, size_t size, const void *caller,
                             const struct stack_trace *stack, unsigned how, bool zeroed)
{
    struct slot_queue *queue = queue_of(oct_thread.cache, shift);
    const struct cached_site *site = site_of_alloc(stack, (enum maker)(zeroed ? 0 : how));
    size_t serial = oct_batch.next;

    if (UNLIKELY(!site) || UNLIKELY(serial == oct_batch.end) || UNLIKELY(!queue_can_take(queue)))
        return prepare_and_alloc(size, caller, stack, how);
    fetch_slot(queue_peek(queue, FETCH_AHEAD), shift);

    struct queued_slot slot = queue_take(queue);
    if (UNLIKELY(!slot_is_intact(slot.start, shift, 0)))
        return alloc_after_damage(size, caller, how, slot.start);
    oct_batch.next = serial + 1;
    slot_make_live(slot.shadow, serial, site->bits | (uint32_t)size);
    if (zeroed)
        slot_fill(slot.start, shift, true, size);
    return slot.start;
}

NO_INLINE static void free_slow(void *block, const void *caller)
{
    oct_checked_zone_free(NULL, block, (struct call){"free", caller});
}

/* Making room in the queue may end a segment, whose slots are then checked. */
NO_INLINE static void prepare_and_free(void *block, const void *caller,
                                       const struct stack_trace *stack)
{
    uint32_t bits = load_relaxed(with_shadow(block).shadow->bits);
    unsigned shift = shadow_array_shift(shadow_array_at(block));

    if (state_in(bits) != STATE_LIVE ||
        !(queue_can_add(queue_of(oct_thread.cache, shift)) || oct_queue_prepare_to_add(shift))) {
        free_slow(block, caller);
        return;
    }
    if (!site_of_free(stack, bits))
        site_enter_free(stack, bits);
    free_from(block, caller, stack);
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

ALWAYS_INLINE void free_in(unsigned shift, char *block, const void *caller,
                           const struct stack_trace *stack, uintptr_t array)
{
    struct slot_queue *queue = queue_of(oct_thread.cache, shift);
    struct queued_slot slot = {block, shadow_in(array, shift, block)};
    uint32_t bits = load_relaxed(slot.shadow->bits), size = detail_in(bits);

    if (class_size(shift) <= LARGEST_NODE)
        fetch_neighbours(slot, shift);

    const struct cached_site *site = site_of_free(stack, bits);
    if (UNLIKELY(!site) || UNLIKELY(!queue_can_add(queue))) {
        prepare_and_free(block, caller, stack);
    } else if (!is_sound(block, shift, size)) {
        free_slow(block, caller);
    } else {
        slot_poison(block, shift, slot.shadow, site->bits | size);
        queue_add(queue, slot);
    }
}

#define FAST_PATH SHARES_RED_ZONES WIDE_IF_POSSIBLE static

#define DEFINE_PATHS(shift)                                                                        \
    FAST_PATH void *malloc_##shift(size_t size, const void *caller,                                \
                                   const struct stack_trace *stack, unsigned how)                  \
    {                                                                                              \
        return alloc_in(shift, size, caller, stack, how, false);                                   \
    }                                                                                              \
    FAST_PATH void *calloc_##shift(size_t size, const void *caller,                                \
                                   const struct stack_trace *stack, unsigned how)                  \
    {                                                                                              \
        return alloc_in(shift, size, caller, stack, how, true);                                    \
    }                                                                                              \
    FAST_PATH void free_##shift(void *block, const void *caller, const struct stack_trace *stack,  \
                                uintptr_t array)                                                   \
    {                                                                                              \
        free_in(shift, block, caller, stack, array);                                               \
    }

#define LIST_PATHS(shift) [shift] = {{malloc_##shift, calloc_##shift}, free_##shift},

EACH_SLOT_CLASS(DEFINE_PATHS)

static const struct {
    void *(*for_alloc[2])(size_t size, const void *caller, const struct stack_trace *stack,
                          unsigned how);
    void (*for_free)(void *block, const void *caller, const struct stack_trace *stack,
                     uintptr_t array);
} paths[] = {EACH_SLOT_CLASS(LIST_PATHS)};

/* These two are for slots alone. */
static inline void *alloc_from(size_t size, const void *caller, const struct stack_trace *stack,
                               unsigned how)
{
    return paths[slot_class(size)].for_alloc[how == ZEROED](size, caller, stack, how);
}

static inline void free_from(void *block, const void *caller, const struct stack_trace *stack)
{
    uintptr_t array = shadow_array_at(block);

    paths[shadow_array_shift(array)].for_free(block, caller, stack, array);
}

/* The stack is taken here, since the walk is shortest from the function that the program called. */
ALWAYS_INLINE void *alloc(size_t size, const void *caller, unsigned how)
{
    return LIKELY(size <= LARGEST_SLOT_BLOCK)
               ? alloc_from(size, caller, RECORDED_STACK(caller), how)
               : alloc_slow(size, caller, how);
}

void *oct_checked_malloc(size_t size, const void *caller)
{
    return alloc(size, caller, MAKER_ANY);
}

void *oct_checked_malloc_as(size_t size, enum maker maker, const void *caller,
                            const struct stack_trace *stack)
{
    return LIKELY(size <= LARGEST_SLOT_BLOCK) ? alloc_from(size, caller, stack, maker % ZEROED)
                                              : alloc_slow(size, caller, maker % ZEROED);
}

void *oct_checked_calloc(size_t size, const void *caller)
{
    return alloc(size, caller, ZEROED);
}

void oct_checked_free(void *block, const void *caller)
{
    if (LIKELY(shadow_array_at(block)))
        free_from(block, caller, RECORDED_STACK(caller));
    else if (block)
        free_slow(block, caller);
}

FAST_PATH void *resize(char *block, size_t size, const void *caller)
{
    uintptr_t array = shadow_array_at(block);
    unsigned shift = shadow_array_shift(array);
    ptrdiff_t old_size = array ? live_size(load_relaxed(slot_shadow(array, block)->bits)) : -1;

    if (UNLIKELY(size > LARGEST_SLOT_BLOCK || old_size < 0 || !batch_has_fast_number() ||
                 load_relaxed(oct_history_has_tags) || !is_sound(block, shift, (size_t)old_size)))
        return oct_checked_zone_realloc(NULL, block, size, (struct call){"realloc", caller});

    const struct stack_trace *stack = RECORDED_STACK(caller);
    if (size <= class_size(shift) - SLOT_RED_ZONE) {
        const struct cached_site *known = site_of_alloc(stack, MAKER_ANY);
        uint32_t history = known ? history_in(known->bits) : history_of_alloc(stack, MAKER_ANY);

        slot_resize(block, shift, slot_shadow(array, block), size,
                    (struct origin){oct_batch.next++, history});
        return block;
    }

    void *moved = alloc_from(size, caller, stack, MAKER_ANY);
    if (moved) {
        memcpy(moved, block, (size_t)old_size);
        free_from(block, caller, stack);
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
