/* A slab with a free block is in its bin's `open` list; or, from a purge until one of its blocks is
 * next freed, in its arena's `purged_slabs`. */
#include "medium.h"

#include "page/resident.h"

static struct link **purged_list(struct arena *arena, unsigned size_class)
{
    return &arena->purged_slabs[size_class - FIRST_MEDIUM_CLASS];
}

static size_t size_of_blocks(const struct span *slab, uint64_t blocks)
{
    return count_bits(blocks) * oct_classes[slab->size_class].size;
}

static struct span *open_slab(struct arena *arena, unsigned size_class)
{
    const struct size_class *class = &oct_classes[size_class];
    struct want want = {.size = slab_size(size_class)};
    struct span *slab = oct_arena_take(arena, &want);
    size_t left_over = want.size - (size_t)(class->blocks - 1) * class->stride - class->size;

    if (!slab)
        return NULL;
    slab->zeroed = want.dirty_bytes == 0;
    slab->purged = 0;
    slab->colour = arena_colour(arena, min_size(left_over, 4 * KIB) / CACHE_LINE);
    for (size_t offset = 0; offset < slab->size; offset += SEGMENT_SIZE) {
        store_relaxed(span_at(slab->start + offset)->block, NULL);
        store_relaxed(span_at(slab->start + offset)->capacity, 0);
    }
    oct_slab_open(&arena->bins[size_class], slab, size_class);
    oct_slab_publish(slab, KIND_LARGE, &arena->pool.lock);
    arena->large_bytes += slab->size;
    arena->medium_free_bytes += size_of_blocks(slab, slab->medium_bits);
    return slab;
}

/* Counts purged blocks of a slab as resident again. */
static void unpurge(struct arena *arena, struct span *slab, uint64_t blocks)
{
    blocks &= slab->purged;
    if (UNLIKELY(blocks)) {
        slab->purged &= (uint8_t)~blocks;
        arena->medium_purged_bytes -= size_of_blocks(slab, blocks);
        oct_resident_add(size_of_blocks(slab, blocks));
    }
}

struct span *oct_medium_take(struct arena *arena, unsigned size_class, bool *zeroed)
{
    struct bin *bin = &arena->bins[size_class];
    struct link *link = bin->open ? bin->open : *purged_list(arena, size_class);
    struct span *slab = link ? span_of_link(link) : open_slab(arena, size_class);
    size_t size = oct_classes[size_class].size;

    if (!slab || (slab->purged && !oct_resident_allows(size)))
        return NULL;

    size_t index = slab_take(bin, slab);
    char *block = slab_block(slab, index);
    struct span *large = span_at(block);

    if (UNLIKELY(slab->purged & bit_mask(index)))
        oct_os_populate_if_locked(block, size);
    unpurge(arena, slab, bit_mask(index));
    arena->medium_free_bytes -= size;
    large->pool = slab->pool;
    large->room = size;
    store_relaxed(large->block, block);
    *zeroed = slab->zeroed;
    return large;
}

void oct_medium_give(struct arena *arena, struct span *large)
{
    struct span *slab = span_at(large->start);
    struct bin *bin = &arena->bins[slab->size_class];

    slab->zeroed = false;
    slab_give(bin, slab, slab_index(slab, load_relaxed(large->block)));
    arena->medium_free_bytes += large->room;
    if (slab->used > 0) {
        if (UNLIKELY(slab->purged))
            list_move(&bin->open, &slab->link);
        return;
    }
    if (UNLIKELY(slab->purged))
        oct_os_populate_if_locked(slab->start, slab->size);
    unpurge(arena, slab, slab->purged);
    arena->medium_free_bytes -= size_of_blocks(slab, slab->medium_bits);
    arena->large_bytes -= slab->size;
    slab_close(bin, slab);
    oct_pool_give(slab);
}

/* The pages that a free block shares with a live one stay, though they count as gone. So do those
 * of a purge that fails: it would fail again. */
static size_t purge_slab(struct arena *arena, struct span *slab)
{
    size_t bytes = size_of_blocks(slab, slab->medium_bits & ~(uint64_t)slab->purged);

    oct_slab_purge(slab);
    slab->purged = (uint8_t)slab->medium_bits;
    list_move(purged_list(arena, slab->size_class), &slab->link);
    arena->medium_purged_bytes += bytes;
    oct_resident_subtract(bytes);
    return bytes;
}

size_t oct_medium_purge(struct arena *arena, size_t bytes)
{
    for (struct bin *bin = &arena->bins[CLASS_LIMIT - 1]; bin >= &arena->bins[FIRST_MEDIUM_CLASS];
         bin--)
        while (bytes > 0 && bin->open)
            bytes = excess(bytes, purge_slab(arena, span_of_link(bin->open)));
    return bytes;
}
