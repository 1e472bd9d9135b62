/* Chooses handles to purge, and purges them. */
#include "purge.h"

/* The handle that this thread's purge procedure is looking at. */
static OCT_THREAD_LOCAL struct master *masters_being_purged;
#define being_purged OCT_OWN(masters_being_purged)

bool octm_is_purging_elsewhere(const struct master *master)
{
    return (master->state & PURGING) && master != being_purged;
}

/* Whether a purge that has called back still has its handle to empty. */
static bool is_under_way(struct handle handle, unsigned generation)
{
    return handle.heap->generation == generation && (handle.master->state & PURGING);
}

static void tell_procedure(struct handle handle)
{
    PurgeUPP procedure = handle.heap->zone->purgeProc;
    if (procedure) {
        const void *caller = step_out();
        octm_call_purge(procedure, &handle.master->data);
        step_in(caller);
    }
}

static bool owner_objects(struct handle handle)
{
    struct ownership ownership = octm_ownership(handle);
    if (!ownership.owner || !ownership.owner->purging)
        return false;
    const void *caller = step_out();
    bool objects = ownership.owner->purging(&handle.master->data, ownership.word);
    step_in(caller);
    return objects;
}

/* If another thread cut the handle short meanwhile, the end of the block can go now. */
static void spare(struct handle handle)
{
    struct master *master = handle.master;
    size_t size = oct_exact_size(handle.heap->engine, master->data, OCT_FAMILY_HANDLE, NULL);
    if (size != OCT_NO_SIZE && size > master->size)
        octm_trim_block(handle);
    set_state(handle, master->state & ~(unsigned)(PURGING | SPARED));
}

bool octm_purge(struct handle handle)
{
    struct master *master = handle.master, *outer = being_purged;
    if (octm_is_purging_elsewhere(master)) {
        master->state &= (uint8_t)~SPARED;
        return true;
    }
    if (!(master->state & PURGING)) {
        unsigned generation = handle.heap->generation;
        store_state(handle, master->state | PURGING);
        being_purged = master;
        tell_procedure(handle);
        bool kept = is_under_way(handle, generation) && owner_objects(handle);
        being_purged = outer;

        if (!is_under_way(handle, generation))
            return true;
        if ((kept || (master->state & SPARED)) && !master->doomed) {
            spare(handle);
            return false;
        }
    }
    if (master->doomed)
        octm_end_handle(handle);
    else
        octm_drop_block(handle);
    return true;
}

/* Purges the handle that has waited longest, unless it is in use or one of those two. Returns false
 * if the zone has ended. */
static bool purge_next(struct heap *heap, const struct master *first, const struct master *second)
{
    unsigned generation = heap->generation;
    struct handle handle = {heap, octm_next_purgeable(heap)};
    if (!handle.master)
        return true;
    if (handle.master != first && handle.master != second && may_purge(handle.master))
        octm_purge(handle);
    else
        octm_queue_purgeable(handle);
    return heap->generation == generation;
}

bool octm_purge_until(struct heap *heap, size_t needed, bool (*is_done)(void *), void *context)
{
    /* Asking may take a pass over the heap, so after many refusals it is done less often. */
    size_t refused = 0, next_question = 0;
    for (uint32_t left = heap->purgeable; left > 0 && heap->purgeable > 0; left--) {
        if (!purge_next(heap, NULL, NULL))
            return false;
        if ((size_t)octm_free_bytes(heap) < needed || refused++ < next_question)
            continue;
        if (is_done(context))
            return true;
        next_question = refused + refused / 8;
    }
    return refused > 0 && is_done(context);
}

static void purge_all_but(struct heap *heap, const struct master *first,
                          const struct master *second)
{
    for (uint32_t left = heap->purgeable; left > 0 && purge_next(heap, first, second); left--)
        continue;
}

void octm_purge_all(struct heap *heap)
{
    purge_all_but(heap, NULL, NULL);
}

void octm_stir(struct master *placed, struct master *source)
{
    if (*octm_purging_always && !being_purged) {
        octm_end_lost_buffers();
        for (size_t i = 0; i < heap_count(); i++)
            if (heap_at(i))
                purge_all_but(heap_at(i), placed, source);
    }
    if (*octm_scrambling)
        octm_scramble(placed);
}
