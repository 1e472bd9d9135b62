/* The slow side of the stacks: refills, flushes and searches. */
#include "cache.h"

#include <stdlib.h>
#include <string.h>

#define FIRST_LIMIT 16
#define STACK_BYTES (512 * KIB)

/* A thread's first frees of a class that it has never allocated are of blocks that it was handed.
 * Were it to reuse them, it would share their cache lines with the thread that holds their
 * neighbours. */
#define HANDED_BLOCKS 128

#define WARM_ARENA    (8 * MIB) /* up to this size, the processor's caches hold it */
#define LARGEST_NODE  512       /* larger blocks are mostly buffers, which are freed unread */
#define TREND_SAMPLES 8
#define TREND_SPREAD  8 /* a trend may skip this many blocks for each that it frees */
#define LEAD_BLOCKS   48

static struct lead no_lead(const struct stack *stack)
{
    return (struct lead){0, (uintptr_t)stack};
}

static struct stack *ready_stack(struct cache *cache, unsigned shift)
{
    if (!cache->stacks[shift]) {
        struct stack *stack = &cache->storage[cache->stacks_in_use++];

        *stack = (struct stack){.lead = no_lead(stack)};
        cache->stacks[shift] = stack;
        cache->bounds[shift] = (uintptr_t)1 << (ADDRESS_BITS - shift);
    }
    return cache->stacks[shift];
}

/* A stack's limit goes to the next power of two each time that it runs empty or full. */
static void widen(struct cache *cache, unsigned shift)
{
    size_t wider = (size_t)2 << floor_log2(cache->limits[shift] | FIRST_LIMIT / 2);

    cache->limits[shift] = min_size(wider, min_size(STACK_SLOTS, STACK_BYTES >> shift));
}

void *oct_cache_refill(unsigned shift)
{
    struct cache *cache = oct_cache_warm_up();
    void *block = NULL;
    bool zeros;

    if (!cache)
        return oct_arena_take(shift, &zeros);

    struct stack *stack = ready_stack(cache, shift);
    if (cache->counts[shift] == 0) {
        cache->follows_leads = stack->narrowing = false;
        widen(cache, shift);
        cache->counts[shift] =
            oct_arena_refill(shift, stack_slots(stack), cache->limits[shift] / 2);
    }
    cache_pop(shift, &block);
    large_cache_heed_growth(&cache->runs);
    return block;
}

/* 1 if the blocks mostly follow one another upward, -1 if downward, else 0. */
static int trend_of(void *const *blocks, size_t count, unsigned shift)
{
    size_t stride = count / TREND_SAMPLES, near = TREND_SPREAD * stride << shift;
    int votes = 0;

    for (size_t i = stride; i < count; i += stride)
        votes += (distance(blocks[i - stride], blocks[i]) < near) -
                 (distance(blocks[i], blocks[i - stride]) < near);
    return abs(votes) <= TREND_SAMPLES / 3 ? 0 : votes > 0 ? 1 : -1;
}

/* Programs tend to free a structure in the order that they built it, or the reverse, and to read
 * each node first. The processor does not fetch ahead through several classes at once, nor where a
 * block skips a cache line; so free does. */
static void follow(struct cache *cache, unsigned shift, int trend)
{
    struct stack *stack = cache->stacks[shift];

    stack->lead = no_lead(stack);
    if (trend != 0 && load_relaxed(this_arena()->used) > WARM_ARENA) {
        stack->lead = (struct lead){UINTPTR_MAX, (uintptr_t)(trend * LEAD_BLOCKS) << shift};
        cache->follows_leads = true;
    }
}

/* Passes on the older half of a full stack. If even the depot is full, the heap is shrinking, and
 * the thread may soon sleep. Scattered blocks would then pin a segment each, so where there are
 * more threads than arenas, each keeps fewer. */
static void flush(struct cache *cache, unsigned shift)
{
    struct stack *stack = cache->stacks[shift];
    void **slots = stack_slots(stack);
    void *older[STACK_SLOTS / 2];
    size_t half = cache->counts[shift] / 2;
    int trend = class_size(shift) <= LARGEST_NODE ? trend_of(slots, 2 * half, shift) : 0;

    follow(cache, shift, trend);
    if (stack->narrowing && trend == 0 && half >= FIRST_LIMIT)
        cache->limits[shift] = half;
    memcpy(older, slots, half * sizeof *slots);
    memcpy(slots, slots + half, half * sizeof *slots);
    memset(slots + half, 0, half * sizeof *slots);
    for (size_t i = 0; i < RECENT_FREES; i++)
        stack->recent[i] = (uint16_t)(stack->recent[i] - half) % STACK_SLOTS;
    cache->counts[shift] = half;
    stack->narrowing =
        !oct_arena_flush(shift, older, half) && load_relaxed(this_arena()->threads) > 1;
}

static bool is_in_bitmap(const void *block, unsigned shift)
{
    struct span *segment = oct_map_lock_span(block);
    bool is_free =
        !segment || segment->shift != shift || slab_is_free(segment, block_index(block, shift));

    if (segment)
        lock_release(load_relaxed(segment->lock));
    return is_free;
}

bool oct_cache_free(void *block, unsigned shift)
{
    struct cache *cache = oct_cache_warm_up();

    if (!cache || (!cache->stacks[shift] && cache->handed_blocks++ < HANDED_BLOCKS)) {
        oct_arena_give(shift, &block, 1);
        return true;
    }

    const struct stack *stack = ready_stack(cache, shift);
    if (!cache_vouches_for(block, shift))
        return false;

    /* A stack that begins with frees opens a slot at a time: the frees before them went to the
     * bitmaps, and the fast path would not see one of those repeated. */
    if (cache->limits[shift] < FIRST_LIMIT) {
        if (is_in_bitmap(block, shift))
            return false;
        cache->limits[shift]++;
    }
    if (cache->counts[shift] == cache->limits[shift] && !stack->narrowing)
        widen(cache, shift);
    while (cache->counts[shift] == cache->limits[shift])
        flush(cache, shift);
    return cache_push(block, shift);
}

/* The slot nearest the top whose block lies in a range, or NULL. */
static void **slot_between(unsigned shift, const char *start, size_t size)
{
    struct stack *stack = oct_thread.cache->stacks[shift];

    for (size_t i = oct_thread.cache->counts[shift]; i > 0; i--)
        if (distance(start, stack_slots(stack)[i - 1]) < size)
            return &stack_slots(stack)[i - 1];
    return NULL;
}

bool oct_cache_holds(const void *block, unsigned shift)
{
    return slot_between(shift, block, 1) != NULL;
}

void *oct_cache_take_in(unsigned shift, struct window window)
{
    void **slot = slot_between(shift, window.start, distance(window.start, window.end));
    void *top = NULL;

    if (!slot)
        return NULL;

    void *block = *slot;
    cache_pop(shift, &top);
    if (top != block)
        *slot = top;
    return block;
}
