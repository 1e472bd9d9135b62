/* Master pointers, and the blocks that they own. All of these need the lock. */
#ifndef OCTM_MASTER_H
#define OCTM_MASTER_H

#include "stray.h"

enum {
    LOCKED = kHandleLockedMask,
    PURGEABLE = kHandlePurgeableMask,
    PUBLIC_STATE = LOCKED | PURGEABLE | kHandleIsResourceMask,
    LIVE = 1,     /* not disposed of */
    SHIELDED = 2, /* a call is working on it, so it may not be purged */
    PURGING = 4,  /* the purge procedure is looking at it */
    SPARED = 8,   /* and meanwhile another thread has laid claim to it */
    ROUNDED = 16  /* its block is growing, and the engine has its size as rounded_size(size) */
};

/* A Handle is the address of one of these. Programs write to `data` after disposing of the handle,
 * so it holds nothing of ours then. */
struct master {
    _Alignas(MASTER_SIZE) Ptr data;
    uint32_t size;
    unsigned table : 22; /* its place in the heap's list of tables: the proof that it is real */
    unsigned owned : 1;  /* it has an owner or a word */
    unsigned doomed : 1; /* disposed of while PURGING: it ends when the purge does */
    unsigned state : 8;  /* Windows would put a field of another type in a word of its own */
};
_Static_assert(sizeof(struct master) == MASTER_SIZE, "numbers count master pointers");

/* A handle that has been found valid. */
struct handle {
    struct heap *heap;
    struct master *master;
};

#define NO_HANDLE ((struct handle){NULL, NULL})

static inline struct master *master_at(const struct heap *heap, uint32_t number)
{
    return (struct master *)heap->base + number;
}

static inline uint32_t number_of(const struct heap *heap, const struct master *master)
{
    return (uint32_t)(((uintptr_t)master - (uintptr_t)heap->base) / MASTER_SIZE);
}

/* Counts the heap's master pointers from 0, with no gaps. */
static inline size_t index_of(const struct heap *heap, const struct master *master)
{
    const struct table *table = &heap->tables[master->table];
    return table->preceding + (number_of(heap, master) - table->first);
}

#define FOR_EACH_MASTER(each, heap)                                                                \
    for (uint32_t table_ = 0; table_ < (heap)->table_count; table_++)                              \
        for (struct master * (each) = master_at(heap, (heap)->tables[table_].first),               \
                             *end_ = (each) + (heap)->tables[table_].count;                        \
             (each) < end_; (each)++)

/* The master pointer at `address`, live or not; NULL if there is none. It reads the address if the
 * heap spans it. */
static inline struct master *as_master(const struct heap *heap, void *address)
{
    struct master *master = address;
    if (!heap_spans(heap, address) || (uintptr_t)address % MASTER_SIZE ||
        master->table >= heap->table_count)
        return NULL;
    const struct table *table = &heap->tables[master->table];
    return number_of(heap, master) - table->first < table->count ? master : NULL;
}

/* The same in any heap, and safe on any address. */
struct handle octm_look_up(Handle address);
OSErr octm_find_anywhere(Handle address, struct handle *handle);

/* The live master pointer at `address`, if it can be had the short way. */
static inline struct master *plain_master(Handle address)
{
    struct master *master = is_plain() ? as_master(APPLICATION, address) : NULL;
    return master && (master->state & LIVE) ? master : NULL;
}

/* Finds a live handle, which may be empty. */
static inline OSErr find_handle(Handle address, struct handle *handle)
{
    *handle = (struct handle){APPLICATION, plain_master(address)};
    if (LIKELY(handle->master))
        return noErr;
    return octm_find_anywhere(address, handle);
}

/* Finds a handle that has a block. */
static inline OSErr find_block(Handle address, struct handle *handle)
{
    OSErr result = find_handle(address, handle);
    if (result == noErr && !handle->master->data)
        return nilHandleErr;
    return result;
}

/* The handle whose block starts at `data`; its master is NULL if there is none. */
struct handle octm_recover(const void *data);

static inline bool is_purgeable(const struct master *master)
{
    return (master->state & (LOCKED | PURGEABLE)) == PURGEABLE;
}

