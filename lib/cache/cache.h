/* The thread cache: for each class a stack of free blocks, and a few large ones. malloc pops and
 * free pushes, whichever thread made the block, with no lock, no atomic and no touch of the block.
 */
#ifndef OCT_CACHE_H
#define OCT_CACHE_H

#include "run_cache.h"

#define STACK_SLOTS 256

struct gauge {
    uintptr_t bound; /* above the number of any block of the class */
    uint32_t count;
    uint32_t limit; /* grows with use, so that a quiet thread holds little */
};

struct stack {
    struct gauge gauge;
    /* By the low bits of a block's number: the slot that free last put such a block in. If the
     * block is still there, it is being freed twice. */
    uint8_t recent[STACK_SLOTS];
    /* Two empty ones below the first, so that free may look back. Those above the top are NULL. */
    void *slots[2 + STACK_SLOTS];
};

struct cache {
    /* Each kind's stack is at its offset from here. That is 0 for all but the classes in use, and
     * leads to this gauge, which refuses every push and pop: the quick paths need no other test. */
    struct gauge refusal;
    size_t offsets[KIND_LIMIT];
    struct run_cache runs;
    struct link link;       /* among all caches */
    unsigned drains_seen;   /* its arena's, when it last emptied `runs` */
    unsigned handed_blocks; /* freed so far, of classes that it has never allocated */
    size_t stacks_in_use;
#if OCT_CHECKING
    struct thread_quarantine quarantine;
#endif
    struct stack stacks[OCT_CLASS_COUNT];
};

extern INTERNAL struct cache oct_no_cache;

ALWAYS_INLINE struct stack *stack_of(struct cache *cache, size_t kind)
{
    return (struct stack *)(void *)((char *)cache + cache->offsets[kind]);
}

ALWAYS_INLINE void **stack_slots(struct stack *stack)
{
    return stack->slots + 2;
}

/* Whether the block is last but one in the stack, or where `recent` says. */
ALWAYS_INLINE bool stack_shows(struct stack *stack, uintptr_t number, const void *block)
{
    return UNLIKELY(stack_slots(stack)[stack->recent[number % STACK_SLOTS]] == block) ||
           UNLIKELY(stack->slots[stack->gauge.count] == block);
}

/* Returns false if the stack is empty. */
ALWAYS_INLINE bool cache_pop(size_t shift, void **block)
{
    struct stack *stack = stack_of(oct_thread.cache, shift);
    size_t count = stack->gauge.count;

    if (UNLIKELY(count == 0))
        return false;
    stack->gauge.count = (uint32_t)(count - 1);
    *block = stack_slots(stack)[count - 1];
    stack_slots(stack)[count - 1] = NULL;
    return true;
}

/* Takes any address, and the kind that the map gives for it. Returns whether it is a small block of
 * the default zone that is in use, as far as a glance at the stack tells. */
ALWAYS_INLINE bool cache_vouches_for(const void *address, size_t kind)
{
    struct stack *stack = stack_of(oct_thread.cache, kind);
    uintptr_t number = block_number(address, kind);

    return LIKELY(number < stack->gauge.bound) && !stack_shows(stack, number, address);
}

/* Returns false unless the cache vouches for the block and has room for it. */
ALWAYS_INLINE bool cache_push(void *block, size_t kind)
{
    struct stack *stack = stack_of(oct_thread.cache, kind);
    size_t count = stack->gauge.count;

    if (UNLIKELY(!cache_vouches_for(block, kind)) || UNLIKELY(count == stack->gauge.limit))
        return false;
    stack_slots(stack)[count] = block;
    stack->gauge.count = (uint32_t)(count + 1);
    stack->recent[block_number(block, kind) % STACK_SLOTS] = (uint8_t)count;
    return true;
}

/* A look at another thread's stack, which may be changing: the answer is good only while that
 * thread is quiet. */
__attribute__((no_sanitize("thread"))) static inline size_t cache_spy_count(struct cache *cache,
                                                                            unsigned shift)
{
    const volatile struct gauge *gauge = (void *)((char *)cache + cache->offsets[shift]);

    return gauge->count;
}

__attribute__((no_sanitize("thread"))) static inline void *
cache_spy_slot(struct cache *cache, unsigned shift, size_t slot)
{
    const volatile struct stack *stack = (void *)((char *)cache + cache->offsets[shift]);

    return stack->slots[2 + slot];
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

/* Takes a block that lies between two addresses out of this thread's stack, or returns NULL. */
void *oct_cache_take_between(unsigned shift, const char *start, const char *end);

/* As run_cache_take, and tries harder. */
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
