/* NeXTSTEP's NXZone calls, and its lesser additions to malloc. */
#include "debug.h"
#include "handle.h"
#include "host.h"
#include "registry.h"

#include <errno.h>
#include <objc/zone.h>
#include <stdlib.h>
#include <string.h>

NXZone *NXDefaultMallocZone(void)
{
    return &oct_default_handle;
}

NXZone *NXCreateZone(size_t startSize, size_t granularity, int canFree)
{
    return oct_handle_create(HANDLE_NEXT, NULL, startSize, granularity, canFree);
}

NXZone *NXCreateChildZone(NXZone *parent, size_t startSize, size_t granularity, int canFree)
{
    parent = or_default(parent);
    if (!is_handle(parent)) {
        errno = EINVAL;
        return NX_NOZONE;
    }
    return oct_handle_create(HANDLE_NEXT, real_zone_of(parent), startSize, granularity, canFree);
}

void NXMergeZone(NXZone *child)
{
    if (!child || !is_handle(child) || !oct_zone_parent(native_of(child))) {
        oct_debug_bad_zone(child, "NXMergeZone was given a zone that is not a child");
    } else if (oct_zone_merge(native_of(child)) == ENOMEM) {
        errno = ENOMEM;
        oct_debug_allocated(NULL);
    }
}

void NXDestroyZone(NXZone *zone)
{
    malloc_destroy_zone(or_default(zone));
}

void *NXZoneMalloc(NXZone *zone, size_t size)
{
    zone = or_default(zone);
    return zone->malloc(zone, size);
}

/* A program's own NXZone has no calloc member. */
void *NXZoneCalloc(NXZone *zone, size_t count, size_t size)
{
    zone = or_default(zone);
    if (is_handle(zone))
        return zone->calloc(zone, count, size);
    if (__builtin_mul_overflow(count, size, &size)) {
        errno = ENOMEM;
        return NULL;
    }
    void *block = zone->malloc(zone, size);
    return block ? memset(block, 0, size) : NULL;
}

void *NXZoneRealloc(NXZone *zone, void *block, size_t size)
{
    zone = or_default(zone);
    return zone->realloc(zone, block, size);
}

void NXZoneFree(NXZone *zone, void *block)
{
    zone = or_default(zone);
    zone->free(zone, block);
}

NXZone *NXZoneFromPtr(const void *address)
{
    size_t size;
    oct_zone *native = oct_zone_of(address);
    return native ? oct_handle_of(native) : oct_registry_owner(address, &size);
}

NXZone *NXZoneFromPointer(const void *address)
{
    return NXZoneFromPtr(address);
}

void NXNameZone(NXZone *zone, const char *name)
{
    malloc_set_zone_name(or_default(zone), name);
}

void NXZonePtrInfo(const void *address)
{
    NXZone *zone = NXZoneFromPtr(address);
    if (!zone) {
        puts("ptr not in heap");
        return;
    }
    struct oct_block block;
    if (oct_block_at(address, &block))
        printf("block %p, size %zu, in use", block.start, block.size);
    else if (is_handle(zone))
        printf("address %p, free", address);
    else
        printf("block %p, size %zu, in use", address, malloc_size(address));
    const char *name = malloc_get_zone_name(zone);
    printf(", zone %p (%s)\n", (void *)zone, name ? name : "unnamed");
}

int NXMallocCheck(void)
{
    if (malloc_zone_check(NULL))
        return 0;
    puts("NXMallocCheck: the heap is damaged");
    return 1;
}

/* Locks are already skipped while the process has one thread. */
void malloc_singlethreaded(void)
{
}

/* Old code gives these two what valloc and calloc returned, and those may be the host's. */
static void free_either(void *block)
{
    if (OCT_OVERRIDE || NXZoneFromPtr(block))
        oct_free(block);
    else
        free(block);
}

void vfree(void *block)
{
    free_either(block);
}

/* Weak, because liboctavo may have a cfree among its libc names. */
OCT_WEAK void cfree(void *block)
{
    free_either(block);
}

size_t oct_next_mstats(void)
{
    return 1;
}
