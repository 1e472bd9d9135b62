/* Tables and their records, on pages outside the heap. */
#include "store.h"

#include "host.h"
#include "table.h"

#include <errno.h>
#include <string.h>

/* How many ended zones may each keep a page resident for their successors. */
#define MOST_IDLE_PAGES 1024

/* Pages are mapped in chunks, which double. Windows and WebAssembly have few mappings to give. */
#define FIRST_CHUNK_PAGES   16
#define LARGEST_CHUNK_PAGES 256

/* This is a chunk's first page. */
struct chunk {
    size_t pages;
    atomic_size_t taken; /* may pass `pages` */
};

/* The members that allocate and free share the first cache line. */
struct stored_table {
    _Alignas(64) malloc_zone_t table;
    struct record *record;
};

static struct record *_Atomic roots[1024];
static atomic_size_t idle_pages;

static void *new_page(void)
{
    static struct chunk *_Atomic newest;

    for (;;) {
        struct chunk *chunk = atomic_load(&newest);
        size_t pages = FIRST_CHUNK_PAGES;
        if (chunk) {
            size_t index = atomic_fetch_add(&chunk->taken, 1);
            if (index < chunk->pages)
                return (char *)chunk + index * oct_page_size();
            pages = chunk->pages < LARGEST_CHUNK_PAGES ? 2 * chunk->pages : LARGEST_CHUNK_PAGES;
        }

        struct chunk *made = oct_system_map(pages * oct_page_size());
        if (!made)
            return NULL;
        made->pages = pages;
        atomic_init(&made->taken, 1);
        if (!atomic_compare_exchange_strong(&newest, &chunk, made))
            oct_system_unmap(made, pages * oct_page_size());
    }
}

/* Takes zeroed bytes from the page that `cursor` points into, or from a new one. */
static void *carve(char *_Atomic *cursor, size_t size)
{
    char *next = atomic_load(cursor);
    while ((-(uintptr_t)next & (oct_page_size() - 1)) >= size)
        if (atomic_compare_exchange_weak(cursor, &next, next + size))
            return next;
    char *page = new_page();
    if (page)
        atomic_store(cursor, page + size);
    return page;
}

void oct_store_unprotect(malloc_zone_t *handle)
{
    int saved = errno;
    oct_host_unprotect_page((void *)((uintptr_t)handle & -oct_page_size()));
    errno = saved;
}

/* A seal depends on the table's address, so a copy is not sealed. */
static void *seal_for(const malloc_zone_t *table)
{
    return (void *)((uintptr_t)table ^ 0x9e3779b9);
}

bool oct_store_holds(const malloc_zone_t *table)
{
    return table->reserved2 == seal_for(table);
}

struct record *oct_store_record_of(const malloc_zone_t *handle)
{
    return ((const struct stored_table *)(const void *)handle)->record;
}

#define MEMBERS(table) ((const char *)(table) + offsetof(malloc_zone_t, size))
#define MEMBERS_SIZE   (sizeof(malloc_zone_t) - offsetof(malloc_zone_t, size))

static void fill_in(struct record *record, oct_zone *native)
{
    struct stored_table *stored = (struct stored_table *)(void *)record->table;
    oct_store_unprotect(&stored->table);
    memcpy((char *)stored + offsetof(malloc_zone_t, size), MEMBERS(&oct_new_table), MEMBERS_SIZE);
    stored->table.reserved1 = native;
    stored->table.reserved2 = seal_for(&stored->table);
    stored->record = record;
}

static struct record *new_record(oct_zone *native, enum handle_kind kind)
{
    static char *_Atomic records, *_Atomic tables;
    struct record *record = carve(&records, sizeof *record);
    if (!record)
        return NULL;
    record->table =
        kind == HANDLE_DARWIN ? new_page() : carve(&tables, sizeof(struct stored_table));
    if (!record->table)
        return NULL;
    record->key = (uintptr_t)native + kind;
    record->may_keep = true;
    fill_in(record, native);
    return record;
}

struct record *oct_store_find(oct_zone *native, enum handle_kind kind)
{
    uintptr_t key = (uintptr_t)native + kind;
    uint32_t hash = (uint32_t)(key ^ (uint64_t)key >> 32) * 0x9e3779b9U;
    struct record *_Atomic *link = &roots[hash >> 22];
    struct record *made = NULL;
    for (hash <<= 10;; hash <<= 1) {
        struct record *record = atomic_load(link);
        if (!record) {
            if (!made && !(made = new_record(native, kind)))
                return NULL;
            if (atomic_compare_exchange_strong(link, &record, made))
                return made;
        }
        if (record->key == key)
            return record;
        link = &record->children[hash >> 31];
    }
}

struct record *oct_store_renew(oct_zone *native, enum handle_kind kind)
{
    struct record *record = oct_store_find(native, kind);
    if (!record)
        return NULL;
    if (record->is_idle)
        atomic_fetch_sub_explicit(&idle_pages, 1, memory_order_relaxed);
    record->is_idle = false;
    if (record->is_evicted ||
        memcmp(MEMBERS(record->table), MEMBERS(&oct_new_table), MEMBERS_SIZE) != 0 ||
        record->table->reserved1 != native)
        fill_in(record, native);
    record->is_evicted = false;
    return record;
}

void oct_store_retire(struct record *record)
{
    if (kind_of(record) != HANDLE_DARWIN || record->is_idle)
        return;
    if (atomic_load_explicit(&idle_pages, memory_order_relaxed) < MOST_IDLE_PAGES) {
        atomic_fetch_add_explicit(&idle_pages, 1, memory_order_relaxed);
        record->is_idle = true;
    } else {
        int saved = errno;
        record->is_evicted = true;
        oct_host_evict_page(record->table);
        errno = saved;
    }
}
