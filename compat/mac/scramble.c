/* Moves handles for no reason, so that a stale *h shows at once. The places they leave are kept
 * poisoned for a while; freed at once, they would soon hold plausible data again. */
#include "scramble.h"

#include <string.h>

#define MOST_RETIRED_BLOCKS 8192
#define MOST_RETIRED_BYTES  ((size_t)16 << 20)
#define SMALL_RESERVE       ((size_t)64 << 10)

struct retired_block {
    void *start;
    size_t footprint;
};

static void free_oldest(struct heap *heap, size_t count)
{
    if (count == 0)
        return;
    for (size_t i = 0; i < count; i++) {
        oct_exact_free(heap->engine, heap->retired[i].start, OCT_FAMILY_HANDLE);
        heap->retired_bytes -= heap->retired[i].footprint;
    }
    heap->retired_count -= count;
    memmove(heap->retired, heap->retired + count, heap->retired_count * sizeof *heap->retired);
    note_change(heap);
}

void octm_free_retired(struct heap *heap)
{
    free_oldest(heap, heap->retired_count);
}

/* The checking engine has a quarantine of its own, which also catches the stale access. */
static void retire(struct heap *heap, void *start)
{
    struct oct_block block;
    struct retired_block *retired = NULL;
    if (!(octm_checking && is_standard(heap)) && oct_zone_block_at(heap->engine, start, &block))
        retired = oct_reallocarray(heap->retired, heap->retired_count + 1, sizeof *retired);
    if (!retired) {
        oct_exact_free(heap->engine, start, OCT_FAMILY_HANDLE);
        return;
    }
    heap->retired = retired;
    retired[heap->retired_count++] = (struct retired_block){start, block.footprint};
    heap->retired_bytes += block.footprint;
}

void octm_scramble_handle(struct handle handle)
{
    struct heap *heap = handle.heap;
    struct master *master = handle.master;
    Ptr old = master->data;
    if (!(master->state & LIVE) || !old || !may_move(master))
        return;
    Ptr new = oct_exact_clone(heap->engine, old);
    if (!new && heap->retired_count) {
        octm_free_retired(heap);
        new = oct_exact_clone(heap->engine, old);
    }
    if (!new)
        return;
    set_block(master, new, master->size);
    memset(old, POISON, master->size);
    retire(heap, old);
    note_change(heap);
}

static void scramble_heap(struct heap *heap, const struct master *exempt)
{
    /* Moving handles into a small reserve would trade it for the gaps that they leave. */
    if (heap->reserve <= SMALL_RESERVE && (size_t)octm_free_bytes(heap) <= heap->reserve)
        return;
    heap->reserve = 0;

    size_t earlier = heap->retired_count;
    FOR_EACH_MASTER (master, heap)
        if (master != exempt)
            octm_scramble_handle((struct handle){heap, master});

    bool too_many = heap->retired_count > MOST_RETIRED_BLOCKS ||
                    heap->retired_bytes > MOST_RETIRED_BYTES ||
                    heap->retired_bytes > oct_zone_room(heap->engine);
    if (too_many && earlier < heap->retired_count)
        free_oldest(heap, earlier);
}

void octm_scramble(const struct master *exempt)
{
    octm_end_lost_buffers();
    /* A move can end only zones that come later in the order. */
    for (size_t i = 0; i < heap_count(); i++)
        if (heap_at(i))
            scramble_heap(heap_at(i), exempt);
}
