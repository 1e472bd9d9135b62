/* The VM's own memory. It comes straight from the system, so it never disturbs the allocator under
 * test; and it is mapped shared, so the kernel counts it apart from that allocator's pages. A
 * child process must therefore make its own pools and tables. Running out is fatal. */
#ifndef STORE_H
#define STORE_H

#include <stddef.h>
#include <stdint.h>

/* The memory is zeroed. */
__attribute__((returns_nonnull)) void *store_take(size_t size);
void store_give(void *memory, size_t size);

/* ---- Arrays that grow. Zero is an empty one. ---- */

struct array {
    void *items;
    size_t count, room;
};

void array_widen(struct array *array, size_t item_size);

/* Returns the new last item. The others may have moved. */
static inline void *array_append(struct array *array, size_t item_size)
{
    if (array->count == array->room)
        array_widen(array, item_size);
    return (char *)array->items + array->count++ * item_size;
}

/* ---- Pools of records that stay put. Set `record_size` and zero the rest. ---- */

enum {
    POOL_FORESIGHT = 8
};

struct pool {
    size_t record_size;
    size_t made; /* the most that have been out at once */
    struct array chunks, spares;
};

void *pool_make(struct pool *pool);

/* Record `index` of those made, whether it is out or has been given back. */
void *pool_record(const struct pool *pool, size_t index);

/* A record is zero when new, and otherwise as it was given back. */
static inline void *pool_take(struct pool *pool)
{
    void **spares = pool->spares.items;
    if (pool->spares.count == 0)
        return pool_make(pool);
    if (pool->spares.count > POOL_FORESIGHT) {
        char *soon = spares[pool->spares.count - POOL_FORESIGHT];
        __builtin_prefetch(soon);
        __builtin_prefetch(soon + pool->record_size - 1);
    }
    return spares[--pool->spares.count];
}

static inline void pool_give(struct pool *pool, void *record)
{
    *(void **)array_append(&pool->spares, sizeof record) = record;
}

/* ---- Hash tables of records that begin with an entry. Zero is an empty one. ---- */

struct entry {
    struct entry *next;
    size_t hash;
};

struct table {
    struct entry **buckets;
    size_t bucket_count, count;
};

/* For a table that is not empty. */
static inline struct entry **table_bucket(const struct table *table, size_t hash)
{
    return &table->buckets[hash & (table->bucket_count - 1)];
}

/* The chain that holds every entry with this hash, among others. */
static inline struct entry *table_chain(const struct table *table, size_t hash)
{
    return table->count ? *table_bucket(table, hash) : NULL;
}

void table_add(struct table *table, struct entry *entry, size_t hash);
void table_remove(struct table *table, struct entry *entry);

/* Calls `remove` until the table is empty. It must remove its entry, and may remove others. */
void table_drain(struct table *table, void (*remove)(struct entry *));

/* ---- Circular lists. A ring is a member of one, or its head. ---- */

struct ring {
    struct ring *next, *previous;
};

#define RING_OWNER(ring, type, field) ((type *)(void *)((char *)(ring)-offsetof(type, field)))

static inline void ring_start(struct ring *head)
{
    head->next = head->previous = head;
}

/* Makes `member` the first. */
static inline void ring_add(struct ring *head, struct ring *member)
{
    *member = (struct ring){head->next, head};
    head->next->previous = member;
    head->next = member;
}

static inline void ring_remove(struct ring *member)
{
    member->previous->next = member->next;
    member->next->previous = member->previous;
}

#endif
