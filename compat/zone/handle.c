/* Making handles, finding them, and ending them. */
#include "handle.h"

#include <errno.h>

/* The extra bytes of a zone that this library made. Any other zone's are its maker's. */
struct extra {
    atomic_uintptr_t seal;
    struct record *record;
};

static uintptr_t seal_for(const struct extra *extra)
{
    return (uintptr_t)extra ^ 0x7f4a7c15;
}

size_t oct_next_rank(void)
{
    static atomic_size_t last;
    return atomic_fetch_add_explicit(&last, 1, memory_order_relaxed) + 1;
}

malloc_zone_t *oct_handle_create(enum handle_kind kind, oct_zone *parent, size_t start_size,
                                 size_t step, bool can_free)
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
        .extra = sizeof(struct extra),
    });
    if (!native)
        return NULL;
    struct record *record = oct_store_renew(native, kind);
    if (!record) {
        oct_zone_destroy(native);
        errno = ENOMEM;
        return NULL;
    }
    record->may_keep = !can_free;
    atomic_store_explicit(&record->unlisted, false, memory_order_relaxed);
    atomic_store_explicit(&record->rank, kind == HANDLE_DARWIN ? oct_next_rank() : 0,
                          memory_order_relaxed);

    /* The seal goes on last, for another thread may be listing the zones. */
    struct extra *extra = oct_zone_extra(native, 0);
    extra->record = record;
    atomic_store_explicit(&extra->seal, seal_for(extra), memory_order_release);
    return record->table;
}

/* NULL unless this library made the zone. */
static struct extra *extra_of(oct_zone *native)
{
    struct extra *extra = oct_zone_extra(native, 0);
    return extra && atomic_load(&extra->seal) == seal_for(extra) ? extra : NULL;
}

struct record *oct_record_of(oct_zone *native)
{
    const struct extra *extra = extra_of(native);
    return extra ? extra->record : oct_store_find(native, HANDLE_ADOPTED);
}

malloc_zone_t *oct_handle_of(oct_zone *native)
{
    if (native == oct_default_zone())
        return &oct_default_handle;
    const struct extra *extra = extra_of(native);
    if (extra)
        return extra->record->table;

    const struct record *record = oct_store_find(native, HANDLE_ADOPTED);
    if (!record)
        return NULL;
    oct_handle_show_name(record->table);
    return record->table;
}

void oct_handle_show_name(malloc_zone_t *handle)
{
    const char *name = oct_zone_name(native_of(handle));
    if (__atomic_load_n(&handle->zone_name, __ATOMIC_RELAXED) != name) {
        oct_store_unprotect(handle);
        __atomic_store_n(&handle->zone_name, name, __ATOMIC_RELAXED);
    }
}

void oct_handle_destroy(malloc_zone_t *handle)
{
    oct_zone *native = native_of(handle);
    if (native && oct_store_holds(handle))
        oct_store_retire(oct_store_record_of(handle));
    oct_zone_destroy(native);
}

void oct_handle_recycle(malloc_zone_t *handle)
{
    oct_zone *native = native_of(handle);
    if (!native)
        return;
    /* Once the zone is merged, another thread's new zone may take this table. */
    if (extra_of(native)) {
        oct_store_unprotect(handle);
        handle->reserved1 = NULL;
        handle->zone_name = NULL;
    }
    if (oct_zone_merge(native) != 0 && !native_of(handle)) {
        handle->reserved1 = native;
        oct_handle_show_name(handle);
    }
}
