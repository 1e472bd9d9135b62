/* Handles: making and finding them, and the functions in their table. Those end in tail calls, for
 * speed and so that the checking build blames the program. */
#include "handle.h"

#include "debug.h"
#include "introspect.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>

/* ---- The table ---- */

/* A size of 0 would mean "not mine" in the checking build, where sizes are exact. */
static size_t at_least_one(size_t size)
{
    return size + (size == 0);
}

static size_t table_size(malloc_zone_t *zone, const void *address)
{
    oct_zone *native = native_of(zone) ? native_of(zone) : oct_default_zone();
    struct oct_block block;
    bool mine = oct_block_at(address, &block) && block.start == address && block.zone == native;
    return mine ? block.size : 0;
}

static boolean_t table_claimed_address(malloc_zone_t *zone, void *address)
{
    return oct_zone_of(address) == (native_of(zone) ? native_of(zone) : oct_default_zone());
}

__attribute__((cold, noinline)) static void *watched_realloc(malloc_zone_t *zone, void *block,
                                                             size_t size)
{
    oct_debug_enter();
    return oct_debug_allocated(oct_zone_realloc(native_of(zone), block, at_least_one(size)));
}

__attribute__((cold, noinline)) static void watched_free(malloc_zone_t *zone, void *address)
{
    oct_debug_enter();
    struct oct_block block;
    if (oct_debug_zeroes() && oct_block_at(address, &block) && block.start == address) {
        const malloc_zone_t *owner = oct_handle_of(block.zone);
        if (owner && !oct_handle_has(owner, HANDLE_MAY_KEEP))
            memset(address, 0, block.size);
    }
    oct_zone_free(native_of(zone), address);
    oct_debug_leave();
}

static void *table_malloc(malloc_zone_t *zone, size_t size)
{
    if (debug_is_watching())
        return watched_realloc(zone, NULL, size);
    return oct_zone_malloc(native_of(zone), at_least_one(size));
}

static void *table_calloc(malloc_zone_t *zone, size_t count, size_t size)
{
    if (count == 0 || size == 0)
        count = size = 1;
    if (!debug_is_watching())
        return oct_zone_calloc(native_of(zone), count, size);
    oct_debug_enter();
    return oct_debug_allocated(oct_zone_calloc(native_of(zone), count, size));
}

static void *table_memalign(malloc_zone_t *zone, size_t alignment, size_t size)
{
    if (!debug_is_watching())
        return oct_zone_memalign(native_of(zone), alignment, at_least_one(size));
    oct_debug_enter();
    return oct_debug_allocated(oct_zone_memalign(native_of(zone), alignment, at_least_one(size)));
}

static void *table_valloc(malloc_zone_t *zone, size_t size)
{
    void *block = table_memalign(zone, oct_page_size(), size);
    return block ? memset(block, 0, size) : NULL;
}

static void *table_realloc(malloc_zone_t *zone, void *block, size_t size)
{
    if (debug_is_watching())
        return watched_realloc(zone, block, size);
    return oct_zone_realloc(native_of(zone), block, at_least_one(size));
}

static void table_free(malloc_zone_t *zone, void *block)
{
    if (debug_is_watching())
        watched_free(zone, block);
    else
        oct_zone_free(native_of(zone), block);
}

static void table_free_definite_size(malloc_zone_t *zone, void *block, size_t size)
{
    (void)size;
    table_free(zone, block);
}

static unsigned table_batch_malloc(malloc_zone_t *zone, size_t size, void **blocks, unsigned count)
{
    for (unsigned made = 0; made < count; made++) {
        blocks[made] = table_malloc(zone, size);
        if (!blocks[made])
            return made;
    }
    return count;
}

static void table_batch_free(malloc_zone_t *zone, void **blocks, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        table_free(zone, blocks[i]);
}

static void table_destroy(malloc_zone_t *zone)
{
    oct_zone_destroy(native_of(zone));
}

/* Free memory belongs to no zone, so each zone gives back the whole heap's. */
static size_t table_pressure_relief(malloc_zone_t *zone, size_t goal)
{
    (void)zone;
    struct oct_stats before, after;
    oct_get_stats(&before);
    oct_malloc_trim(goal && goal < before.idle_bytes ? before.idle_bytes - goal : 0);
    oct_get_stats(&after);
    if (after.resident_bytes > before.resident_bytes)
        return 0;
    return before.resident_bytes - after.resident_bytes;
}

#define TABLE(name)                                                                                \
    {                                                                                              \
        .size = table_size, .malloc = table_malloc, .calloc = table_calloc,                        \
        .valloc = table_valloc, .free = table_free, .realloc = table_realloc,                      \
        .destroy = table_destroy, .zone_name = (name), .batch_malloc = table_batch_malloc,         \
        .batch_free = table_batch_free, .introspect = &oct_introspection, .version = 10,           \
        .memalign = table_memalign, .free_definite_size = table_free_definite_size,                \
        .pressure_relief = table_pressure_relief, .claimed_address = table_claimed_address         \
    }

