/* Chooses handles to purge, and purges them. */
#include "purge.h"

/* The handle that this thread's purge procedure is looking at. */
static __thread struct master *being_purged;

/* The purge procedure itself has no veto. */
void octm_lay_claim(struct master *master)
{
    if (master != being_purged)
        master->state |= SPARED;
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
        procedure(&handle.master->data);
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

bool octm_purge(struct handle handle)
{
    struct master *master = handle.master, *outer = being_purged;
    if (!(master->state & PURGING)) {
        unsigned generation = handle.heap->generation;
        master->state |= PURGING;
        being_purged = master;
        tell_procedure(handle);
        bool kept = is_under_way(handle, generation) && owner_objects(handle);
        being_purged = outer;

        if (!is_under_way(handle, generation))
            return true;
        if (kept || (master->state & SPARED)) {
            set_state(handle, master->state & ~(unsigned)(PURGING | SPARED));
            return false;
        }
    }
    octm_drop_block(handle);
    return true;
}

/* The search goes round, so that a handle that was just refilled is the last to go again. */
static struct master *next_purgeable(struct heap *heap)
{
    if (heap->purgeable == 0)
        return NULL;
    for (uint32_t visited = 0; visited <= heap->table_count; visited++) {
        const struct table *table = &heap->tables[heap->purge_table];
        while (heap->purge_slot < table->count) {
            struct master *master = master_at(heap, table->first + heap->purge_slot++);
            if (may_purge(master))
                return master;
        }
        heap->purge_table = (heap->purge_table + 1) % heap->table_count;
        heap->purge_slot = 0;
    }
    return NULL;
}

bool octm_purge_until(struct heap *heap, size_t needed, bool (*is_done)(void *), void *context)
{
    /* Asking may take a pass over the heap, so after many refusals it is done less often. */
    size_t refused = 0, next_question = 0;
    unsigned generation = heap->generation;
    struct master *master;
    for (uint32_t left = heap->purgeable; left > 0 && (master = next_purgeable(heap)); left--) {
        octm_purge((struct handle){heap, master});
        if (heap->generation != generation)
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
    unsigned generation = heap->generation;
    FOR_EACH_MASTER (master, heap) {
        if (master != first && master != second && may_purge(master))
            octm_purge((struct handle){heap, master});
        if (heap->generation != generation)
            return;
    }
}

void octm_purge_all(struct heap *heap)
{
    purge_all_but(heap, NULL, NULL);
}

void octm_stir(struct master *first, struct master *second)
{
    if (*octm_purging_always && !being_purged) {
        octm_end_lost_buffers();
        for (size_t i = 0; i < heap_count(); i++)
            if (heap_at(i) && heap_at(i)->purgeable)
                purge_all_but(heap_at(i), first, second);
    }
    scramble();
}
