/* The part of the map that describes the zones' extents: a mark for each granule (see
 * zone/marks.h), and a few words for each segment. Tables exist only where a zone has needed one.
 * A small hash finds them, with one load fewer than the leaves would take. They are never unmapped,
 * so a look-up needs no lock. */
#ifndef OCT_LENGTHS_H
#define OCT_LENGTHS_H

#include "map.h"

/* Two tables share a chain only if they lie a multiple of 32G apart. */
#define LENGTH_CHAINS (sizeof(void *) == 8 ? 8192 : 1024)

/* What an extent has lent to other zones, in no order; see zone/guest.h. */
struct guests {
    struct guest *of;
    size_t count;
};

struct length_table {
    uint8_t lengths[TABLE_SIZE / GRANULE]; /* the marks; stale outside extents */
    /* Where free may put an extent's blocks. NULL if it must take the slow path. */
    _Atomic(struct free_lists *) lists[TABLE_SIZE / SEGMENT_SIZE];
    struct guests guests[TABLE_SIZE / SEGMENT_SIZE];
    uintptr_t start;
    struct length_table *next;
};

extern INTERNAL _Atomic(struct length_table *) oct_length_chains[LENGTH_CHAINS];

ALWAYS_INLINE _Atomic(struct length_table *) *length_chain_of(const void *address)
{
    return &oct_length_chains[(uintptr_t)address / TABLE_SIZE % LENGTH_CHAINS];
}

/* Takes any address. NULL if it has no table, or is not the start of a granule. */
ALWAYS_INLINE struct length_table *length_table_of(const void *address)
{
    struct length_table *table =
        atomic_load_explicit(length_chain_of(address), memory_order_acquire);

    while (LIKELY(table) &&
           UNLIKELY(table->start != ((uintptr_t)address & ~(TABLE_SIZE - GRANULE))))
        table = table->next;
    return table;
}

ALWAYS_INLINE size_t granule_in_table(const void *address)
{
    return (uintptr_t)address / GRANULE % (TABLE_SIZE / GRANULE);
}

ALWAYS_INLINE uint8_t *length_in(struct length_table *table, const void *address)
{
    return &table->lengths[granule_in_table(address)];
}

/* The same for a granule that is known to have a table. */
ALWAYS_INLINE uint8_t *length_at(const void *address)
{
    return length_in(length_table_of(address), address);
}

ALWAYS_INLINE size_t segment_in_table(const void *address)
{
    return granule_in_table(address) / MOST_BLOCKS;
}

/* For a holder of the extent's lock, or the owner of a block in it: a plain load, as in
 * own_kind_at. */
ALWAYS_INLINE struct free_lists *own_lists_in(const struct length_table *table, const void *address)
{
    return ((struct free_lists *const *)table->lists)[segment_in_table(address)];
}

/* The segment's table, made if need be; NULL if there is no memory. */
struct length_table *oct_map_cover_lengths(const char *segment);

#endif