/* Programs may patch this one, so new handles are copied from another. */
malloc_zone_t oct_default_handle = TABLE("DefaultMallocZone");
static const malloc_zone_t new_table = TABLE(NULL);

/* ---- Seals and marks ---- */

/* A seal depends on the handle's address, so a copy is not sealed. */
static uintptr_t seal_for(const malloc_zone_t *zone)
{
    return ((uintptr_t)zone ^ 0x9e3779b9) & ~(uintptr_t)HANDLE_MARKS;
}

static uintptr_t seal_and_marks(const malloc_zone_t *zone)
{
    return (uintptr_t)__atomic_load_n(&zone->reserved2, __ATOMIC_ACQUIRE);
}

bool oct_is_handle(const malloc_zone_t *zone)
{
    return zone == &oct_default_handle ||
           (seal_and_marks(zone) & ~(uintptr_t)HANDLE_MARKS) == seal_for(zone);
}

bool oct_handle_has(const malloc_zone_t *handle, enum handle_mark mark)
{
    return seal_and_marks(handle) & mark;
}

bool oct_handle_mark(malloc_zone_t *handle, enum handle_mark mark, bool on)
{
    if (oct_handle_has(handle, mark) == on)
        return false;
    __atomic_store_n(&handle->reserved2, (void *)(seal_and_marks(handle) ^ mark), __ATOMIC_RELAXED);
    return true;
}

/* The seal goes on last, for another thread may be listing the zones. */
static malloc_zone_t *fill_in(malloc_zone_t *handle, oct_zone *native, bool may_keep)
{
    const size_t table = offsetof(malloc_zone_t, size);
    uintptr_t seal = seal_for(handle) | (may_keep ? HANDLE_MAY_KEEP : 0);

    memcpy((char *)handle + table, (const char *)&new_table + table, sizeof *handle - table);
    handle->reserved1 = native;
    __atomic_store_n(&handle->reserved2, (void *)seal, __ATOMIC_RELEASE);
    return handle;
}

/* ---- Zones made through <octavo.h> ----
 * Their extra bytes are their maker's, so their handles lie in a hash table that only grows, and
 * so needs no lock. An entry serves every zone that comes to have the same address. */

struct adopted {
    malloc_zone_t handle;
    struct adopted *next;
};

static struct adopted *_Atomic adopted_zones[4093];

static malloc_zone_t *adopt(oct_zone *native)
{
    size_t buckets = sizeof adopted_zones / sizeof adopted_zones[0];
    struct adopted *_Atomic *bucket = &adopted_zones[(uintptr_t)native % buckets];
    for (;;) {
        struct adopted *first = atomic_load(bucket);
        for (struct adopted *entry = first; entry; entry = entry->next)
            if (native_of(&entry->handle) == native)
                return &entry->handle;

        struct adopted *entry = oct_malloc(sizeof *entry);
        if (!entry)
            return NULL;
        fill_in(&entry->handle, native, true);
        entry->next = first;
        if (!atomic_compare_exchange_strong(bucket, &first, entry))
            oct_free(entry);
    }
}

/* ---- The life of a handle ---- */

malloc_zone_t *oct_handle_create(oct_zone *parent, size_t start_size, size_t step, bool can_free)
{
    if ((start_size | step) > PTRDIFF_MAX) {
        errno = ENOMEM;
        return NULL;
    }
    oct_zone *native = oct_zone_create_with(&(struct oct_zone_config){
        .start_size = start_size,
        .step = step,
        .flags = can_free ? 0 : OCT_ZONE_NO_FREE,
        .parent = parent,
        .extra = sizeof(malloc_zone_t),
    });
    return native ? fill_in(oct_zone_extra(native, 0), native, !can_free) : NULL;
}

malloc_zone_t *oct_handle_of(oct_zone *native)
{
    if (native == oct_default_zone())
        return &oct_default_handle;
    malloc_zone_t *extra = oct_zone_extra(native, 0);
    if (extra && oct_is_handle(extra))
        return extra;

    malloc_zone_t *handle = adopt(native);
    const char *name = oct_zone_name(native);
    if (handle && __atomic_load_n(&handle->zone_name, __ATOMIC_RELAXED) != name)
        __atomic_store_n(&handle->zone_name, name, __ATOMIC_RELAXED);
    return handle;
}

void oct_handle_recycle(malloc_zone_t *handle)
{
    oct_zone *native = native_of(handle);
    if (!native)
        return;
    /* Once the zone is merged, another thread's new zone may take these bytes. */
    if (handle == oct_zone_extra(native, 0)) {
        handle->reserved1 = NULL;
        handle->zone_name = NULL;
    }
    oct_zone_merge(native);
}
