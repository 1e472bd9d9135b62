/* OpenStep's NSZone calls, and its calls on whole pages. */
#include "handle.h"
#include "host.h"
#include "registry.h"

#include <Foundation/NSZone.h>
#include <objc/zone.h>
#include <stdint.h>
#include <string.h>

static malloc_zone_t *table_of(NSZone *zone)
{
    return or_default((malloc_zone_t *)zone);
}

NSZone *NSDefaultMallocZone(void)
{
    return (NSZone *)&oct_default_handle;
}

NSZone *NSCreateZone(NSUInteger startSize, NSUInteger granularity, int canFree)
{
    return (NSZone *)oct_handle_create(HANDLE_NEXT, NULL, startSize, granularity, canFree);
}

void NSRecycleZone(NSZone *zone)
{
    if (!is_handle(table_of(zone)))
        return;
    oct_registry_forget(table_of(zone));
    oct_handle_recycle(table_of(zone));
}

void *NSZoneMalloc(NSZone *zone, NSUInteger size)
{
    return table_of(zone)->malloc(table_of(zone), size);
}

void *NSZoneCalloc(NSZone *zone, NSUInteger count, NSUInteger size)
{
    return NXZoneCalloc(table_of(zone), count, size);
}

/* A handle may have been recycled and its table reused, so there the block decides. */
static malloc_zone_t *owner_of(NSZone *zone, const void *block)
{
    return block && is_handle(table_of(zone)) ? or_default(NXZoneFromPtr(block)) : table_of(zone);
}

void *NSZoneRealloc(NSZone *zone, void *block, NSUInteger size)
{
    malloc_zone_t *owner = owner_of(zone, block);
    return owner->realloc(owner, block, size);
}

__attribute__((noinline)) static void free_by_member(NSZone *zone, void *block)
{
    malloc_zone_t *owner = owner_of(zone, block);
    owner->free(owner, block);
}

void NSZoneFree(NSZone *zone, void *block)
{
    if (__builtin_expect(table_of(zone)->free == oct_table_free, 1))
        oct_table_free(&oct_default_handle, block);
    else
        free_by_member(zone, block);
}

NSZone *NSZoneFromPointer(const void *address)
{
    return (NSZone *)NXZoneFromPtr(address);
}

NSZone *NSZoneFromPtr(const void *address)
{
    return NSZoneFromPointer(address);
}

BOOL NSZoneCheck(NSZone *zone)
{
    return malloc_zone_check(table_of(zone)) ? YES : NO;
}

struct NSZoneStats NSZoneStats(NSZone *zone)
{
    malloc_statistics_t stats;
    malloc_zone_statistics(table_of(zone), &stats);
    return (struct NSZoneStats){
        .bytes_total = stats.size_allocated,
        .chunks_used = stats.blocks_in_use,
        .bytes_used = stats.size_in_use,
        .bytes_free =
            stats.size_allocated > stats.size_in_use ? stats.size_allocated - stats.size_in_use : 0,
    };
}

/* ---- Pages ---- */

NSUInteger NSPageSize(void)
{
    return oct_page_size();
}

NSUInteger NSLogPageSize(void)
{
    return (NSUInteger)__builtin_ctzll(oct_page_size());
}

NSUInteger NSRoundDownToMultipleOfPageSize(NSUInteger size)
{
    return size & ~(oct_page_size() - 1);
}

NSUInteger NSRoundUpToMultipleOfPageSize(NSUInteger size)
{
    return NSRoundDownToMultipleOfPageSize(size + oct_page_size() - 1);
}

NSUInteger NSRealMemoryAvailable(void)
{
    uint64_t bytes = oct_host_physical_bytes();
    return bytes < SIZE_MAX ? (NSUInteger)bytes : SIZE_MAX;
}

void *NSAllocateMemoryPages(NSUInteger size)
{
    return oct_system_map(size);
}

void NSDeallocateMemoryPages(void *pages, NSUInteger size)
{
    if (pages)
        oct_system_unmap(pages, size);
}

void NSCopyMemoryPages(const void *source, void *destination, NSUInteger size)
{
    memmove(destination, source, size);
}
