/* A bump allocator over mappings, and the tables' growth. */
#include "store.h"

#include "os/lock.h"
#include "os/os.h"

#define CHUNK_SIZE    (256 * KIB)
#define FIRST_ENTRIES 512

struct chunk {
    _Alignas(8) atomic_size_t used;
    _Alignas(8) char bytes[CHUNK_SIZE - 8];
};

static _Atomic(struct chunk *) current;

void *oct_store_alloc(size_t size)
{
    size = round_up(size, 8);
    if (size > CHUNK_SIZE / 4)
        return oct_os_map(round_up(size, oct_os_page_size()), 0, false);
    for (;;) {
        struct chunk *chunk = atomic_load(&current);
        size_t used = chunk ? atomic_load(&chunk->used) : CHUNK_SIZE;

        if (used + size <= sizeof chunk->bytes) {
            if (atomic_compare_exchange_weak(&chunk->used, &used, used + size))
                return chunk->bytes + used;
            continue;
        }

        size_t mapped = round_up(CHUNK_SIZE, oct_os_page_size());
        struct chunk *next = oct_os_map(mapped, 0, false);
        if (!next)
            return NULL;
        if (!atomic_compare_exchange_strong(&current, &chunk, next))
            oct_os_unmap(next, mapped);
    }
}

/* The caller has counted the entry in `used`. */
static void place(struct table_array *array, uintptr_t key, uint64_t value)
{
    for (size_t i = key;; i++) {
        struct table_entry *entry = &array->entries[i & array->mask];
        uintptr_t found = KEY_FREE;

        if (atomic_compare_exchange_strong(&entry->key, &found, KEY_BUSY)) {
            entry->value = value;
            atomic_store_explicit(&entry->key, key, memory_order_release);
            return;
        }
    }
}

/* The old array stays if another thread may be searching it. */
static void grow(struct table *table, struct table_array *old)
{
    size_t count = old ? 2 * (old->mask + 1) : FIRST_ENTRIES, used = 0;
    struct table_array *array = oct_store_alloc(sizeof *array + count * sizeof *array->entries);

    if (!array)
        return;
    array->mask = count - 1;
    for (size_t i = 0; old && i <= old->mask; i++) {
        uintptr_t key = atomic_load(&old->entries[i].key);

        if (key > KEY_BUSY) {
            place(array, key, old->entries[i].value);
            used++;
        }
    }
    atomic_store(&array->used, used);
    if (atomic_compare_exchange_strong(&table->array, &old, array) && old && SINGLE_THREADED &&
        !OCT_CHECKING)
        oct_os_purge_within(old->entries, (old->mask + 1) * sizeof *old->entries);
}

void oct_table_add(struct table *table, uintptr_t key, uint64_t value)
{
    if (!table_array(table))
        grow(table, NULL);

    struct table_array *array = table_array(table);
    if (!array || atomic_load(&array->used) >= array->mask / 8 * 7)
        return;

    /* One thread sees the count pass each step; the later steps are for when that one failed. */
    size_t used = atomic_fetch_add(&array->used, 1) + 1, full = array->mask / table->sparseness;
    if (used < array->mask)
        place(array, key, value);
    if (used >= full && (used - full) % (array->mask / 16) == 0 && array == table_array(table))
        grow(table, array);
}
