/* Each thread's cache and arena, from its first calls to its end. */
#include "cache.h"

#include "base/check_hooks.h"
#include "base/profile_hooks.h"
#include "meta.h"

#include <string.h>

#define NEVER_AGAIN UINT8_MAX

#define FIRST_SWEEP 32 /* caches */

struct cache oct_no_cache;
OCT_THREAD_LOCAL struct thread oct_threads = {.cache = &oct_no_cache, .front = &oct_no_cache};

static struct {
    struct lock lock;
    struct link *caches;
    size_t count;
    size_t swept; /* the least that `count` has been since the last sweep */
    bool hears_of_exits;
} registry;

/* The live large blocks that no cache counts. */
static atomic_size_t uncached_blocks, uncached_bytes;

static struct cache *cache_of_link(struct link *link)
{
    return CONTAINER_OF(link, struct cache, link);
}

static void count_uncached(struct large_count count)
{
    atomic_fetch_add_explicit(&uncached_blocks, count.blocks, memory_order_relaxed);
    atomic_fetch_add_explicit(&uncached_bytes, count.bytes, memory_order_relaxed);
}

void oct_cache_count_large(size_t blocks, size_t bytes)
{
    struct cache *cache = oct_thread.cache;

    if (cache == &oct_no_cache) {
        count_uncached((struct large_count){blocks, bytes});
        return;
    }
    cache->large.live.blocks += blocks;
    cache->large.live.bytes += bytes;
}

__attribute__((no_sanitize("thread"))) struct large_count oct_cache_large_total(void)
{
    struct large_count total = {load_relaxed(uncached_blocks), load_relaxed(uncached_bytes)};

    for (struct link *link = registry.caches; link; link = link->next) {
        const volatile struct large_count *live = &cache_of_link(link)->large.live;

        total.blocks += live->blocks;
        total.bytes += live->bytes;
    }

    /* A thread may have been seen to free what another was not yet seen to allocate. */
    return total.blocks > SIZE_MAX / 2 || total.bytes > SIZE_MAX - GRANULE * MIB
               ? (struct large_count){0}
               : total;
}

/* The least busy arena; a new one if all are in use and there are processors enough. */
static unsigned choose_arena(void)
{
    unsigned count = load_relaxed(oct_arena_count), best = 0;

    for (unsigned arena = 1; arena < count; arena++)
        if (oct_arenas[arena].threads < oct_arenas[best].threads)
            best = arena;
    if (oct_arenas[best].threads == 0 || count == MAX_ARENAS ||
        (count >= 4 && count >= 2 * oct_os_processors() + 2))
        return best;
    oct_hooks.arena_opens(count);
    atomic_store(&oct_arena_count, count + 1);
    return count;
}

static void unlist(struct cache *cache)
{
    list_remove(&cache->link);
    registry.swept = min_size(registry.swept, --registry.count);
    oct_arenas[cache->arena].threads--;
    count_uncached(cache->large.live);
}

/* Leaves this thread without its cache. */
static void close_cache(void)
{
    struct cache *cache = oct_thread.cache;

    if (OCT_CHECKING)
        oct_checked_cache_closes();
    oct_cache_empty();
    oct_thread.cache = oct_thread.front = &oct_no_cache;
    oct_thread.bias = NULL;
    if (cache->bias.was_used)
        oct_hooks.each_biased_lock(oct_lock_renounce, &cache->bias);
    lock_acquire(&registry.lock);
    unlist(cache);
    lock_release(&registry.lock);
    oct_meta_free(cache);
}

/* Later destructors, and libc itself, may still call: they go to the arenas directly. */
static void thread_exits(void)
{
    oct_thread.slow_calls = NEVER_AGAIN;
    if (oct_thread.cache == &oct_no_cache)
        return;
    close_cache();
    oct_cache_finish();
    if (OCT_CHECKING)
        oct_checked_thread_exits();
}

/* Returns a chain, through `next_orphan`, of the caches whose threads have ended. It looks each
 * time that their number has doubled. */
static struct cache *find_orphans(void)
{
    struct cache *orphans = NULL;

    lock_acquire(&registry.lock);
    if (registry.count >= 2 * registry.swept + FIRST_SWEEP) {
        registry.swept = registry.count;
        for (struct link *link = registry.caches; link; link = link->next) {
            struct cache *cache = cache_of_link(link);

            if (oct_os_thread_has_ended(cache->owner)) {
                cache->owner = (struct thread_id){0};
                cache->next_orphan = orphans;
                orphans = cache;
            }
        }
    }
    lock_release(&registry.lock);
    return orphans;
}

/* No destructor runs for a cache that a thread opens in its last round of destructors, or in the
 * frees that libc makes after that. So a thread that has no cache yet closes those. */
static void close_orphans(void)
{
    for (struct cache *cache = find_orphans(), *next; cache; cache = next) {
        next = cache->next_orphan;
        oct_thread.cache = cache;
        close_cache();
    }
}

static struct cache *open_cache(void)
{
    struct thread_id owner = oct_os_thread_id();
    struct cache *cache = NULL;

    lock_acquire(&registry.lock);
    if (registry.hears_of_exits) {
        oct_thread.arena = (uint8_t)choose_arena();
        cache = oct_meta_calloc(sizeof *cache);
    }
    if (cache) {
        cache->arena = oct_thread.arena;
        cache->realloc_slack = cache_realloc_slack();
        cache->owner = owner;
        list_push(&registry.caches, &cache->link);
        registry.count++;
        this_arena()->threads++;
    }
    lock_release(&registry.lock);
    return cache;
}

void oct_cache_prepare(void)
{
    registry.hears_of_exits = oct_os_watch_threads(thread_exits);
}

struct cache *oct_cache_warm_up(void)
{
    if (LIKELY(oct_thread.cache != &oct_no_cache))
        return oct_thread.cache;
    if (oct_thread.slow_calls == NEVER_AGAIN || oct_thread.holds_all_locks ||
        ++oct_thread.slow_calls < WARM_UP_CALLS)
        return NULL;
    oct_thread.slow_calls = 0;
    close_orphans();

    struct cache *cache = open_cache();
    if (!cache)
        return NULL;
    oct_thread.cache = cache; /* first, for the watch may allocate */
    oct_thread.front = is_profiling() ? &oct_no_cache : cache;
    oct_thread.bias = &cache->bias;
    if (oct_os_watch_this_thread())
        return cache;
    thread_exits();
    return NULL;
}

void oct_cache_each(cache_visitor *visit, void *context)
{
    for (struct link *link = registry.caches; link; link = link->next)
        visit(cache_of_link(link), context);
}

struct lock *oct_cache_list_lock(void)
{
    return &registry.lock;
}

void oct_cache_forget_others(void)
{
    for (struct link *link = registry.caches, *next; link; link = next) {
        struct cache *cache = cache_of_link(link);

        next = link->next;
        if (cache == oct_thread.cache) {
            cache->owner = oct_os_thread_id();
        } else {
            unlist(cache);
            oct_budget_grant(&cache->granted, 0);
#if OCT_CHECKING
            oct_budget_grant(&cache->quarantine.granted, 0);
#endif
        }
    }
}
