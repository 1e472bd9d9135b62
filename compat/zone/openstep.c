/* OpenStep's NSZone calls, and its calls on whole pages. */
#include "handle.h"

#include <Foundation/NSZone.h>
#include <objc/zone.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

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
    return (NSZone *)oct_handle_create(NULL, startSize, granularity, canFree);
}

void NSRecycleZone(NSZone *zone)
{
    if (oct_is_handle(table_of(zone)))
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

/* The next two go by the block alone: `zone` may have been recycled, and its bytes reused. */

void *NSZoneRealloc(NSZone *zone, void *block, NSUInteger size)
{
    malloc_zone_t *owner = or_default(block ? NXZoneFromPtr(block) : (malloc_zone_t *)zone);
    return owner->realloc(owner, block, size);
}

void NSZoneFree(NSZone *zone, void *block)
{
    (void)zone;
    oct_default_handle.free(&oct_default_handle, block);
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
        .bytes_free = stats.size_allocated - stats.size_in_use,
    };
}

/* ---- Pages ---- */

NSUInteger NSPageSize(void)
{
    return oct_page_size();
}

NSUInteger NSLogPageSize(void)
{
    return (NSUInteger)__builtin_ctzl(oct_page_size());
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
    uint64_t bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    return bytes < SIZE_MAX ? (NSUInteger)bytes : SIZE_MAX;
}

void *NSAllocateMemoryPages(NSUInteger size)
{
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

void NSDeallocateMemoryPages(void *pages, NSUInteger size)
{
    if (pages)
        munmap(pages, size);
}

void NSCopyMemoryPages(const void *source, void *destination, NSUInteger size)
{
    memmove(destination, source, size);
}
