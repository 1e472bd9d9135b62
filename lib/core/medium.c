/* Medium blocks in their slabs. */
#include "medium.h"

struct span *oct_medium_new_slab(struct arena *arena, unsigned size_class)
{
    const struct size_class *class = &oct_classes[size_class];
    struct want want = {.size = slab_size(size_class)};
    struct span *slab = oct_arena_take(arena, &want);
    size_t left_over = want.size - (size_t)(class->blocks - 1) * class->stride - class->size;

    if (!slab)
        return NULL;
    slab->colour = arena_colour(arena, min_size(left_over, 4 * KIB) / CACHE_LINE);
    for (size_t offset = 0; offset < slab->size; offset += SEGMENT_SIZE) {
        store_relaxed(span_at(slab->start + offset)->block, NULL);
        store_relaxed(span_at(slab->start + offset)->capacity, 0);
    }
    oct_slab_open(&arena->bins[size_class], slab, size_class);
    oct_slab_publish(slab, KIND_LARGE, &arena->pool.lock);
    arena->slab_bytes += slab->size;
    return slab;
}

struct span *oct_medium_take(struct arena *arena, unsigned size_class, bool *zeroed)
{
    struct span *slab = oct_arena_open_slab(arena, size_class);

    if (!slab)
        return NULL;

    char *block = slab_block(slab, slab_take(&arena->bins[size_class], slab));
    struct span *large = span_at(block);

    large->pool = slab->pool;
    large->room = oct_classes[size_class].size;
    store_relaxed(large->block, block);
    arena->slab_used_bytes += large->room;
    *zeroed = slab->zeroed;
    return large;
}

void oct_medium_give(struct arena *arena, struct span *large)
{
    struct span *slab = span_at(large->start);

    slab->zeroed = false;
    slab_give(&arena->bins[slab->size_class], slab, slab_index(slab, load_relaxed(large->block)));
    arena_took_back(arena, slab, large->room);
}
