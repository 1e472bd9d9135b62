/* A magazine: one thread's stack of free blocks of one small class. */
#ifndef OCT_MAGAZINE_H
#define OCT_MAGAZINE_H

#include "slab.h"

#define RECENT_FREES 256

/* What lies before a magazine's slots. */
struct magazine_head {
    /* By the low bits of a block's number: the slot that free last put such a block in. If the
     * block is still there, it is being freed twice. */
    uint16_t recent[RECENT_FREES];
    void *below[2]; /* NULL, so that free may look back from any slot */
};

/*     count <= limit; and limit, slots and reciprocal are 0 together */
struct magazine {
    _Alignas(CACHE_LINE) void **slots; /* `limit` of them; NULL from `count` up */
    size_t count, limit;
    uint64_t reciprocal; /* its class's */
    /* From this count up, free prefetches at that offset from the block. It is the limit while
     * there is nothing to fetch, so that one comparison serves for both. */
    size_t prefetch_from;
    uintptr_t prefetch_offset;
    uint16_t size;
    uint16_t least_kept, kept_range; /* the sizes for which realloc leaves a block where it is */
    /* How much of the limit its refills have earned. Beyond that the thread frees more than it
     * takes, and may soon sleep with blocks that each keep a slab from emptying. */
    uint16_t earned;
};

ALWAYS_INLINE struct magazine_head *head_of(void **slots)
{
    return (struct magazine_head *)slots - 1;
}

/* Returns false if it is empty. */
ALWAYS_INLINE bool magazine_pop(struct magazine *magazine, void **block)
{
    size_t top;

    if (UNLIKELY(__builtin_sub_overflow(magazine->count, 1, &top)))
        return false;
    magazine->count = top;
    *block = magazine->slots[top];
    magazine->slots[top] = NULL;
    return true;
}

ALWAYS_INLINE uint16_t *magazine_recent(const struct magazine *magazine, const void *block)
{
    return &head_of(magazine->slots)
                ->recent[divide(block, magazine->reciprocal).quotient % RECENT_FREES];
}

/* Takes any address in a slab of the class. Returns whether a block in use starts there, as far as
 * a glance tells: it is neither where `recent` says, nor the last but one. */
ALWAYS_INLINE bool magazine_vouches_for(const struct magazine *magazine, const void *address)
{
    return LIKELY(divide(address, magazine->reciprocal).is_exact) &&
           LIKELY(magazine->slots[*magazine_recent(magazine, address)] != address) &&
           LIKELY((magazine->slots - 2)[magazine->count] != address);
}

/* Returns false unless it vouches for the block and has room for it. */
ALWAYS_INLINE bool magazine_push(struct magazine *magazine, void *block)
{
    size_t count = magazine->count;

    if (UNLIKELY(!magazine_vouches_for(magazine, block)))
        return false;
    if (UNLIKELY(count >= magazine->prefetch_from)) {
        if (count == magazine->limit)
            return false;
        __builtin_prefetch((void *)((uintptr_t)block + magazine->prefetch_offset));
    }

    void **slots = magazine->slots;
    *magazine_recent(magazine, block) = (uint16_t)count;
    slots[count] = block;
    magazine->count = count + 1;
    return true;
}

/* What it would cost the budget with that limit. */
size_t oct_magazine_charge(const struct magazine *magazine, unsigned size_class, size_t limit);

/* The limit is at least the count. Fails only to raise it, if there is no memory. */
bool oct_magazine_set_limit(struct magazine *magazine, unsigned size_class, size_t limit);

/* Forgets the `count` oldest blocks, which have gone to an arena. */
void oct_magazine_drop_oldest(struct magazine *magazine, size_t count);

/* Aims the prefetches of a full magazine by the order of its blocks, if they have one. */
void oct_magazine_follow_trend(struct magazine *magazine);

bool oct_magazine_holds(const struct magazine *magazine, const void *block);

/* Takes a block that starts in the window, or returns NULL. */
void *oct_magazine_take_in(struct magazine *magazine, struct window window);

/* A look at another thread's magazine, which may be changing: the answer is good only while that
 * thread is quiet. The caller has frozen the heap, so the slots stay where they are. */
__attribute__((no_sanitize("thread"))) static inline size_t
magazine_spy_count(const volatile struct magazine *magazine)
{
    return magazine->count;
}

__attribute__((no_sanitize("thread"))) static inline void *
magazine_spy_slot(const volatile struct magazine *magazine, size_t slot)
{
    void *const volatile *slots = magazine->slots;

    return slots && slot < magazine->limit ? slots[slot] : NULL;
}

#endif
