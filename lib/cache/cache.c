/* The slow side of the thread cache: its life, refills and flushes. */
#include "cache.h"

#include "base/check_hooks.h"
#include "os/os.h"
#include "segment/record.h"
#include "zone/lineage.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define NEVER_AGAIN UINT8_MAX

#define FIRST_LIMIT 16
#define STACK_BYTES (512 * KIB)

/* A thread's first frees of a class that it has never allocated are of blocks that it was handed.
 * Were it to reuse them, it would share their cache lines with the thread that holds their
 * neighbours. */
#define HANDED_BLOCKS 128

#define LARGEST_NODE  512 /* larger blocks are mostly buffers, which are freed unread */
#define TREND_SAMPLES 8
#define TREND_SPREAD  8 /* a trend may skip this many blocks for each that it frees */
#define LEAD_BLOCKS   ((uintptr_t)48)

struct cache oct_no_cache;
_Thread_local struct thread oct_thread = {.cache = &oct_no_cache};

static struct {
    struct lock lock;
    struct link *caches;
    atomic_uint threads[MAX_ARENAS];
    unsigned most_arenas; /* 0 until it matters */
    bool has_key;
    pthread_key_t exit_key;
} registry;

/* The least busy arena; a new one if all are in use and there are processors enough. */
static unsigned choose_arena(void)
{
    unsigned count = PEEK(oct_arena_count), best = 0;

    for (unsigned arena = 1; arena < count; arena++)
        if (registry.threads[arena] < registry.threads[best])
            best = arena;
    if (registry.threads[best] == 0)
        return best;
    if (registry.most_arenas == 0)
        registry.most_arenas = (unsigned)min_size(2 * oct_os_processors() + 2, MAX_ARENAS);
    if (count == registry.most_arenas)
        return best;
    oct_lineage_open_home(count);
    atomic_store(&oct_arena_count, count + 1);
    return count;
}

static void empty_stack(unsigned shift, bool to_depot)
{
    void *blocks[STACK_SLOTS];
    size_t count = 0;

    while (cache_pop(shift, &blocks[count]))
        count++;
    if (count > 0 && to_depot)
        oct_arena_flush(shift, blocks, count);
    else
        oct_arena_give(shift, blocks, count);
}

static void empty(struct cache *cache, bool to_depot)
{
    for (unsigned shift = MIN_SHIFT; shift < SHIFT_LIMIT; shift++)
        empty_stack(shift, to_depot);
    oct_run_cache_empty(&cache->runs);
}

void oct_cache_empty(void)
{
    if (oct_thread.cache != &oct_no_cache)
        empty(oct_thread.cache, false);
}

/* Later destructors, and libc itself, may still call: they go to the arenas directly. */
static void thread_exits(void *value)
{
    struct cache *cache = value;

    if (OCT_CHECKING)
        oct_checked_drain_thread();
    empty(cache, true);
    oct_thread.cache = &oct_no_cache;
    oct_thread.slow_calls = NEVER_AGAIN;
    oct_thread.may_be_favoured = false;
    if (oct_thread.was_favoured)
        oct_lineage_each_lock(oct_lock_renounce, NULL);
    lock_acquire(&registry.lock);
    list_remove(&cache->link);
    registry.threads[oct_thread.arena]--;
    lock_release(&registry.lock);
    oct_record_free(cache);
    if (OCT_CHECKING)
        oct_checked_thread_exits();
}

static struct cache *new_cache(void)
{
    struct cache *cache = NULL;

    lock_acquire(&registry.lock);
    if (!registry.has_key)
        registry.has_key = pthread_key_create(&registry.exit_key, thread_exits) == 0;
    if (registry.has_key) {
        oct_thread.arena = (uint8_t)choose_arena();
        cache = oct_record_alloc(sizeof *cache);
    }
    if (cache) {
        memset(cache, 0, offsetof(struct cache, storage));
        list_push(&registry.caches, &cache->link);
        registry.threads[oct_thread.arena]++;
    }
    lock_release(&registry.lock);
    return cache;
}

struct cache *oct_cache_warm_up(void)
{
    if (LIKELY(oct_thread.cache != &oct_no_cache))
        return oct_thread.cache;
    if (oct_thread.slow_calls == NEVER_AGAIN || oct_thread.holds_all_locks ||
        ++oct_thread.slow_calls < WARM_UP_CALLS)
        return NULL;
    oct_thread.slow_calls = 0;

    struct cache *cache = new_cache();
    if (!cache)
        return NULL;
    oct_thread.cache = cache; /* first, for pthread_setspecific may allocate */
    oct_thread.may_be_favoured = oct_os_has_barrier(); /* since it will renounce as it exits */
    if (pthread_setspecific(registry.exit_key, cache) == 0)
        return cache;
    thread_exits(cache);
    return NULL;
}

static struct stack *ready_stack(struct cache *cache, unsigned shift)
{
    if (!cache->stacks[shift]) {
        struct stack *stack = &cache->storage[cache->stacks_in_use++];

        cache->stacks[shift] = memset(stack, 0, sizeof *stack);
        cache->bounds[shift] = (uintptr_t)1 << (ADDRESS_BITS - shift);
    }
    return cache->stacks[shift];
}

static void tune(struct cache *cache, unsigned shift, size_t limit, uintptr_t lead)
{
    cache->stacks[shift]->limit = limit;
    cache->stacks[shift]->lead = lead;
    cache->plain_limits[shift] = lead ? 0 : limit;
}

