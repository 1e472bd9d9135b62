/* A thread's freed large blocks, kept whole for the next request of about their size. */
#ifndef OCT_LARGE_CACHE_H
#define OCT_LARGE_CACHE_H

#include "large.h"

/* Which buckets serve a request, counted from the first that is sure to. What a block has beyond
 * the request is resident and of no use. So blocks of up to twice the size serve (churn-large-m)
 * only while the thread's live ones would fit in its limit. */
#define WIDE_REACH   0x7FU
#define NARROW_REACH 0x3U

struct large_count {
    size_t blocks, bytes;
};

/* All zeros is a cache that keeps nothing.
 *
 *     bytes = the sum of the blocks' rooms <= limit */
struct large_cache {
    size_t bytes, limit;
    struct large_count live; /* what this thread has allocated less what it has freed */
    uint64_t occupied;       /* bit i is set if lists[i] is not empty */
    size_t demand;           /* the bytes that it has lacked since it was last emptied */
    unsigned next_victim;
    struct span *lists[WORD_BITS]; /* by the size_bucket of their room */
};

_Static_assert(LARGEST_CACHED <= SEGMENT_SIZE << WORD_BITS / 8, "each such block has a list");

ALWAYS_INLINE struct span *large_cache_pop(struct large_cache *cache, unsigned bucket)
{
    struct span *large = cache->lists[bucket];

    cache->lists[bucket] = large->next;
    cache->occupied &= ~((uint64_t)(large->next == NULL) << bucket);
    cache->bytes -= large->room;
    return large;
}

ALWAYS_INLINE void large_cache_push(struct large_cache *cache, struct span *large)
{
    unsigned bucket = size_bucket(large->room);

    large->next = cache->lists[bucket];
    cache->lists[bucket] = large;
    cache->occupied |= bit_mask(bucket);
    cache->bytes += large->room;
}

/* Allocates a block of `capacity` bytes that has at least `room`, or returns NULL. Every block from
 * the next bucket up has that. */
ALWAYS_INLINE void *large_cache_take(struct large_cache *cache, size_t room, size_t capacity,
                                     size_t alignment)
{
    if (UNLIKELY(room >= LARGEST_CACHED))
        return NULL;

    unsigned bucket = size_bucket(room - 1) + 1;
    uint64_t near =
        cache->occupied >> bucket & (cache->live.bytes <= cache->limit ? WIDE_REACH : NARROW_REACH);
    if (UNLIKELY(near == 0)) {
        if (bucket == 0 || !cache->lists[--bucket] || cache->lists[bucket]->room < room)
            return NULL;
    } else {
        bucket += lowest_bit(near);
    }

    char *block = load_relaxed(cache->lists[bucket]->block);
    if (UNLIKELY(offset_in(block, alignment) != 0))
        return NULL;
    store_relaxed(large_cache_pop(cache, bucket)->capacity, capacity);
    cache->live.blocks++;
    cache->live.bytes += capacity;
    return block;
}

/* Frees a block, or returns false if it is not live or there is no room. */
ALWAYS_INLINE bool large_cache_keep(struct large_cache *cache, struct span *large)
{
    size_t capacity = load_relaxed(large->capacity);

    if (UNLIKELY(capacity == 0 || large->room >= LARGEST_CACHED ||
                 cache->bytes + large->room > cache->limit))
        return false;
    store_relaxed(large->capacity, 0);
    cache->live.blocks--;
    cache->live.bytes -= capacity;
    large_cache_push(cache, large);
    return true;
}

/* Returns a chain of the blocks that it has beyond `bytes`. Each list has its turn, so that no size
 * stays for ever. */
static inline struct span *large_cache_evict(struct large_cache *cache, size_t bytes)
{
    struct span *chain = NULL;

    while (cache->bytes > bytes) {
        uint64_t ahead = cache->occupied >> cache->next_victim << cache->next_victim;
        unsigned bucket = lowest_bit(ahead ? ahead : cache->occupied);
        struct span *large = large_cache_pop(cache, bucket);

        cache->next_victim = (bucket + 1) % WORD_BITS;
        large->next = chain;
        chain = large;
    }
    return chain;
}

#endif
