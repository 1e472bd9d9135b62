/* A thread's memory of its latest call sites: what a call from each writes in a shadow record. It
 * spares the fast paths the search for a history.
 *
 * An allocation's key is the generation of batches, which is odd. A free's is the shadow record's
 * bits without the size, which are even. Shortcuts are learnt only for calls that may be fast, so
 * one that fits proves that the batch is current, or that the slot is live. */
#ifndef OCT_CHECK_SITE_CACHE_H
#define OCT_CHECK_SITE_CACHE_H

#include "core/cache.h"
#include "serial.h"
#include "shadow.h"

ALWAYS_INLINE struct shortcut *shortcut_for(const void *caller, uint32_t history)
{
    return &oct_thread.cache->quarantine.shortcuts[((uintptr_t)caller + history) % SHORTCUT_COUNT];
}

ALWAYS_INLINE bool shortcut_fits(const struct shortcut *shortcut, const void *caller, uint32_t key)
{
    return LIKELY(shortcut->caller == caller) && LIKELY(shortcut->key == key);
}

/* These two return NULL if the shortcut has yet to be learnt. */
ALWAYS_INLINE const struct shortcut *shortcut_to_allocate(const void *caller)
{
    const struct shortcut *shortcut = shortcut_for(caller, NO_HISTORY);

    return shortcut_fits(shortcut, caller, load_relaxed(oct_generation)) ? shortcut : NULL;
}

ALWAYS_INLINE const struct shortcut *shortcut_to_free(const void *caller, uint32_t bits)
{
    const struct shortcut *shortcut = shortcut_for(caller, history_in(bits));

    return shortcut_fits(shortcut, caller, bits - detail_in(bits)) ? shortcut : NULL;
}

static inline uint32_t history_of_allocation(const void *caller)
{
    return oct_history_add(oct_batch.epoch, EVENT_ALLOCATED, (uintptr_t)caller);
}

/* The thread has a cache, for these two. */
static inline void shortcut_learn_to_allocate(const void *caller)
{
    uint32_t bits = shadow_bits(history_of_allocation(caller), STATE_LIVE, 0);

    *shortcut_for(caller, NO_HISTORY) = (struct shortcut){caller, oct_batch.generation, bits};
}

static inline void shortcut_learn_to_free(const void *caller, uint32_t bits)
{
    uint32_t history = oct_history_add(history_in(bits), EVENT_FREED, (uintptr_t)caller);

    *shortcut_for(caller, history_in(bits)) =
        (struct shortcut){caller, bits - detail_in(bits), shadow_bits(history, STATE_FREED, 0)};
}

#endif