/* A stack's limit doubles each time that it runs empty or full. */
static size_t wider_limit(const struct stack *stack, unsigned shift)
{
    return min_size((size_t)2 << floor_log2(stack->limit | FIRST_LIMIT / 2),
                    min_size(STACK_SLOTS, STACK_BYTES >> shift));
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
        stack->narrowing = false;
        tune(cache, shift, wider_limit(stack, shift), 0);
        cache->counts[shift] = oct_arena_refill(shift, stack_slots(stack), stack->limit / 2);
    }
    cache_pop(shift, &block);

    /* While small blocks make the arena grow, no large ones should lie idle. */
    if (cache->drains_seen != PEEK(this_arena()->drains)) {
        cache->drains_seen = PEEK(this_arena()->drains);
        oct_run_cache_empty(&cache->runs);
    }
    return block;
}

/* Programs tend to free a structure in the order that they built it, or the reverse, and to read
 * each node first. The processor does not fetch ahead through several classes at once, nor where a
 * block skips a cache line. So when the frees in a full stack trend one way, free does that. */
static uintptr_t lead_of(void *const *slots, size_t count, unsigned shift)
{
    size_t stride = count / TREND_SAMPLES, near = TREND_SPREAD * stride << shift;
    int trend = 0;

    for (size_t i = stride; class_size(shift) <= LARGEST_NODE && i < count; i += stride)
        trend += (distance(slots[i - stride], slots[i]) < near) -
                 (distance(slots[i], slots[i - stride]) < near);
    if (abs(trend) <= TREND_SAMPLES / 3)
        return 0;
    return trend > 0 ? LEAD_BLOCKS << shift : -(LEAD_BLOCKS << shift);
}

/* Passes on the older half of a full stack. If even the depot is full, the heap is shrinking, and
 * the thread may soon sleep. Scattered blocks would then pin a segment each, so where there are
 * more threads than arenas, each keeps fewer. */
static void flush(struct cache *cache, unsigned shift)
{
    struct stack *stack = cache->stacks[shift];
    void **slots = stack_slots(stack);
    void *older[STACK_SLOTS / 2];
    size_t half = stack->limit / 2;
    uintptr_t lead = lead_of(slots, stack->limit, shift);
    bool narrows = stack->narrowing && !lead && half >= FIRST_LIMIT;

    tune(cache, shift, narrows ? half : stack->limit, lead);
    memcpy(older, slots, half * sizeof *slots);
    memcpy(slots, slots + half, half * sizeof *slots);
    memset(slots + half, 0, half * sizeof *slots);
    for (size_t i = 0; i < RECENT_FREES; i++)
        stack->recent[i] = (uint16_t)(stack->recent[i] - half) % STACK_SLOTS;
    cache->counts[shift] = half;
    stack->narrowing =
        !oct_arena_flush(shift, older, half) && PEEK(registry.threads[oct_thread.arena]) > 1;
}

static bool is_in_bitmap(const void *block, unsigned shift)
{
    struct span *segment = oct_map_lock_span(block);
    bool is_free =
        !segment || segment->shift != shift || segment_is_free(segment, block_index(block, shift));

    if (segment)
        lock_release(PEEK(segment->guard));
    return is_free;
}

bool oct_cache_free(void *block, unsigned shift)
{
    struct cache *cache = oct_cache_warm_up();

    if (!cache || (!cache->stacks[shift] && cache->handed_blocks++ < HANDED_BLOCKS)) {
        oct_arena_give(shift, &block, 1);
        return true;
    }

    struct stack *stack = ready_stack(cache, shift);
    if (!cache_vouches_for(block, shift))
        return false;

    /* A stack that begins with frees opens a slot at a time: the frees before them went to the
     * bitmaps, and the quick path would not see one of those repeated. */
    if (stack->limit < FIRST_LIMIT) {
        if (is_in_bitmap(block, shift))
            return false;
        tune(cache, shift, stack->limit + 1, 0);
    }
    if (cache->counts[shift] == stack->limit && !stack->narrowing)
        tune(cache, shift, wider_limit(stack, shift), 0);
    while (cache->counts[shift] == stack->limit)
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

void *oct_cache_take_between(unsigned shift, const char *start, const char *end)
{
    void **slot = slot_between(shift, start, distance(start, end));
    void *top = NULL;

    if (!slot)
        return NULL;

    void *block = *slot;
    cache_pop(shift, &top);
    if (top != block)
        *slot = top;
    return block;
}

void *oct_cache_take_large(size_t size, size_t capacity)
{
    struct cache *cache = oct_cache_warm_up();
    void *block = cache ? run_cache_take(&cache->runs, size, capacity) : NULL;

    return block || !cache ? block : oct_run_cache_miss(&cache->runs, size, capacity);
}

void oct_cache_free_large(struct span *span)
{
    struct cache *cache = oct_cache_warm_up();

    if (!cache)
        oct_arena_give_large(span);
    else if (!run_cache_keep(&cache->runs, span))
        oct_run_cache_overflow(&cache->runs, span);
}

void oct_cache_each(cache_visitor *visit, void *context)
{
    for (struct link *link = registry.caches; link; link = link->next)
        visit(CONTAINER_OF(link, struct cache, link), context);
}

struct lock *oct_cache_list_lock(void)
{
    return &registry.lock;
}

void oct_cache_forget_others(void)
{
    registry.caches = NULL;
    memset(registry.threads, 0, sizeof registry.threads);
    if (oct_thread.cache != &oct_no_cache) {
        list_push(&registry.caches, &oct_thread.cache->link);
        registry.threads[oct_thread.arena] = 1;
    }
}
