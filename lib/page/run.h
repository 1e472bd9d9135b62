/* How a pool files, merges, finds and splits its free runs. The caller holds the pool's lock. */
#ifndef OCT_RUN_H
#define OCT_RUN_H

#include "density.h"
#include "map.h"

#define RUN_BUCKETS 128

/* Runs merge only with others in the same state, so one hole may be a chain of runs. */
enum run_state {
    RUN_CLEAN,  /* not resident, nor committed; zeros if OCT_PURGE_ZEROES */
    RUN_ZEROED, /* zeros, in a huge page: resident as soon as any of that is touched */
    RUN_DIRTY,
    RUN_STATES
};

struct run_set {
    size_t bytes;
    uint64_t occupied[RUN_BUCKETS / WORD_BITS]; /* bit i is set if buckets[i] is not empty */
    struct link *buckets[RUN_BUCKETS];
};

/* Address space to take spans from. All zeros is an empty pool, which maps more as it needs to.
 *
 *     mapped = the bytes of its three sets + the sizes of its spans in use */
struct pool {
    _Alignas(CACHE_LINE) struct lock lock;
    size_t mapped;
    size_t stuck; /* dirty bytes that a purge has failed to give back */
    struct density density;
    uint32_t run_counts[OCT_RUN_BUCKETS]; /* for oct_stats */
    struct run_set runs[RUN_STATES];
};

static inline size_t pool_bytes(const struct pool *pool, enum run_state state)
{
    return pool->runs[state].bytes;
}

static inline size_t pool_resident(const struct pool *pool)
{
    return pool->mapped - pool_bytes(pool, RUN_CLEAN);
}

static inline size_t pool_used(const struct pool *pool)
{
    return pool_resident(pool) - pool_bytes(pool, RUN_ZEROED) - pool_bytes(pool, RUN_DIRTY);
}

/* The pool's free run that starts at `address`, or NULL. A span or run ends there. */
static inline struct span *run_starting_at(const struct pool *pool, const char *address)
{
    if (kind_at(address) != KIND_FREE)
        return NULL;

    struct span *run = span_at(address);
    return load_relaxed(run->lock) == seal_of(pool) ? run : NULL;
}

/* The pool's free run that ends at `address`, or NULL. A span or run starts there. */
static inline struct span *run_ending_at(const struct pool *pool, const char *address)
{
    const struct span *last = run_starting_at(pool, address - SEGMENT_SIZE);

    return last ? span_at(last->start) : NULL;
}

/* The first multiple of `alignment`, which need not be a power of two, from `address` on. */
static inline char *first_multiple(char *address, size_t alignment)
{
    if (LIKELY(is_power_of_two(alignment)))
        return align_up(address, alignment);
    return address + (alignment - (uintptr_t)address % alignment) % alignment;
}

/* The bytes of a run from its first multiple of `alignment` on. */
static inline size_t run_room(const struct span *run, size_t alignment)
{
    return excess(run->size, distance(run->start, first_multiple(run->start, alignment)));
}

/* Files a range as free, and returns the run that it has merged into. */
struct span *oct_run_add(struct pool *pool, char *start, size_t size, enum run_state state);

/* Takes a range out of `run`; the rest of it stays free. */
void oct_run_cut(struct pool *pool, struct span *run, char *start, size_t size);

/* A run that holds `size` bytes at `alignment` with little to spare, or NULL. */
struct span *oct_run_best_fit(const struct pool *pool, enum run_state state, size_t size,
                              size_t alignment);

/* One of the largest runs in that state, or NULL. */
struct span *oct_run_largest(const struct pool *pool, enum run_state state);

/* Visits the runs in a state. `visit` may cut the run that it is given, if it leaves only runs of
 * lower buckets. */
typedef void run_visitor(struct pool *pool, struct span *run, void *context);
void oct_run_each(struct pool *pool, enum run_state state, run_visitor *visit, void *context);

#endif
