/* Other allocators in the process: a registered one, and the system's own malloc, which a library
 * opened with RTLD_DEEPBIND still reaches. */
#include "foreign.h"

#include "heap.h"
#include "os/os.h"
#include "os/report.h"

#include <errno.h>

static _Atomic(const struct oct_foreign_heap *) registered;

void oct_set_foreign_heap(const struct oct_foreign_heap *heap)
{
    atomic_store(&registered, heap);
}

static const struct oct_foreign_heap *systems_heap_of(const void *address)
{
    return offset_in(address, 2 * sizeof(size_t)) == 0 && is_mappable(address) &&
                   !oct_heap_is_free(address)
               ? oct_os_malloc_of(address)
               : NULL;
}

const struct oct_foreign_heap *oct_foreign_owner(const void *address, enum finding finding)
{
    const struct oct_foreign_heap *heap = atomic_load(&registered);
    int saved_errno = errno;

    if (!heap || finding == FOUND_FREE || heap->size(address) == 0)
        heap = finding == FOUND_NOTHING ? systems_heap_of(address) : NULL;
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
