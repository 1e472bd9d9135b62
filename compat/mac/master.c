/* Tables of master pointers, and telling a handle from any other address. */
#include "master.h"

#include <string.h>

#define MOST_TABLES 0x3FFFFFU

static bool grow_arrays(struct heap *heap, size_t total)
{
    size_t room = 1;
    while (room < total)
        room *= 2;

    uint32_t *links = oct_reallocarray(heap->purge_links, room, sizeof *links);
    if (!links)
        return false;
    heap->purge_links = links;

    uint32_t *ring = oct_reallocarray(NULL, room, sizeof *ring);
    if (!ring)
        return false;
    for (uint32_t i = heap->first_free; i != heap->end_free; i++)
        ring[i & (room - 1)] = *in_ring(heap, i);
    oct_free(heap->free_masters);
    heap->free_masters = ring;
    heap->free_mask = (uint32_t)(room - 1);
    return true;
}

/* Makes room in the heap's records for one more table, with `total` master pointers in all. */
static bool grow_records(struct heap *heap, size_t total)
{
    if (heap->table_count == MOST_TABLES)
        return false;
    if (heap->table_count == heap->table_room) {
        uint32_t room = 2 * heap->table_room + 4;
        struct table *tables = oct_reallocarray(heap->tables, room, sizeof *tables);
        if (!tables)
            return false;
        heap->tables = tables;
        heap->table_room = room;
    }
    return (heap->free_masters && total - 1 <= heap->free_mask) || grow_arrays(heap, total);
}

bool octm_add_masters(struct heap *heap, size_t count)
{
    uint32_t place = heap->table_count;
    uint32_t preceding =
        place ? heap->tables[place - 1].preceding + heap->tables[place - 1].count : 0;
    if (count > heap->capacity / MASTER_SIZE || !grow_records(heap, preceding + count))
        return false;
    struct master *masters = heap_alloc(heap, count * MASTER_SIZE, OCT_FAMILY_MASTERS, 0, false);
    if (!masters)
        return false;
    octm_heap_end(heap);

    /* They join the front of the queue, ahead of any that a stale handle may still name. */
    uint32_t first = number_of(heap, masters);
    for (uint32_t i = (uint32_t)count; i-- > 0;) {
        masters[i] = (struct master){.table = place & MOST_TABLES};
        *in_ring(heap, --heap->first_free) = first + i;
    }
    heap->tables[heap->table_count++] = (struct table){first, (uint32_t)count, preceding};
    memset(heap->purge_links + preceding, 0, count * sizeof *heap->purge_links);
    note_change(heap);
    return true;
}

void octm_take_back_masters(struct heap *heap)
{
    struct table table = heap->tables[--heap->table_count];
    heap->first_free = heap->end_free;
    oct_exact_free(heap->engine, master_at(heap, table.first), OCT_FAMILY_MASTERS);
    note_change(heap);
}

void octm_queue_purgeable(struct handle handle)
{
    struct heap *heap = handle.heap;
    uint32_t number = number_of(heap, handle.master), *link = purge_link(heap, number);
    if (*link)
        return;
    *link = number;
    *(heap->first_to_purge ? purge_link(heap, heap->last_to_purge) : &heap->first_to_purge) =
        number;
    heap->last_to_purge = number;
}

struct master *octm_next_purgeable(struct heap *heap)
{
    for (uint32_t number; (number = heap->first_to_purge);) {
        heap->first_to_purge = next_to_purge(heap, number);
        *purge_link(heap, number) = 0;
        if (is_purgeable(master_at(heap, number)))
            return master_at(heap, number);
    }
    return NULL;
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
    if (!handle->master) {
        octm_report_if_truncated(address);
        return memWZErr;
    }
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
    octm_report_if_truncated(data);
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

void octm_end_handle(struct handle handle)
{
    octm_drop_block(handle);
    handle.master->owned = handle.master->doomed = false;
    put_master(handle.heap, handle.master);
}

void octm_trim_block(struct handle handle)
{
    struct master *master = handle.master;
    oct_exact_resize(handle.heap->engine, master->data, OCT_FAMILY_HANDLE, master->size, false);
    master->state &= (uint8_t)~ROUNDED;
    note_change(handle.heap);
}
