/* Taking and giving one sample at a time. */
#include "sample_slab.h"

#include "tick.h"

void *oct_sample_slab_take(unsigned size_class)
{
    struct arena *arena = this_arena();
    char *block = NULL;

    arena_lock(arena);
    struct span *slab = oct_arena_open_sample_slab(arena, size_class);
    if (slab) {
        block = slab_block(slab, slab_take(sample_bin(arena, size_class), slab));
        arena->slab_used_bytes += oct_classes[size_class].size;
    }
    oct_arena_unlock(arena);
    tick_if_due();
    return block;
}

/* Most samples die young, so the last slab with room stays open even when it is empty. */
void oct_sample_slab_give(struct span *slab, const void *block)
{
    struct arena *arena = arena_of(slab);
    struct bin *bin = sample_bin(arena, slab->size_class);

    slab_give(bin, slab, slab_index(slab, block));
    arena_count_back(arena, oct_classes[slab->size_class].size);
    if (slab->used == 0 && (bin->open->next || bin->swept))
        oct_arena_close_slab(arena, slab);
    oct_arena_unlock(arena);
    tick_if_due();
}
