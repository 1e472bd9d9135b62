/* Sizing the cache of large blocks, and passing blocks to and from the arenas. */
#include "large_cache.h"

/* Nothing can empty the cache of a thread that has gone idle, so all draw on one budget: each may
 * have half of what the others leave, or else a little. */
#define BUDGET      (64 * MIB)
#define LEAST_SHARE (256 * KIB)

#define MODEST_STOCK (8 * MIB) /* too little to be worth evicting */
#define LARGEST_KEPT (BUDGET / 4)
#define PARCEL_BYTES MIB
#define MOST_PASSES  16

/* Parts of a cache's limit: the overflow that shows a batch, and a parcel for its own arena. */
#define BATCH_PARTS  32
#define PARCEL_PARTS 16

static atomic_size_t granted; /* the sum of all limits */

static void set_limit(struct large_cache *runs, size_t wanted)
{
    size_t share = max_size(excess(BUDGET, load_relaxed(granted) - runs->limit) / 2, LEAST_SHARE);
    size_t limit = min_size(wanted, share);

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
static struct span *pop_victim(struct large_cache *runs)
{
    for (unsigned passes = 0;; passes++) {
        uint64_t ahead = runs->occupied >> runs->next_victim << runs->next_victim;
        unsigned bin = lowest_bit(ahead ? ahead : runs->occupied);

        runs->next_victim = (bin + 1) % RUN_BINS;
        if (passes == MOST_PASSES || is_well_stocked(runs->bins[bin]))
            return large_cache_pop(runs, bin);
    }
}

static void shrink_to(struct large_cache *runs, size_t bytes)
{
    while (runs->bytes > bytes)
        oct_arena_give_large(pop_victim(runs));
}

/* Takes in what waits in the arena, until a block fits or the cache is full. */
static void *restock(struct large_cache *runs, size_t size, size_t capacity)
{
    void *block = NULL;

    while (!block && runs->bytes <= runs->limit) {
        struct parcel returned = oct_arena_collect(this_arena());

        if (!returned.first)
            break;
        set_limit(runs, runs->limit + returned.bytes);
        while (returned.first)
            large_cache_push(runs, parcel_pop(&returned));
        block = large_cache_take(runs, size, capacity);
    }
    return block;
}

/* While half of the arena lies idle here, a miss evicts as much as it takes: blocks of the wrong
 * sizes must not make the heap grow. */
static size_t stock_after_miss(const struct large_cache *runs, size_t size)
{
    size_t fair = max_size(load_relaxed(this_arena()->used) / 2, MODEST_STOCK);

    return max_size(fair, excess(runs->bytes, size));
}

void *oct_large_cache_miss(struct large_cache *runs, size_t size, size_t capacity)
{
    runs->overflowed = 0;
    if (size > LARGEST_KEPT) {
        oct_large_cache_empty(runs); /* its blocks may lie between the runs that would serve */
        return NULL;
    }
    large_cache_heed_growth(runs);
    set_limit(runs, runs->limit + size);

    void *block = restock(runs, size, capacity);
    shrink_to(runs, block ? runs->limit : min_size(runs->limit, stock_after_miss(runs, size)));
    return block;
}

/* These two return false if the arena has had enough. */
static bool send(struct large_cache *runs)
{
    struct parcel parcel = runs->outgoing;

    runs->outgoing = (struct parcel){0};
    return !parcel.first || oct_arena_return(parcel);
}

static bool post(struct large_cache *runs, struct span *span, size_t parcel_bytes)
{
    if (runs->outgoing.first && span_of_link(runs->outgoing.first)->pool != span->pool)
        send(runs);
    store_relaxed(span->capacity, 0);
    parcel_push(&runs->outgoing, span);
    return runs->outgoing.bytes < parcel_bytes || send(runs);
}

/* A cache that overflows now and then has the wrong sizes, and merging them makes others. One that
 * goes on overflowing is passing on a batch, which may be wanted again as it is. If the arena has
 * no room for that, the heap is shrinking, and the thread may soon sleep. */
void oct_large_cache_overflow(struct large_cache *runs, struct span *span)
{
    if (span->size > LARGEST_KEPT) {
        oct_arena_give_large(span);
        return;
    }
    if (arena_of(span) != this_arena()) {
        post(runs, span, PARCEL_BYTES);
        return;
    }
    runs->overflowed += span->size;
    if (runs->overflowed <= runs->limit / BATCH_PARTS)
        large_cache_push(runs, span);
    else if (!post(runs, span, runs->limit / PARCEL_PARTS))
        set_limit(runs, runs->limit / 2);
    shrink_to(runs, runs->limit);
}

void oct_large_cache_empty(struct large_cache *runs)
{
    set_limit(runs, 0);
    shrink_to(runs, 0);
    send(runs);
}
