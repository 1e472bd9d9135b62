/* Memory and hash tables that only grow. Nothing here takes a lock or waits, so it serves under any
 * lock, in a signal handler and in the child of a fork. */
#ifndef OCT_STACK_STORE_H
#define OCT_STACK_STORE_H

#include "base/base.h"

/* Zeroed memory that lasts for ever, aligned to 8 bytes, or NULL. */
void *oct_store_alloc(size_t size);

/* Keys are neither of these, and their low bits are well spread. */
#define KEY_FREE 0
#define KEY_BUSY 1

struct table_entry {
    atomic_uintptr_t key;
    uint64_t value;
};

/* Open addressing with linear probing. At least one entry is always free. */
struct table_array {
    size_t mask;
    atomic_size_t used;
    struct table_entry entries[];
};

struct table {
    _Atomic(struct table_array *) array; /* NULL while it is empty */
    unsigned sparseness;                 /* it grows when one entry in so many is used */
};

ALWAYS_INLINE struct table_array *table_array(struct table *table)
{
    return atomic_load_explicit(&table->array, memory_order_acquire);
}

/* The key's value, or NULL. */
ALWAYS_INLINE uint64_t *array_find(struct table_array *array, size_t mask, uintptr_t key)
{
    for (size_t i = key;; i++) {
        struct table_entry *entry = &array->entries[i & mask];
        uintptr_t found = atomic_load_explicit(&entry->key, memory_order_acquire);

        if (LIKELY(found == key))
            return &entry->value;
        if (found == KEY_FREE)
            return NULL;
    }
}

ALWAYS_INLINE uint64_t *table_find(struct table *table, uintptr_t key)
{
    struct table_array *array = table_array(table);

    return LIKELY(array) ? array_find(array, array->mask, key) : NULL;
}

/* A table is a cache: it may drop an entry that is added while it grows, or with no memory left. */
void oct_table_add(struct table *table, uintptr_t key, uint64_t value);

#endif
