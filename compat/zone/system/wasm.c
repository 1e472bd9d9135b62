/* See host.h. Emscripten's mmap would take 64K for each page, and no page has a protection. */
#ifdef __EMSCRIPTEN__
#include "../host.h"

#include <emscripten/heap.h>
#include <octavo.h>
#include <stdlib.h>
#include <string.h>

void *oct_host_take_pages(size_t size)
{
    size_t whole = (size + oct_page_size() - 1) & -oct_page_size();
    void *pages = whole ? aligned_alloc(oct_page_size(), whole) : NULL;
    return pages ? memset(pages, 0, whole) : NULL;
}

void oct_host_give_pages(void *pages, size_t size)
{
    (void)size;
    free(pages);
}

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
