/* Finding any block from its address, and freeing it. */
#include "block.h"

#include "base/profile_hooks.h"
#include "core/cache.h"
#include "core/sample_slab.h"
#include "core/small.h"

enum finding oct_block_locate(struct span *span, const void *address, struct block *block)
{
    unsigned kind = kind_at(span->start);

    if (span->zone)
        return oct_zones_locate(span, address, block);
    *block = (struct block){.start = span->start, .span = span};
    if (kind == KIND_META || kind == KIND_HELD)
        return FOUND_FREE;

    size_t index = span->size_class ? slab_index(span, address) : 0;
    if (span->size_class && index >= oct_classes[span->size_class].blocks)
        return FOUND_FREE;
    block->start = slab_block(span, index);
    if (kind == KIND_LARGE) {
        block->span = span_at(block->start);
        block->capacity = load_relaxed(block->span->capacity);
    } else if (!slab_is_free(span, index)) {
        block->capacity = oct_classes[span->size_class].size;
    }
    block->footprint = block->capacity;
    if (distance(block->start, address) >= block->capacity)
        return FOUND_FREE;
    return block->start == address ? FOUND_LIVE : FOUND_INSIDE;
}

struct lock *oct_block_lock(oct_zone *zone, const void *address, struct block *block,
                            enum finding *finding)
{
    struct lock *lock = zone ? oct_zones_lock_buffer(zone, address, block, finding) : NULL;

    if (lock)
        return lock;

    struct span *span = oct_map_lock_span(address);
    if (!span) {
        *block = (struct block){0};
        *finding = FOUND_NOTHING;
        return NULL;
    }
    *finding = oct_block_locate(span, address, block);
    return load_relaxed(span->lock);
}

/* A large block of the default zone that starts at `address`: its owner needs no lock. */
static bool find_plain_large(const void *address, struct block *block)
{
    struct span *span = large_at(address, kind_at(address));
    size_t capacity = span ? load_relaxed(span->capacity) : 0;

    if (capacity > 0)
        *block = (struct block){
            .start = (char *)address, .capacity = capacity, .footprint = capacity, .span = span};
    return capacity > 0;
}

/* As oct_block_lock, but takes no lock where none is needed. */
static struct lock *find(oct_zone *zone, const void *address, struct block *block,
                         enum finding *finding)
{
    *finding = FOUND_LIVE;
    return find_plain_large(address, block) ? NULL : oct_block_lock(zone, address, block, finding);
}

enum finding oct_block_find(oct_zone *zone, const void *address, struct block *block)
{
    enum finding finding;

    lock_switch(find(zone, address, block, &finding), NULL);
    return finding;
}

static bool is_cached(const struct block *block)
{
    unsigned kind = kind_at(block->start);

    if (block->zone || !is_small_class(kind))
        return false;

    bool cached = oct_magazine_holds(&oct_thread.cache->magazines[kind], block->start) ||
                  oct_small_is_free(block->start, kind);
    oct_cache_finish();
    return cached;
}

/* The block need not be the caller's, so its zone and its note may go as soon as the lock does. */
bool oct_block_look_up(oct_zone *zone, const void *address, struct oct_block *result)
{
    struct block block;
    enum finding finding;
    struct lock *lock = find(zone, address, &block, &finding);
    struct oct_block found =
        finding <= FOUND_INSIDE ? oct_block_describe(&block) : (struct oct_block){0};

    lock_switch(lock, NULL);
    if (!found.start || is_cached(&block))
        return false;
    *result = found;
    return true;
}

enum finding oct_block_free(oct_zone *zone, void *address)
{
    unsigned kind = kind_at(address);
    struct block block;
    enum finding finding;

    if (is_small_class(kind) && is_mappable(address) &&
        divide(address, oct_classes[kind].reciprocal).is_exact)
        return oct_cache_free(address, kind) ? FOUND_LIVE : FOUND_FREE;
    if (find_plain_large(address, &block)) {
        if (is_profiling())
            oct_profile_freed(address);
        oct_cache_free_large(block.span);
        return FOUND_LIVE;
    }

    struct lock *lock = oct_block_lock(zone, address, &block, &finding);
    if (is_profiling() && finding == FOUND_LIVE && !block.zone &&
        kind_at(address) == KIND_SAMPLES) {
        oct_profile_freed(address);
        oct_sample_slab_give(block.span, address);
        return FOUND_LIVE;
    }
    if (finding == FOUND_LIVE && block.zone)
        oct_zones_free(&block);
    lock_switch(lock, NULL);
    return finding;
}
