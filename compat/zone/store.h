/* Where handles lie. Darwin's programs make a table's page read-only once they have hooked it, so
 * tables share their pages with nothing else, and are written only after oct_store_unprotect.
 *
 * A table is kept for good, and serves each zone of its kind that comes to have the same address.
 * The engine reuses those, so a new zone mostly finds its table ready, and costs no system call. */
#ifndef STORE_H
#define STORE_H

#include <malloc/malloc.h>
#include <octavo.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

enum handle_kind {
    HANDLE_DARWIN, /* from malloc_create_zone: its table starts a page of its own, as on Darwin */
    HANDLE_NEXT,
    HANDLE_ADOPTED /* its zone was made through <octavo.h> */
};

/* What may change about a handle. Records form a trie that only grows, and so needs no lock. */
struct record {
    uintptr_t key; /* the native zone's address, plus the kind */
    struct record *_Atomic children[2];
    malloc_zone_t *table;
    atomic_size_t rank;   /* when it was registered, or 0; the newest is the highest */
    atomic_uint unlisted; /* by malloc_zone_unregister */
    bool may_keep;        /* the zone may be one that ignores frees */
    bool is_idle;         /* its zone has ended, and it counts as keeping a page resident */
    bool is_evicted;      /* or else its table may be wiped at any time, until it is written */
};

static inline enum handle_kind kind_of(const struct record *record)
{
    return (enum handle_kind)(record->key & 3);
}

/* Finds or makes the record of a zone. Returns NULL if there is no memory. */
struct record *oct_store_find(oct_zone *native, enum handle_kind kind);

/* The same for a zone just created: it undoes whatever was done to the table for an earlier one. */
struct record *oct_store_renew(oct_zone *native, enum handle_kind kind);

/* The zone is about to end. Its table may be wiped. */
void oct_store_retire(struct record *record);

/* The record of any handle but the default one. */
struct record *oct_store_record_of(const malloc_zone_t *handle);

/* Whether `table` is in the store, and no copy. */
bool oct_store_holds(const malloc_zone_t *table);

void oct_store_unprotect(malloc_zone_t *handle);

#pragma GCC visibility pop

#endif
