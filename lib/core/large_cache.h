/* A thread's recently freed large blocks, kept whole for the next request of about their size. */
#ifndef OCT_LARGE_CACHE_H
#define OCT_LARGE_CACHE_H

#include "arena.h"

#define RUN_BINS 64

/* Spans are chained through link.next alone, and have no capacity while they are here. All zeros is
 * a cache that keeps nothing. */
struct large_cache {
    size_t bytes;
    size_t limit; /* grows with each miss */
    uint64_t occupied;
    struct link *bins[RUN_BINS]; /* as those of free runs */
    unsigned next_victim;
    unsigned drains_seen;   /* its arena's, when it was last emptied for that reason */
    size_t overflowed;      /* bytes, since the last miss */
    struct parcel outgoing; /* blocks of one arena, to go back together */
};

ALWAYS_INLINE struct span *large_cache_pop(struct large_cache *runs, unsigned bin)
{
    struct span *span = span_of_link(runs->bins[bin]);

    runs->bins[bin] = span->link.next;
    runs->occupied &= ~((uint64_t)(span->link.next == NULL) << bin);
    runs->bytes -= span->size;
    return span;
}

/* A block of `capacity` bytes whose span has from `size` to half as much again, or NULL. */
ALWAYS_INLINE void *large_cache_take(struct large_cache *runs, size_t size, size_t capacity)
{
    unsigned bin = run_bin(size);

    if (bin >= EXACT_BINS) {
        if (bin >= RUN_BINS - 1)
            return NULL;
        bin += runs->bins[bin] && span_of_link(runs->bins[bin])->size < size;
    }
    if (UNLIKELY(runs->occupied >> bin == 0))
        return NULL;
    bin += lowest_bit(runs->occupied >> bin);
    if (UNLIKELY(span_of_link(runs->bins[bin])->size > size + size / 2))
        return NULL;

    struct span *span = large_cache_pop(runs, bin);
    store_relaxed(span->capacity, capacity);
    return span->start;
}

/* The span is of a size that has a bin. */
ALWAYS_INLINE void large_cache_push(struct large_cache *runs, struct span *span)
{
    unsigned bin = run_bin(span->size);

    store_relaxed(span->capacity, 0);
    span->link.next = runs->bins[bin];
    runs->bins[bin] = &span->link;
    runs->occupied |= bit_mask(bin);
    runs->bytes += span->size;
}

/* Returns false unless the block is of this thread's arena and there is room. */
ALWAYS_INLINE bool large_cache_keep(struct large_cache *runs, struct span *span)
{
    if (UNLIKELY(runs->bytes + span->size > runs->limit || arena_of(span) != this_arena()))
        return false;
    large_cache_push(runs, span);
    return true;
}

/* What to do when large_cache_take fails: the result is the same. */
void *oct_large_cache_miss(struct large_cache *runs, size_t size, size_t capacity);

/* What to do when large_cache_keep fails. */
void oct_large_cache_overflow(struct large_cache *runs, struct span *span);

void oct_large_cache_empty(struct large_cache *runs);

/* While the arena grows, no large blocks should lie idle. */
static inline void large_cache_heed_growth(struct large_cache *runs)
{
    unsigned drains = load_relaxed(this_arena()->drains);

    if (runs->drains_seen != drains) {
        runs->drains_seen = drains;
        oct_large_cache_empty(runs);
    }
}

#endif
