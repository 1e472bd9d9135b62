/* NeXTSTEP's zones, and its additions to malloc. A null zone stands for the default zone. */
#ifndef OCTAVO_OBJC_ZONE_H
#define OCTAVO_OBJC_ZONE_H

#include <malloc/zone_table.h>

#ifndef YES
#define YES 1
#endif
#ifndef NO
#define NO 0
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* A zone of the program's own needs only the members malloc, realloc, free and destroy. */
#define _NXZone _malloc_zone_t
typedef struct _NXZone NXZone;

#define NX_NOZONE ((NXZone *)0)

NXZone *NXDefaultMallocZone(void);

/* These return NX_NOZONE on failure. A child cannot have children. */
NXZone *NXCreateZone(size_t startSize, size_t granularity, int canFree);
NXZone *NXCreateChildZone(NXZone *parent, size_t startSize, size_t granularity, int canFree);

/* Ends a child. Its blocks stay put and pass to the parent. */
void NXMergeZone(NXZone *child);

/* Ends a zone and its children, and frees their blocks. */
void NXDestroyZone(NXZone *zone);

void *NXZoneMalloc(NXZone *zone, size_t size);
void *NXZoneCalloc(NXZone *zone, size_t count, size_t size);
void *NXZoneRealloc(NXZone *zone, void *block, size_t size);
void NXZoneFree(NXZone *zone, void *block);

#if defined OCTAVO_INLINE && !defined malloc && !defined free
OCTAVO_INLINE void *NXZoneMalloc(NXZone *zone, size_t size)
{
    zone = zone ? zone : NXDefaultMallocZone();
    return zone->malloc(zone, size);
}

OCTAVO_INLINE void NXZoneFree(NXZone *zone, void *block)
{
    zone = zone ? zone : NXDefaultMallocZone();
    zone->free(zone, block);
}
#endif

/* Two names for the zone that holds an address, or NX_NOZONE. */
NXZone *NXZoneFromPtr(const void *address);
NXZone *NXZoneFromPointer(const void *address);

/* The name is copied. */
void NXNameZone(NXZone *zone, const char *name);

/* Describes the block that holds an address, on standard output. */
void NXZonePtrInfo(const void *address);

/* Returns 0 if every zone is sound, else 1. */
int NXMallocCheck(void);

/* Sets a mask and returns the previous one, at first 1. The bits: 1, the last freed block stays
 * readable; 2, zero freed blocks; 4, report double frees; 8 and 16, check the heap before and
 * after each call. */
int malloc_debug(int level);

/* Sets the error handler and returns the previous one. The codes: 0, out of memory; 3, block
 * already free; 4, heap damaged; 5, pointer not in heap; 6, bad zone. */
void (*malloc_error(void (*handler)(int code)))(int code);

void malloc_singlethreaded(void);

/* These free a block of malloc's, or of any zone. */
void vfree(void *block);
void cfree(void *block);

/* Obsolete: returns 1. It yields to the mstats of <malloc/malloc.h> and of <octavo-bsd.h>. */
size_t oct_next_mstats(void);
#ifndef OCTAVO_MSTATS
#define OCTAVO_MSTATS
#ifdef __ELF__
size_t mstats(void) __asm__("oct_next_mstats");
#else
#define mstats() oct_next_mstats()
#endif
#endif

#ifdef __cplusplus
}
#endif

#endif