static inline bool may_purge(const struct master *master)
{
    return is_purgeable(master) && !(master->state & (SHIELDED | PURGING));
}

static inline bool may_move(const struct master *master)
{
    return !(master->state & (LOCKED | PURGING));
}

static inline uint32_t *purge_link(const struct heap *heap, uint32_t number)
{
    return &heap->purge_links[index_of(heap, master_at(heap, number))];
}

/* What follows `number` in the purge queue, or 0. */
static inline uint32_t next_to_purge(const struct heap *heap, uint32_t number)
{
    return number == heap->last_to_purge ? 0 : *purge_link(heap, number);
}

/* Adds a handle to the purge queue, unless it is there. */
void octm_queue_purgeable(struct handle handle);

/* Takes the first purgeable handle off the queue; NULL if there is none. */
struct master *octm_next_purgeable(struct heap *heap);

/* Every change to LOCKED, PURGEABLE, SHIELDED or PURGING goes through here. */
static inline void store_state(struct handle handle, unsigned state)
{
    handle.master->state = (uint8_t)state;
    if (UNLIKELY(handle.heap->has_forecast) && handle.master->data)
        oct_zone_fate_changed(handle.heap->engine, handle.master->data);
}

/* The same, and keeps the purge queue up. */
static inline void set_state(struct handle handle, unsigned state)
{
    handle.heap->purgeable -= is_purgeable(handle.master);
    store_state(handle, state);
    if (is_purgeable(handle.master)) {
        handle.heap->purgeable++;
        octm_queue_purgeable(handle);
    }
}

static inline bool has_free_master(const struct heap *heap)
{
    return heap->first_free != heap->end_free;
}

static inline uint32_t *in_ring(const struct heap *heap, uint32_t index)
{
    return &heap->free_masters[index & heap->free_mask];
}

/* The number of the master pointer that has been free longest. */
static inline uint32_t oldest_free(const struct heap *heap)
{
    return *in_ring(heap, heap->first_free);
}

/* Adds a table, if the heap has room for it as it is. */
bool octm_add_masters(struct heap *heap, size_t count);

/* Undoes that, where the table was added for want of a free master pointer and is still unused. */
void octm_take_back_masters(struct heap *heap);

/* The room that a new handle needs beside its block: at most that of a table of one. In a buffer
 * its red zones count too. */
static inline size_t room_for_master(const struct heap *heap)
{
    return has_free_master(heap) ? 0
                                 : (octm_checking && !is_standard(heap) ? 4U : 2U) * MASTER_SIZE;
}

/* How many to add when they run out. */
static inline size_t more_masters(const struct heap *heap)
{
    return heap->zone->moreMast > 0 ? (size_t)heap->zone->moreMast : 1;
}

/* Takes the oldest free master pointer, which has that number. */
static inline struct master *take_master(struct heap *heap, uint32_t number, Ptr data, size_t size)
{
    struct master *master = master_at(heap, number);
    heap->first_free++;
    master->data = data;
    master->size = (uint32_t)size;
    master->state = LIVE;
    return master;
}

static inline void put_master(struct heap *heap, struct master *master)
{
    *in_ring(heap, heap->end_free++) = number_of(heap, master);
    master->data = NULL;
    master->size = 0;
    master->state = 0;
}

/* Records that a handle's block has moved or changed its size. */
static inline void set_block(struct master *master, Ptr data, size_t size)
{
    end_zones_in(master->data, master->size, data == master->data ? size : 0);
    master->data = data;
    master->size = (uint32_t)size;
}

/* What a growing block takes ahead of need: with the engine's 8 bytes, a power of two up to the
 * growth step, and then whole steps. Only the application heap has such blocks. */
static inline size_t rounded_size(uint32_t size)
{
    uint32_t last = (size + 7) | 31;
    return (size_t)(last | (UINT32_MAX >> __builtin_clz(last) & (APPLICATION->growth_step - 1))) -
           7;
}

/* Frees a handle's block, and clears its public state. */
void octm_drop_block(struct handle handle);

/* Frees its master pointer as well. */
void octm_end_handle(struct handle handle);

/* Gives back what the block has beyond the handle's size. */
void octm_trim_block(struct handle handle);

/* As an address, a word of this is odd and unmapped. */
#define POISON 0xDB

#endif
