/* Allocators that are broken on purpose, to prove that the model can fail. The linker puts these
 * wrappers between the VM and Octavo, and BROKEN in the environment names the fault. */
#include <MacMemory.h>
#include <errno.h>
#include <octavo.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define WRAPPER(type, name, ...)                                                                   \
    type __real_##name(__VA_ARGS__);                                                               \
    type __wrap_##name(__VA_ARGS__);                                                               \
    type __wrap_##name(__VA_ARGS__)

static char *last_block;
static Handle last_locked;

static bool fault(const char *name)
{
    const char *chosen = getenv("BROKEN");
    return chosen && strcmp(chosen, name) == 0;
}

/* The option counts down to the request that fails. */
static bool failure_is_armed(void)
{
    return *oct_watch_option("fail_system") > 0;
}

/* ---- The malloc family ---- */

WRAPPER(void *, oct_malloc, size_t size)
{
    if (fault("overlap") && last_block && size <= oct_malloc_usable_size(last_block))
        return last_block;
    if (fault("scribble") && last_block)
        last_block[0] ^= 1;
    bool was_armed = failure_is_armed();
    last_block = __real_oct_malloc(fault("short") ? size / 2 : size);
    if (!last_block && fault("errno"))
        errno = EINVAL;
    if (was_armed && !failure_is_armed() && fault("leak-on-failure"))
        __real_oct_malloc(1);
    return last_block;
}

WRAPPER(void *, oct_calloc, size_t count, size_t size)
{
    char *block = __real_oct_calloc(count, size);
    if (block && size > 0 && fault("dirty"))
        block[size - 1] = 1;
    return block;
}

WRAPPER(void *, oct_memalign, size_t alignment, size_t size)
{
    return __real_oct_memalign(fault("misalign") ? alignment / 2 : alignment, size);
}

WRAPPER(void *, oct_realloc, void *old, size_t size)
{
    size_t old_size = oct_malloc_usable_size(old);
    char *block = __real_oct_realloc(old, size);
    if (block && block != old && size > 1000 && old_size > 1000 && fault("copy"))
        block[500] ^= 1;
    if (block && block != old && fault("crash"))
        raise(SIGSEGV);
    if (!block && fault("loss-on-failure"))
        *(char *)old ^= 1;
    return block;
}

WRAPPER(void, oct_free, void *block)
{
    last_block = NULL;
    if (!fault("leak"))
        __real_oct_free(block);
}

/* ---- Zones ---- */

WRAPPER(void *, oct_zone_malloc, oct_zone *zone, size_t size)
{
    return __real_oct_zone_malloc(fault("stray") ? NULL : zone, size);
}

WRAPPER(void **, oct_zone_malloc_group, oct_zone *zone, size_t count, const size_t *sizes,
        size_t size, void **blocks)
{
    void **result = __real_oct_zone_malloc_group(zone, count, sizes, size, blocks);
    if (result && count > 1 && sizes[0] == sizes[1] && fault("disorder")) {
        void *first = blocks[0];
        blocks[0] = blocks[1];
        blocks[1] = first;
    }
    return result;
}

/* ---- Handles ---- */

WRAPPER(void, HLock, Handle handle)
{
    last_locked = handle;
    __real_HLock(handle);
    if (fault("no-lock"))
        HUnlock(handle);
}

WRAPPER(void, EmptyHandle, Handle handle)
{
    if (fault("empty-locked"))
        HUnlock(handle);
    __real_EmptyHandle(handle);
}

WRAPPER(Size, CompactMem, Size wanted)
{
    if (last_locked && fault("move-locked"))
        HUnlock(last_locked);
    Ptr before = last_locked ? *last_locked : NULL;
    Size largest = __real_CompactMem(wanted);
    if (last_locked && *last_locked != before && fault("slide"))
        **last_locked ^= 1;
    return largest;
}

WRAPPER(void, PurgeMem, Size wanted)
{
    if (last_locked && fault("purge-all"))
        HPurge(last_locked);
    if (!fault("no-purge"))
        __real_PurgeMem(wanted);
}
