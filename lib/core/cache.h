/* The thread cache: for each class a stack of free blocks, and a few large ones. malloc pops and
 * free pushes, whichever thread made the block, with no lock, no atomic and no touch of the block.
 */
#ifndef OCT_CACHE_H
#define OCT_CACHE_H

#include "large_cache.h"

#define STACK_SLOTS  512
#define RECENT_FREES 256

/* Leads from a block being freed to an address worth prefetching. With no mask that is a constant,
 * so free needs no branch for the classes that have nothing to fetch. */
struct lead {
    uintptr_t mask, offset;
};

struct stack {
    /* By the low bits of a block's number: the slot that free last put such a block in. If the
     * block is still there, it is being freed twice. */
    uint16_t recent[RECENT_FREES];
    struct lead lead;
    bool narrowing; /* see flush */
    /* Two empty ones below the first, so that free may look back. Those above the top are NULL. */
    void *slots[2 + STACK_SLOTS];
};

struct cache {
    /* These four go by kind. They hold zeros for all but the classes in use, which refuses every
     * push and pop: the fast paths need no other test. */
    size_t counts[KIND_LIMIT];
    size_t limits[KIND_LIMIT];    /* grow with use, so that a quiet thread holds little */
    uintptr_t bounds[KIND_LIMIT]; /* above the number of any block of the class */
    struct stack *stacks[KIND_LIMIT];

    bool follows_leads; /* from a flush that found a trend, to the next refill */
    uint8_t stacks_in_use;
    uint16_t handed_blocks; /* freed so far, of classes that it has never allocated */
    struct bias bias;
    struct large_cache runs;
    struct link link; /* among all caches */
#if OCT_CHECKING
    struct thread_quarantine quarantine;
#endif
    struct stack storage[OCT_CLASS_COUNT]; /* in order of first use, to touch few pages */
};

extern INTERNAL struct cache oct_no_cache;

ALWAYS_INLINE void **stack_slots(struct stack *stack)
{
    return stack->slots + 2;
}

/* Returns false if the stack is empty. */
ALWAYS_INLINE bool cache_pop(size_t shift, void **block)
{
    struct cache *cache = oct_thread.cache;
    size_t top;

    if (UNLIKELY(__builtin_sub_overflow(cache->counts[shift], 1, &top)))
        return false;
    cache->counts[shift] = top;
    *block = stack_slots(cache->stacks[shift])[top];
    stack_slots(cache->stacks[shift])[top] = NULL;
    return true;
}

/* Takes any address, and the kind that the map gives for it. Returns whether it is a small block of
 * the default zone that is in use, as far as a glance at the stack tells: it is neither where
 * `recent` says, nor the last but one. */
ALWAYS_INLINE bool cache_vouches_for(const void *address, size_t kind)
{
    const struct cache *cache = oct_thread.cache;
    struct stack *stack = cache->stacks[kind];
    uintptr_t number = block_number(address, kind);

    return LIKELY(number < cache->bounds[kind]) &&
           LIKELY(stack_slots(stack)[stack->recent[number % RECENT_FREES]] != address) &&
           LIKELY(stack->slots[cache->counts[kind]] != address);
}

ALWAYS_INLINE void cache_fetch_ahead(const struct cache *cache, const struct stack *stack,
                                     const void *freed)
{
    if (UNLIKELY(cache->follows_leads))
        __builtin_prefetch((void *)(((uintptr_t)freed & stack->lead.mask) + stack->lead.offset));
}

/* Returns false unless the cache vouches for the block and has room for it. */
ALWAYS_INLINE bool cache_push(void *block, size_t kind)
{
    struct cache *cache = oct_thread.cache;
    struct stack *stack = cache->stacks[kind];
    size_t count = cache->counts[kind];

    if (UNLIKELY(!cache_vouches_for(block, kind)) || UNLIKELY(count == cache->limits[kind]))
        return false;
    stack_slots(stack)[count] = block;
    stack->recent[block_number(block, kind) % RECENT_FREES] = (uint16_t)count;
    cache->counts[kind] = count + 1;
    cache_fetch_ahead(cache, stack, block);
    return true;
}

/* A look at another thread's stack, which may be changing: the answer is good only while that
 * thread is quiet. */
__attribute__((no_sanitize("thread"))) static inline size_t
cache_spy_count(const volatile struct cache *cache, unsigned shift)
{
    return cache->counts[shift];
}

__attribute__((no_sanitize("thread"))) static inline void *
cache_spy_slot(const volatile struct cache *cache, unsigned shift, size_t slot)
{
    const volatile struct stack *stack = cache->stacks[shift];

    return stack ? stack->slots[2 + slot] : NULL;
}

/* Counts a slow call, and gives the thread a cache and an arena after a few. Returns the cache, or
 * NULL. Hold no lock. */
struct cache *oct_cache_warm_up(void);

/* What to do when cache_pop fails. NULL if there is no memory. */
void *oct_cache_refill(unsigned shift);

/* What to do when cache_push fails for a well-formed block. Returns false if it is free already. */
bool oct_cache_free(void *block, unsigned shift);

/* Whether this thread's stack holds the block. */
bool oct_cache_holds(const void *block, unsigned shift);

/* Takes a block that starts in the window out of this thread's stack, or returns NULL. */
void *oct_cache_take_in(unsigned shift, struct window window);

/* As large_cache_take, and tries harder. */
void *oct_cache_take_large(size_t size, size_t capacity);
void oct_cache_free_large(struct span *span);

/* Returns all that this thread's cache holds to the arenas. */
void oct_cache_empty(void);

/* Visits every thread's cache. The caller has frozen the heap, which does not stop the caches'
 * owners. */
typedef void cache_visitor(struct cache *cache, void *context);
void oct_cache_each(cache_visitor *visit, void *context);

/* The lock of the list of caches. While it is held, no arena is opened. */
struct lock *oct_cache_list_lock(void);

/* In the child of a fork: the other threads' caches may be half updated, and are abandoned. */
void oct_cache_forget_others(void);

#endif
