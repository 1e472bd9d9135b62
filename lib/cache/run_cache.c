/* Sizing the cache of large blocks, and passing blocks between threads. */
#include "run_cache.h"

/* A thread may keep half as many bytes as its arena has in use, within these. */
#define LEAST_CEILING (8 * MIB)
#define MOST_CEILING  (32 * MIB)
#define CEILING_STEP                                                                               \
    (2 * MIB) /* coarse, since each change writes to a word that all threads share */

/* Nothing can empty the cache of a thread that has gone idle, so all draw on one budget: each may
 * have half of what the others leave, or else a little. */
#define BUDGET      (2 * MOST_CEILING)
#define LEAST_SHARE (256 * KIB)

#define PARCEL_BYTES MIB
#define MOST_PASSES  16

static atomic_size_t granted; /* the sum of all limits */

static void set_limit(struct run_cache *runs, size_t wanted)
{
    size_t half_used = round_down(PEEK(this_arena()->used) / 2, CEILING_STEP);
    size_t ceiling = clamp_size(half_used, LEAST_CEILING, MOST_CEILING);
    size_t share = max_size(excess(BUDGET, PEEK(granted) - runs->limit) / 2, LEAST_SHARE);
    size_t limit = min_size(wanted, min_size(ceiling, share));

    if (limit != runs->limit)
        atomic_fetch_add_explicit(&granted, limit - runs->limit, memory_order_relaxed);
    runs->limit = limit;
}

static bool is_well_stocked(const struct link *bin)
{
    return bin->next && bin->next->next;
}

/* Each bin has its turn, so that no size stays for ever. One with few blocks is passed over if
 * there is another, for it would soon miss. */
static unsigned choose_victim(struct run_cache *runs)
{
    for (unsigned passes = 0;; passes++) {
        uint64_t ahead = runs->occupied >> runs->next_victim << runs->next_victim;
        unsigned bin = lowest_bit(ahead ? ahead : runs->occupied);

        runs->next_victim = (bin + 1) % RUN_BINS;
        if (passes == MOST_PASSES || is_well_stocked(runs->bins[bin]))
            return bin;
    }
}

static void shrink(struct run_cache *runs)
{
    while (runs->bytes > runs->limit)
        oct_arena_give_large(run_cache_pop(runs, choose_victim(runs)));
}

void *oct_run_cache_miss(struct run_cache *runs, size_t size, size_t capacity)
{
    struct parcel returned = oct_arena_collect(this_arena());

    runs->overflowed = 0;
    set_limit(runs, runs->limit + returned.bytes + min_size(size, MOST_CEILING));
    if (!returned.first)
        return NULL;
    while (returned.first)
        run_cache_push(runs, parcel_pop(&returned));

    void *block = run_cache_take(runs, size, capacity);
    shrink(runs);
    return block;
}

static void send(struct run_cache *runs)
{
    if (runs->outgoing.first)
        oct_arena_return(runs->outgoing);
    runs->outgoing = (struct parcel){0};
}

void oct_run_cache_overflow(struct run_cache *runs, struct span *span)
{
    if (arena_of(span) != this_arena()) {
        if (runs->outgoing.first && span_of_link(runs->outgoing.first)->pool != span->pool)
            send(runs);
        POKE(span->capacity, 0);
        parcel_push(&runs->outgoing, span);
        if (runs->outgoing.bytes >= PARCEL_BYTES)
            send(runs);
        return;
    }

    /* A thread that only frees may soon sleep. Where there are many, each then keeps less. */
    runs->overflowed += span->size;
    bool narrows = runs->overflowed > runs->limit / 4 && arena_is_crowded(this_arena());
    set_limit(runs, narrows ? runs->limit / 2 : runs->limit);
    if (span->size <= runs->limit / 2)
        run_cache_push(runs, span);
    else
        oct_arena_give_large(span);
    shrink(runs);
}

void oct_run_cache_empty(struct run_cache *runs)
{
    set_limit(runs, 0);
    shrink(runs);
    send(runs);
}
