/* Making handles, finding them, and telling them from a program's own tables. */
#include "handle.h"

#include "table.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>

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

    memcpy((char *)handle + table, (const char *)&oct_new_table + table, sizeof *handle - table);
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
