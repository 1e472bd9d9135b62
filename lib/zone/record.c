/* Memory for the records of zones. A power of two would double the cost of a tiny child, so they
 * are cut to whole cache lines, from chunks of a segment. */
#include "core/arena.h"
#include "core/meta.h"
#include "tree.h"

#define SIZE_LIMIT ((ZONE_RECORD + INLINE_EXTRA) / CACHE_LINE + 2)

/* Takes the chunk's first cache line. */
struct chunk {
    struct link link; /* among those with room */
    uint64_t free_bits, all_bits;
    uint16_t size;
    uint8_t arena;
};

static struct {
    _Alignas(CACHE_LINE) struct lock lock;
    struct link *open[SIZE_LIMIT];
} stores[MAX_ARENAS];

static struct chunk *chunk_of(const void *address)
{
    return (struct chunk *)(void *)align_down(address, SEGMENT_SIZE);
}

static bool add_chunk(struct link **open, size_t size)
{
    struct chunk *chunk = oct_meta_alloc_zone(SEGMENT_SIZE);
    uint64_t all = UINT64_MAX >> excess(WORD_BITS, (SEGMENT_SIZE - CACHE_LINE) / size);

    if (!chunk)
        return false;
    *chunk = (struct chunk){
        .free_bits = all, .all_bits = all, .size = (uint16_t)size, .arena = oct_thread.arena};
    list_push(open, &chunk->link);
    return true;
}

oct_zone *oct_record_take(size_t extra)
{
    size_t size = round_up(ZONE_RECORD + extra, CACHE_LINE);
    struct link **open = &stores[oct_thread.arena].open[size / CACHE_LINE];
    char *record = NULL;

    lock_acquire(&stores[oct_thread.arena].lock);
    if (*open || add_chunk(open, size)) {
        struct chunk *chunk = chunk_of(*open);

        record = (char *)chunk + CACHE_LINE + lowest_bit(chunk->free_bits) * size;
        chunk->free_bits &= chunk->free_bits - 1;
        if (chunk->free_bits == 0)
            list_remove(&chunk->link);
    }
    lock_release(&stores[oct_thread.arena].lock);
    return (oct_zone *)(void *)record;
}

void oct_record_give(oct_zone *zone)
{
    if (!zone)
        return;

    struct chunk *chunk = chunk_of(zone);
    struct lock *lock = &stores[chunk->arena].lock;
    struct link **open = &stores[chunk->arena].open[chunk->size / CACHE_LINE];
    lock_acquire(lock);
    if (chunk->free_bits == 0)
        list_push(open, &chunk->link);
    chunk->free_bits |= bit_mask((distance(chunk, zone) - CACHE_LINE) / chunk->size);
    if (chunk->free_bits == chunk->all_bits && (*open)->next) {
        list_remove(&chunk->link);
        oct_meta_free(chunk);
    }
    lock_release(lock);
}

size_t oct_record_extra(const oct_zone *zone)
{
    return chunk_of(zone)->size - ZONE_RECORD;
}

void oct_record_each_lock(lock_action *action, void *context)
{
    for (unsigned arena = 0; arena < load_relaxed(oct_arena_count); arena++)
        action(&stores[arena].lock, context);
}
