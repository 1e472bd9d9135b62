/* Other allocators in the process: a registered one, and the system's own malloc, which a library
 * opened with RTLD_DEEPBIND still reaches. */
#include "foreign.h"

#include "heap.h"
#include "os/os.h"
#include "os/report.h"

#include <dlfcn.h>
#include <errno.h>

static _Atomic(const struct oct_foreign_heap *) registered;

void oct_set_foreign_heap(const struct oct_foreign_heap *heap)
{
    atomic_store(&registered, heap);
}

/* Looked up on this path only, since dlsym may allocate. The result is a function's address. */
static uintptr_t next_definition(atomic_uintptr_t *known, const char *name)
{
    if (!load_relaxed(*known))
        store_relaxed(*known, (uintptr_t)dlsym(RTLD_NEXT, name));
    return load_relaxed(*known);
}

static size_t system_size(const void *block)
{
    static atomic_uintptr_t known;

    return ((size_t(*)(const void *))next_definition(&known, "malloc_usable_size"))(block);
}

static void system_release(void *block)
{
    static atomic_uintptr_t known;

    ((void (*)(void *))next_definition(&known, "free"))(block);
}

static void *system_resize(void *block, size_t size)
{
    static atomic_uintptr_t known;

    return ((void *(*)(void *, size_t))next_definition(&known, "realloc"))(block, size);
}

static const struct oct_foreign_heap system_heap = {system_size, system_release, system_resize};

static bool system_malloc_was_used(void)
{
    static atomic_uintptr_t known;
    static atomic_uint used;

    if (!load_relaxed(used) && next_definition(&known, "mallinfo2")) {
        struct oct_mallinfo info = ((struct oct_mallinfo(*)(void))load_relaxed(known))();

        store_relaxed(used, info.arena > 0 || info.hblks > 0);
    }
    return load_relaxed(used);
}

/* The system's malloc cannot be asked about an address. Any that could be a block, with a
 * header before it, is taken to be one, and it makes its own checks. */
static bool may_be_systems(const void *address)
{
    Dl_info module;

    return offset_in(address, 2 * sizeof(size_t)) == 0 && is_mappable(address) &&
           !oct_heap_is_free(address) && system_malloc_was_used() &&
           oct_os_is_readable(align_down((const char *)address - 1, GRANULE)) &&
           !dladdr(address, &module);
}

const struct oct_foreign_heap *oct_foreign_owner(const void *address, enum finding finding)
{
    const struct oct_foreign_heap *heap = atomic_load(&registered);
    int saved_errno = errno;

    if (!heap || finding == FOUND_FREE || heap->size(address) == 0)
        heap = finding == FOUND_NOTHING && may_be_systems(address) ? &system_heap : NULL;
    errno = saved_errno;
    return heap;
}

void oct_foreign_report(const void *address, enum finding finding)
{
    bool could_start_block = offset_in(address, GRANULE) == 0;

    if (finding == FOUND_INSIDE)
        oct_fault(OCT_ERROR_INVALID_FREE, address,
                  "this address is inside a block, not at its start");
    else if (could_start_block && (finding == FOUND_FREE || oct_heap_is_free(address)))
        oct_fault(OCT_ERROR_DOUBLE_FREE, address, "this block has been freed already");
    else
        oct_fault(OCT_ERROR_INVALID_FREE, address, "no allocation returned this address");
}
