/* A thread's cache, from its first calls to its exit. */
#include "cache.h"

#include "base/check_hooks.h"
#include "meta.h"
#include "os/os.h"

#include <pthread.h>
#include <string.h>

#define NEVER_AGAIN UINT8_MAX

struct cache oct_no_cache;
_Thread_local struct thread oct_thread = {.cache = &oct_no_cache};

static struct {
    struct lock lock;
    struct link *caches;
    unsigned most_arenas; /* 0 until it matters */
    bool has_key;
    pthread_key_t exit_key;
} registry;

/* The least busy arena; a new one if all are in use and there are processors enough. */
static unsigned choose_arena(void)
{
    unsigned count = load_relaxed(oct_arena_count), best = 0;

    for (unsigned arena = 1; arena < count; arena++)
        if (oct_arenas[arena].threads < oct_arenas[best].threads)
            best = arena;
    if (oct_arenas[best].threads == 0)
        return best;
    if (registry.most_arenas == 0)
        registry.most_arenas = (unsigned)min_size(2 * oct_os_processors() + 2, MAX_ARENAS);
    if (count == registry.most_arenas)
        return best;
    oct_hooks.arena_opens(count);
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
    oct_large_cache_empty(&cache->runs);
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
    oct_thread.bias = NULL;
    if (cache->bias.was_used)
        oct_hooks.each_biased_lock(oct_lock_renounce, &cache->bias);
    lock_acquire(&registry.lock);
    list_remove(&cache->link);
    this_arena()->threads--;
    lock_release(&registry.lock);
    oct_meta_free(cache);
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
        cache = oct_meta_alloc(sizeof *cache);
    }
    if (cache) {
        memset(cache, 0, offsetof(struct cache, storage));
        list_push(&registry.caches, &cache->link);
        this_arena()->threads++;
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
    oct_thread.bias = &cache->bias;
    if (pthread_setspecific(registry.exit_key, cache) == 0)
        return cache;
    thread_exits(cache);
    return NULL;
}

void *oct_cache_take_large(size_t size, size_t capacity)
{
    struct cache *cache = oct_cache_warm_up();
    void *block = cache ? large_cache_take(&cache->runs, size, capacity) : NULL;

    return block || !cache ? block : oct_large_cache_miss(&cache->runs, size, capacity);
}

void oct_cache_free_large(struct span *span)
{
    struct cache *cache = oct_cache_warm_up();

    if (!cache)
        oct_arena_give_large(span);
    else if (!large_cache_keep(&cache->runs, span))
        oct_large_cache_overflow(&cache->runs, span);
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
    for (unsigned arena = 0; arena < load_relaxed(oct_arena_count); arena++)
        oct_arenas[arena].threads = 0;
    if (oct_thread.cache != &oct_no_cache) {
        list_push(&registry.caches, &oct_thread.cache->link);
        this_arena()->threads = 1;
    }
}
