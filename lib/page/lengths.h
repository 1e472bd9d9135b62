/* The part of the map that describes mixed segments, in which blocks of any length lie side by
 * side: a byte for each granule, which is the length of the live block that starts there, or else
 * 0. Tables exist only where a zone has needed one. A small hash finds them, with one load fewer
 * than the leaves would take. They are never unmapped, so a look-up needs no lock. */
#ifndef OCT_LENGTHS_H
#define OCT_LENGTHS_H

#include "map.h"

/* Two tables share a chain only if they lie a multiple of 32G apart. */
#define LENGTH_CHAINS (sizeof(void *) == 8 ? 8192 : 1024)

struct length_table {
    uint8_t lengths[TABLE_SIZE / GRANULE];                     /* stale outside mixed segments */
    _Atomic(struct mixer *) owners[TABLE_SIZE / SEGMENT_SIZE]; /* NULL for any other segment */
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

/* Only a holder of the segment's guard changes this entry, or its lengths. */
ALWAYS_INLINE _Atomic(struct mixer *) *owner_in(struct length_table *table, const void *address)
{
    return &table->owners[granule_in_table(address) / MOST_BLOCKS];
}

/* The entry's value for such a holder, by a plain load as in own_kind_at. */
ALWAYS_INLINE struct mixer *own_owner_in(const struct length_table *table, const void *address)
{
    return ((struct mixer *const *)table->owners)[granule_in_table(address) / MOST_BLOCKS];
}

/* The segment's table, made if need be; NULL if there is no memory. */
struct length_table *oct_map_cover_lengths(const char *segment);

#endif
