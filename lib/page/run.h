/* How a pool shelves, merges, finds and splits its free runs. The caller holds the pool's lock. */
#ifndef OCT_RUN_H
#define OCT_RUN_H

#include "map.h"

#define BIN_COUNT  128
#define EXACT_BINS 32
#define HINT_COUNT 20

/* Runs merge only with others of their shelf, so one hole may be a chain of runs. */
enum shelf {
    SHELF_CLEAN, /* zeros, and not resident */
    SHELF_DIRTY,
    SHELF_LOW, /* dirty, and left by a fixed block of a contiguous pool */
    SHELF_COUNT
};

struct shelf_bins {
    size_t bytes;
    uint64_t occupied[BIN_COUNT / WORD_BITS];
    struct link *bins[BIN_COUNT];
};

/* Address ranges to take spans from. All zeros is an empty pool that grows as it needs to. */
struct pool {
    _Alignas(CACHE_LINE) struct lock lock;
    size_t mapped;
    struct shelf_bins shelves[SHELF_COUNT];

    /* A contiguous pool has this range and no more. */
    char *base, *end;
    char *hints[HINT_COUNT]; /* hint i: no hole of 2^i segments ended below here ... */
    char *lowest_freed;      /* ... except for what has been freed since, from here up */

    struct retention {
        bool sharing;      /* the pool is big enough to have a share of the process's allowance */
        size_t bonus;      /* added to its allowance, since what it gave back was wanted again */
        size_t purged;     /* given back lately, and not taken again */
        size_t stuck;      /* what the last purge could not give back; the next waits for more */
        size_t unshed;     /* the clean bytes that stayed mapped when it last shed some */
        size_t least_idle; /* since `reviewed_at`: the part of the bonus that went unused */
        uint32_t purged_at, reviewed_at;
    } retention;

    struct density {
        char *probe; /* a huge page's worth of large blocks on small pages, to be looked at later */
        size_t probe_stands_for;
        size_t credit; /* huge pages that large blocks may have before the next probe */
        bool frugal;   /* its size matters more than its speed */
    } density;
};

/* Sizes of up to 32 segments have a bin each; after that there are four to a doubling. */
static inline unsigned run_bin(size_t size)
{
    size_t segments = size / SEGMENT_SIZE;

    if (segments < EXACT_BINS)
        return (unsigned)segments;

    unsigned log = floor_log2(segments);
    size_t quarter = segments >> (log - 2) & 3;
    return (unsigned)min_size(EXACT_BINS + 4 * (log - floor_log2(EXACT_BINS)) + quarter,
                              BIN_COUNT - 1);
}

static inline size_t pool_idle(const struct pool *pool)
{
    return pool->shelves[SHELF_DIRTY].bytes + pool->shelves[SHELF_LOW].bytes;
}

static inline size_t pool_free(const struct pool *pool)
{
    return pool_idle(pool) + pool->shelves[SHELF_CLEAN].bytes;
}

static inline size_t pool_used(const struct pool *pool)
{
    return pool->mapped - pool_free(pool);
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

/* Adds a range to a shelf, and returns the run that it has merged into. */
struct span *oct_run_add(struct pool *pool, char *start, size_t size, enum shelf shelf);

/* Takes a range out of `run`; the rest of it stays on its shelf. */
void oct_run_cut(struct pool *pool, struct span *run, char *start, size_t size);

/* A run that holds `size` bytes at `alignment` with little to spare, or NULL. */
struct span *oct_run_best_fit(const struct pool *pool, enum shelf shelf, size_t size,
                              size_t alignment);

/* One of the shelf's largest runs, or NULL. */
struct span *oct_run_largest(const struct pool *pool, enum shelf shelf);

/* The length of the chain of runs from `start`; the count stops once it has reached `enough`. */
size_t oct_run_chain(const struct pool *pool, const char *start, size_t enough);

/* In a contiguous pool: the first run of the lowest hole that is big enough, or NULL. */
struct span *oct_run_lowest_fit(struct pool *pool, size_t size, size_t alignment);

/* The size of a contiguous pool's largest hole. */
size_t oct_run_largest_hole(const struct pool *pool);

/* Visits a shelf's runs. `visit` may cut the run that it is given, if it leaves only runs of lower
 * bins. */
typedef void run_visitor(struct pool *pool, struct span *run, void *context);
void oct_run_each(struct pool *pool, enum shelf shelf, run_visitor *visit, void *context);

#endif
