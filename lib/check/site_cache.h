/* A thread's cache of its latest call stacks: what a call from each writes in a shadow record. It
 * spares the fast paths the search for a history.
 *
 * An allocation's key is the generation of batches, which is odd. A free's is the shadow record's
 * bits without the size, which are even. Only calls that may take the fast path are entered, so a
 * hit proves that the batch is current, or that the slot is live. */
#ifndef OCT_CHECK_SITE_CACHE_H
#define OCT_CHECK_SITE_CACHE_H

#include "core/cache.h"
#include "serial.h"
#include "shadow.h"

/* `detail` is an allocation's maker, or the history of a block being freed. */
ALWAYS_INLINE struct cached_site *site_for(const struct stack_trace *stack, uint32_t detail)
{
    return &oct_thread.cache->quarantine.sites[((uintptr_t)stack / 8 + detail) % CACHED_SITES];
}

ALWAYS_INLINE bool site_matches(const struct cached_site *site, const struct stack_trace *stack,
                                uint32_t key)
{
    return LIKELY(site->stack == stack) && LIKELY(site->key == key);
}

/* These two return NULL on a miss. */
ALWAYS_INLINE const struct cached_site *site_of_alloc(const struct stack_trace *stack,
                                                      enum maker maker)
{
    const struct cached_site *site = site_for(stack, maker);

    return site_matches(site, stack, load_relaxed(oct_generation)) ? site : NULL;
}

ALWAYS_INLINE const struct cached_site *site_of_free(const struct stack_trace *stack, uint32_t bits)
{
    const struct cached_site *site = site_for(stack, history_in(bits));

    return site_matches(site, stack, bits - detail_in(bits)) ? site : NULL;
}

static inline uint32_t history_of_alloc(const struct stack_trace *stack, enum maker maker)
{
    return history_add_call(history_add_maker(oct_batch.epoch, maker), EVENT_ALLOCATED, stack);
}

/* The thread has a cache, for these two. */
static inline void site_enter_alloc(const struct stack_trace *stack, enum maker maker)
{
    uint32_t bits = shadow_bits(history_of_alloc(stack, maker), STATE_LIVE, 0);

    ASSERT(oct_thread.cache != &oct_no_cache && oct_batch.generation % 2 == 1);
    *site_for(stack, maker) = (struct cached_site){stack, oct_batch.generation, bits};
}

static inline void site_enter_free(const struct stack_trace *stack, uint32_t bits)
{
    uint32_t history = history_add_call(history_in(bits), EVENT_FREED, stack);

    ASSERT(oct_thread.cache != &oct_no_cache && state_in(bits) == STATE_LIVE);
    *site_for(stack, history_in(bits)) =
        (struct cached_site){stack, bits - detail_in(bits), shadow_bits(history, STATE_FREED, 0)};
}

#endif
