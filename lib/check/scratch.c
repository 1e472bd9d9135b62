/* Growing a scratch. */
#include "scratch.h"

#include "os/os.h"

#include <string.h>

void *oct_scratch_add(struct scratch *scratch, size_t item_size)
{
    size_t used = scratch->count * item_size;

    if (used + item_size > scratch->mapped) {
        size_t size = round_up(max_size(2 * scratch->mapped, 64 * KIB), oct_os_page_size());
        void *items = scratch->failed ? NULL : oct_os_map(size, 0, false);

        scratch->failed = !items;
        if (!items)
            return NULL;
        if (scratch->items)
            memcpy(items, scratch->items, used);
        oct_scratch_end(scratch);
        scratch->items = items;
        scratch->mapped = size;
    }
    scratch->count++;
    return (char *)scratch->items + used;
}

void oct_scratch_end(struct scratch *scratch)
{
    if (scratch->items)
        oct_os_unmap(scratch->items, scratch->mapped);
}
