/* OpenStep's zones and pages: the calls that need no Objective-C. A null zone stands for the
 * default zone. */
#ifndef OCTAVO_NSZONE_H
#define OCTAVO_NSZONE_H

#include <malloc/zone_struct.h>
#include <stddef.h>

/* As in GCC's <objc/objc.h>, unless a runtime has been there first. Windows has one too. */
#if !defined(__objc_INCLUDE_GNU) && !defined(OBJC_BOOL_DEFINED) && !defined(BOOL)
#ifndef _WIN32
typedef unsigned char BOOL;
#elif !defined _MINWINDEF_
typedef int BOOL;
#endif
#endif
#ifndef YES
#define YES 1
#endif
#ifndef NO
#define NO 0
#endif

#ifndef NSINTEGER_DEFINED
#define NSINTEGER_DEFINED 1
typedef ptrdiff_t NSInteger;
typedef size_t NSUInteger;
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* May be cast to and from NXZone and malloc_zone_t. */
typedef struct _NSZone NSZone;

NSZone *NSDefaultMallocZone(void);

/* `canFree` is an int so that a declaration without a prototype agrees with this one. */
NSZone *NSCreateZone(NSUInteger startSize, NSUInteger granularity, int canFree);

/* Ends the zone. Its live blocks pass to the default zone, and NSZoneFree and NSZoneRealloc still
 * take the old handle with them. */
void NSRecycleZone(NSZone *zone);

void *NSZoneMalloc(NSZone *zone, NSUInteger size);
void *NSZoneCalloc(NSZone *zone, NSUInteger count, NSUInteger size);
/* A block stays in the zone that holds it. */
void *NSZoneRealloc(NSZone *zone, void *block, NSUInteger size);
void NSZoneFree(NSZone *zone, void *block);

#if defined OCTAVO_INLINE && !defined malloc && !defined free
OCTAVO_INLINE void *NSZoneMalloc(NSZone *zone, NSUInteger size)
{
    malloc_zone_t *oct_table = (malloc_zone_t *)(void *)(zone ? zone : NSDefaultMallocZone());
    return oct_table->malloc(oct_table, size);
}
#endif

/* Two names for the zone that holds an address, or NULL. */
NSZone *NSZoneFromPointer(const void *address);
NSZone *NSZoneFromPtr(const void *address);

/* GNUstep's additions. */
struct NSZoneStats {
    size_t bytes_total;
    size_t chunks_used;
    size_t bytes_used;
    size_t chunks_free;
    size_t bytes_free;
};
struct NSZoneStats NSZoneStats(NSZone *zone);
BOOL NSZoneCheck(NSZone *zone);

NSUInteger NSPageSize(void);
NSUInteger NSLogPageSize(void);
NSUInteger NSRoundUpToMultipleOfPageSize(NSUInteger size);
NSUInteger NSRoundDownToMultipleOfPageSize(NSUInteger size);
NSUInteger NSRealMemoryAvailable(void);

/* Whole pages, zeroed, in no zone. */
void *NSAllocateMemoryPages(NSUInteger size);
void NSDeallocateMemoryPages(void *pages, NSUInteger size);
void NSCopyMemoryPages(const void *source, void *destination, NSUInteger size);

#ifdef __cplusplus
}
#endif

#endif
