/* Other allocators in the process: a registered one, and the system's own malloc, which a library
 * opened with RTLD_DEEPBIND still reaches. */
#include "foreign.h"

#include "heap.h"
#include "os/os.h"
#include "os/report.h"

#include <dlfcn.h>
#include <errno.h>

#ifdef __GLIBC__
#define IS_GLIBC true
#else
#define IS_GLIBC false
#endif

static _Atomic(const struct oct_foreign_heap *) registered;

void oct_set_foreign_heap(const struct oct_foreign_heap *heap)
{
    atomic_store(&registered, heap);
}

/* glibc's own malloc, found at start-up: dlsym takes the loader's lock, and so must not run later.
 */
static struct oct_foreign_heap system_heap;
static struct oct_mallinfo (*system_info)(void);

/* Absent from a static program; the second also before glibc 2.35, and from musl. */
extern char _DYNAMIC[] __attribute__((weak));
int oct_find_module(const void *address, void *result) __asm__("_dl_find_object")
    __attribute__((weak));

#define NEXT(function, name) ((function) = (__typeof__(function))(uintptr_t)dlsym(RTLD_NEXT, name))

void oct_foreign_find_system_heap(void)
{
    if (IS_GLIBC && _DYNAMIC &&
        !(NEXT(system_heap.size, "malloc_usable_size") && NEXT(system_heap.release, "free") &&
          NEXT(system_heap.resize, "realloc") && NEXT(system_info, "mallinfo2")))
        (void)dlerror();
}

static bool system_malloc_was_used(void)
{
    static atomic_bool used;

    if (!load_relaxed(used) && system_info) {
        struct oct_mallinfo info = system_info();

        store_relaxed(used, info.arena > 0 || info.hblks > 0);
    }
    return load_relaxed(used);
}

static bool is_in_a_module(const void *address)
{
    unsigned long long description[16]; /* larger than any struct dl_find_object */

    return oct_find_module && oct_find_module(address, description) == 0;
}

/* The system's malloc cannot be asked about an address. Any that could be a block, with a
 * header before it, is taken to be one, and it makes its own checks. */
static bool may_be_systems(const void *address)
{
    return offset_in(address, 2 * sizeof(size_t)) == 0 && is_mappable(address) &&
           !oct_heap_is_free(address) && system_malloc_was_used() &&
           oct_os_is_readable(align_down((const char *)address - 1, GRANULE)) &&
           !is_in_a_module(address);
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
