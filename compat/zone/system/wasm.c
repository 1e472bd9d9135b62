/* See host.h. No page has a protection, and all are resident. */
#ifdef __EMSCRIPTEN__
#include "../host.h"

#include <emscripten/heap.h>

void oct_host_unprotect_page(void *page)
{
    (void)page;
}

void oct_host_evict_page(void *page)
{
    (void)page;
}

uint64_t oct_host_physical_bytes(void)
{
    return emscripten_get_heap_max();
}
#endif
