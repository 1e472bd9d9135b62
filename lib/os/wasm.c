/* The WebAssembly back end, for Emscripten. Memory only grows, and has no pages to give back or to
 * close. So mappings are blocks of the host's malloc, which can use what Octavo has unmapped. */
#include "backend.h"

#include <emscripten.h>
#include <emscripten/heap.h>
#include <emscripten/threading.h>
#include <malloc.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

/* Any size would do, and a small one wastes least. */
size_t oct_os_true_page_size(void)
{
    return 4 * KIB;
}

/* Unless the program lets its memory grow, the host's malloc aborts rather than fail. It does not
 * tell how large its holes are, but for the last: so the others count for half. */
static bool might_fit(size_t size, size_t alignment)
{
    uint64_t wanted = (uint64_t)size + alignment + 64 * KIB;
    size_t beyond = excess(emscripten_get_heap_max(), (size_t)*emscripten_get_sbrk_ptr());

    if (wanted <= beyond)
        return true;

    struct mallinfo host = mallinfo();
    return wanted <=
           max_size(beyond + (size_t)host.keepcost, excess((size_t)host.fordblks, MIB) / 2);
}

/* NOLINTNEXTLINE(readability-non-const-parameter) */
char *oct_os_map_near(char *hint, size_t size, size_t alignment, bool sparse)
{
    char *start = oct_os_may_request() && might_fit(size, alignment)
                      ? KEEPING_ERRNO(memalign(alignment, size))
                      : NULL;

    (void)hint, (void)sparse;
    if (start && oct_mapping_add((struct mapping){start, size, start}))
        return start;
    free(start);
    return NULL;
}

void oct_os_release(const struct mapping *mapping)
{
    free(mapping->origin);
}

/* It gives nothing back, but it lets runs merge, and a mapping that is all free then goes. */
bool oct_os_purge(void *start, size_t size)
{
    (void)start, (void)size;
    return true;
}

bool oct_os_zero(void *start, size_t size)
{
    memset(start, 0, size);
    return true;
}

bool oct_os_protect(void *start, size_t size, bool closed)
{
    (void)start, (void)size;
    return !closed;
}

bool oct_os_open_pages(void *start, size_t size, bool marked)
{
    (void)start, (void)size, (void)marked;
    return true;
}

bool oct_os_is_readable(const void *address)
{
    return (uintptr_t)address / WASM_PAGE_SIZE < __builtin_wasm_memory_size(0);
}

size_t oct_os_address_limit(void)
{
    return emscripten_get_heap_max();
}

unsigned oct_os_processors(void)
{
    return OCT_HAS_THREADS ? (unsigned)emscripten_num_logical_cores() : 1;
}

bool oct_os_prepare_barrier(void)
{
    return false;
}

bool oct_os_barrier(void)
{
    return false;
}

/* A browser's main thread may not sleep. */
void oct_os_yield(unsigned attempts)
{
    (void)attempts;
    if (OCT_HAS_THREADS)
        sched_yield();
}

void oct_os_start(void)
{
}

const char *oct_os_program_name(void)
{
    return "wasm";
}

/* libc's own constructor sets up the environment, ahead of ours. */
bool oct_os_environment(const char *name, const char **value)
{
    *value = getenv(name);
    return true;
}

void oct_os_break(void)
{
    emscripten_debugger();
}
