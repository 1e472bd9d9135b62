/* Tables of master pointers, and telling a handle from any other address. */
#include "master.h"

#include <string.h>

#define MOST_TABLES 0x3FFFFFU

bool octm_add_masters(struct heap *heap, size_t count)
{
    uint32_t place = heap->table_count;
    struct table *tables =
        place < MOST_TABLES ? oct_reallocarray(heap->tables, place + 1, sizeof *tables) : NULL;
    if (!tables)
        return false;
    heap->tables = tables;
    struct master *masters =
        oct_exact_alloc(heap->engine, count * MASTER_SIZE, OCT_FAMILY_MASTERS, 0);
    if (!masters)
        return false;

    /* They join the front of the queue, ahead of any that a stale handle may still name. */
    uint32_t first = number_of(heap, masters), last = first + (uint32_t)count - 1;
    for (uint32_t number = first; number <= last; number++)
        masters[number - first] = (struct master){
            .next_free = number < last ? number + 1 : heap->first_free,
            .table = place & MOST_TABLES,
        };
    if (!heap->first_free)
        heap->last_free = last;
    heap->first_free = first;
    uint32_t preceding = place ? tables[place - 1].preceding + tables[place - 1].count : 0;
    tables[heap->table_count++] = (struct table){first, (uint32_t)count, preceding};
    note_change(heap);
    return true;
}

struct heap *octm_measured_heap(enum heap_name name)
{
    struct heap *heap = octm_heap(name);
    if (heap && heap->table_count == 0 && is_standard(heap))
        octm_add_masters(heap, more_masters(heap));
    return heap;
}

struct handle octm_look_up(Handle address)
{
    struct heap *heap = octm_heap_of(address);
    struct oct_block block;
    /* Guard pages leave parts of a checked heap unreadable. */
    if (!heap || (octm_checking && !oct_zone_block_at(heap->engine, address, &block)))
        return NO_HANDLE;
    return (struct handle){heap, as_master(heap, address)};
}

OSErr octm_find_anywhere(Handle address, struct handle *handle)
{
    if (!address)
        return nilHandleErr;
    *handle = octm_look_up(address);
    if (!handle->master)
        return memWZErr;
    if (handle->master->state & LIVE)
        return noErr;
    report(OCT_ERROR_USE_AFTER_FREE, address, "a handle was used after DisposeHandle");
    return memWZErr;
}

struct handle octm_recover(const void *data)
{
    struct heap *heap = octm_heap_of(data);
    unsigned number;
    if (heap && oct_exact_size(heap->engine, data, OCT_FAMILY_HANDLE, &number) != OCT_NO_SIZE &&
        master_at(heap, number)->data == data)
        return (struct handle){heap, master_at(heap, number)};
    return NO_HANDLE;
}

void octm_drop_block(struct handle handle)
{
    struct master *master = handle.master;
    Ptr data = master->data;
    if (data && *octm_scrambling)
        memset(data, POISON, master->size);
    set_block(master, NULL, 0);
    set_state(handle, master->state & (LIVE | SHIELDED));
    if (data)
        oct_exact_free(handle.heap->engine, data, OCT_FAMILY_HANDLE);
    note_change(handle.heap);
}
