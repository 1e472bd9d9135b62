/* Darwin's calls on one zone or block. */
#include "handle.h"
#include "host.h"
#include "registry.h"

#include <errno.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

malloc_zone_t *malloc_create_zone(vm_size_t start_size, unsigned flags)
{
    (void)flags;
    return oct_handle_create(HANDLE_DARWIN, NULL, start_size, 0, true);
}

void malloc_destroy_zone(malloc_zone_t *zone)
{
    if (!is_handle(zone))
        malloc_set_zone_name(zone, NULL);
    oct_registry_forget(zone);
    zone->destroy(zone);
}

/* ---- Blocks ---- */

void *malloc_zone_malloc(malloc_zone_t *zone, size_t size)
{
    return zone->malloc(zone, size);
}

void *malloc_zone_calloc(malloc_zone_t *zone, size_t count, size_t size)
{
    return zone->calloc(zone, count, size);
}

void *malloc_zone_valloc(malloc_zone_t *zone, size_t size)
{
    return zone->valloc(zone, size);
}

void *malloc_zone_memalign(malloc_zone_t *zone, size_t alignment, size_t size)
{
    if (alignment < sizeof(void *) || (alignment & (alignment - 1)) ||
        !MEMBER_SINCE(zone, 5, memalign)) {
        errno = EINVAL;
        return NULL;
    }
    return zone->memalign(zone, alignment, size);
}

void *malloc_zone_realloc(malloc_zone_t *zone, void *block, size_t size)
{
    return zone->realloc(zone, block, size);
}

void malloc_zone_free(malloc_zone_t *zone, void *block)
{
    zone->free(zone, block);
}

unsigned malloc_zone_batch_malloc(malloc_zone_t *zone, size_t size, void **blocks, unsigned count)
{
    return zone->batch_malloc ? zone->batch_malloc(zone, size, blocks, count) : 0;
}

void malloc_zone_batch_free(malloc_zone_t *zone, void **blocks, unsigned count)
{
    if (zone->batch_free) {
        zone->batch_free(zone, blocks, count);
        return;
    }
    for (unsigned i = 0; i < count; i++)
        if (blocks[i])
            zone->free(zone, blocks[i]);
}

malloc_zone_t *malloc_zone_from_ptr(const void *address)
{
    struct oct_block block;
    if (starts_block(address, &block))
        return oct_handle_of(block.zone);
    return oct_registry_owner(address, &block.size);
}

size_t malloc_size(const void *address)
{
    struct oct_block block;
    if (starts_block(address, &block))
        return at_least_one(block.size);
    oct_registry_owner(address, &block.size);
    return block.size;
}

size_t malloc_good_size(size_t size)
{
    return oct_good_size(size);
}

/* ---- Names ---- */

/* A custom zone's name may be the program's own string, so our copies say whose they are. */
struct name_copy {
    const malloc_zone_t *owner;
    char text[];
};

static void free_name_copy(const malloc_zone_t *zone, const char *name)
{
    struct oct_block block;
    if (!oct_block_at(name, &block))
        return;
    struct name_copy *copy = block.start;
    if (copy->text == name && copy->owner == zone)
        oct_free(copy);
}

static void name_custom_zone(malloc_zone_t *zone, const char *name)
{
    struct name_copy *copy = NULL;
    if (name) {
        size_t size = strlen(name) + 1;
        copy = oct_malloc(sizeof *copy + size);
        if (!copy)
            return;
        copy->owner = zone;
        memcpy(copy->text, name, size);
    }
    free_name_copy(zone, zone->zone_name);
    zone->zone_name = copy ? copy->text : NULL;
}

void malloc_set_zone_name(malloc_zone_t *zone, const char *name)
{
    if (!is_handle(zone))
        name_custom_zone(zone, name);
    else if (oct_zone_set_name(native_of(zone), name) == 0)
        oct_handle_show_name(zone);
}

/* oct_zone_set_name does not tell the handle, so the native zone has the last word. */
const char *malloc_get_zone_name(malloc_zone_t *zone)
{
    return is_handle(zone) && native_of(zone) ? oct_zone_name(native_of(zone)) : zone->zone_name;
}

/* ---- Messages ---- */

/* A zone's own members call this, so it keeps clear of stdio's locks and buffers if it can. */
OCT_PRINTF(1, 2) void malloc_printf(const char *format, ...)
{
    char text[1024];
    int saved = errno;
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (length >= (int)sizeof text) {
        va_start(arguments, format);
        vfprintf(stderr, format, arguments);
        va_end(arguments);
    } else if (length > 0) {
        while (write(STDERR_FILENO, text, (unsigned)length) < 0 && errno == EINTR)
            continue;
    }
    errno = saved;
}

/* ---- Purgeable memory, which is never purged ---- */

malloc_zone_t *malloc_default_purgeable_zone(void)
{
    static malloc_zone_t *_Atomic purgeable;
    malloc_zone_t *existing = purgeable;
    if (existing)
        return existing;

    malloc_zone_t *made = malloc_create_zone(0, 0);
    if (!made)
        return NULL;
    malloc_set_zone_name(made, "DefaultPurgeableMallocZone");
    if (!atomic_compare_exchange_strong(&purgeable, &existing, made))
        malloc_destroy_zone(made);
    return purgeable;
}

void malloc_make_purgeable(void *block)
{
    (void)block;
}

int malloc_make_nonpurgeable(void *block)
{
    (void)block;
    return 0;
}
