/* See store.h. */
#include "store.h"

#include "failure.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

enum {
    RECORDS_PER_CHUNK = 4096,
    FIRST_ROOM = 512
};

void *store_take(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        fail(EXIT_TROUBLE, "no memory for the VM's own tables: %s", strerror(errno));
    return memory;
}

void store_give(void *memory, size_t size)
{
    if (memory)
        munmap(memory, size);
}

void array_widen(struct array *array, size_t item_size)
{
    size_t room = array->room ? 2 * array->room : FIRST_ROOM;
    void *items = store_take(room * item_size);
    if (array->items)
        memcpy(items, array->items, array->count * item_size);
    store_give(array->items, array->room * item_size);
    array->items = items;
    array->room = room;
}

void *pool_record(const struct pool *pool, size_t index)
{
    char **chunks = pool->chunks.items;
    return chunks[index / RECORDS_PER_CHUNK] + index % RECORDS_PER_CHUNK * pool->record_size;
}

void *pool_make(struct pool *pool)
{
    if (pool->made % RECORDS_PER_CHUNK == 0) {
        char **chunk = array_append(&pool->chunks, sizeof *chunk);
        *chunk = store_take(RECORDS_PER_CHUNK * pool->record_size);
    }
    return pool_record(pool, pool->made++);
}

static void push(const struct table *table, struct entry *entry)
{
    struct entry **bucket = table_bucket(table, entry->hash);
    entry->next = *bucket;
    *bucket = entry;
}

static void widen(struct table *table)
{
    struct table old = *table;
    table->bucket_count = old.bucket_count ? 4 * old.bucket_count : FIRST_ROOM;
    table->buckets = store_take(table->bucket_count * sizeof(struct entry *));
    for (size_t i = 0; i < old.bucket_count; i++)
        for (struct entry *entry = old.buckets[i], *next = NULL; entry; entry = next) {
            next = entry->next;
            push(table, entry);
        }
    store_give(old.buckets, old.bucket_count * sizeof(struct entry *));
}

void table_add(struct table *table, struct entry *entry, size_t hash)
{
    if (table->count++ >= table->bucket_count / 2)
        widen(table);
    entry->hash = hash;
    push(table, entry);
}

void table_remove(struct table *table, struct entry *entry)
{
    struct entry **link = table_bucket(table, entry->hash);
    while (*link != entry)
        link = &(*link)->next;
    *link = entry->next;
    table->count--;
}

void table_drain(struct table *table, void (*remove)(struct entry *))
{
    for (size_t i = 0; table->count > 0; i++)
        while (table->buckets[i])
            remove(table->buckets[i]);
}
