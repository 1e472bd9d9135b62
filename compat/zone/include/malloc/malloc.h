/* Darwin's zones. A call that names a zone goes through the zone's table of functions. */
#ifndef OCTAVO_MALLOC_MALLOC_H
#define OCTAVO_MALLOC_MALLOC_H

#include <mach/mach.h>
#include <malloc/zone_table.h>
#include <stdlib.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Zones and their blocks ---- */

malloc_zone_t *malloc_default_zone(void);
malloc_zone_t *malloc_create_zone(vm_size_t start_size, unsigned flags);
void malloc_destroy_zone(malloc_zone_t *zone);

void *malloc_zone_malloc(malloc_zone_t *zone, size_t size);
void *malloc_zone_calloc(malloc_zone_t *zone, size_t count, size_t size);
/* Page-aligned and zeroed. */
void *malloc_zone_valloc(malloc_zone_t *zone, size_t size);
/* Fails unless `alignment` is a power of two, and at least the size of a pointer. */
void *malloc_zone_memalign(malloc_zone_t *zone, size_t alignment, size_t size);
void *malloc_zone_realloc(malloc_zone_t *zone, void *block, size_t size);
void malloc_zone_free(malloc_zone_t *zone, void *block);

#if defined OCTAVO_INLINE && !defined malloc && !defined free
OCTAVO_INLINE void *malloc_zone_malloc(malloc_zone_t *zone, size_t size)
{
    return zone->malloc(zone, size);
}

OCTAVO_INLINE void malloc_zone_free(malloc_zone_t *zone, void *block)
{
    zone->free(zone, block);
}
#endif

/* Returns how many blocks it made. */
unsigned malloc_zone_batch_malloc(malloc_zone_t *zone, size_t size, void **blocks, unsigned count);
void malloc_zone_batch_free(malloc_zone_t *zone, void **blocks, unsigned count);

/* NULL unless `block` is the start of a live block. */
malloc_zone_t *malloc_zone_from_ptr(const void *block);

/* The name is copied; NULL clears it. */
void malloc_set_zone_name(malloc_zone_t *zone, const char *name);
const char *malloc_get_zone_name(malloc_zone_t *zone);

/* Plain free, realloc and malloc_size reach the blocks of a registered zone. */
void malloc_zone_register(malloc_zone_t *zone);
void malloc_zone_unregister(malloc_zone_t *zone);

/* Nothing is ever purged, so malloc_make_nonpurgeable returns 0. */
malloc_zone_t *malloc_default_purgeable_zone(void);
void malloc_make_purgeable(void *block);
int malloc_make_nonpurgeable(void *block);

/* ---- Looking at zones: here NULL stands for all of them ---- */

typedef struct malloc_statistics_t {
    unsigned blocks_in_use;
    size_t size_in_use;
    size_t max_size_in_use;
    size_t size_allocated;
} malloc_statistics_t;

void malloc_zone_statistics(malloc_zone_t *zone, malloc_statistics_t *stats);

/* Gives back at least `goal` free bytes if it can, or all if `goal` is 0. Returns how many. */
size_t malloc_zone_pressure_relief(malloc_zone_t *zone, size_t goal);

/* Returns nonzero if all is sound. */
boolean_t malloc_zone_check(malloc_zone_t *zone);

void malloc_zone_print(malloc_zone_t *zone, boolean_t verbose);
void malloc_zone_print_ptr_info(void *block);
void malloc_zone_log(malloc_zone_t *zone, void *address);

/* Like printf, to standard error. Under 1,024 bytes, it takes no lock and no memory. */
void malloc_printf(const char *format, ...);

struct mstats {
    size_t bytes_total;
    size_t chunks_used;
    size_t bytes_used;
    size_t chunks_free;
    size_t bytes_free;
};

/* This mstats displaces that of <zone.h>, and yields to that of <octavo-bsd.h>. */
struct mstats oct_darwin_mstats(void);
#if !defined(OCTAVO_MSTATS) && defined(__ELF__)
#define OCTAVO_MSTATS
struct mstats mstats(void) __asm__("oct_darwin_mstats");
#elif !defined(OCTAVO_BSD_H)
#undef mstats
#define OCTAVO_MSTATS
#define mstats() oct_darwin_mstats()
#endif

/* ---- Enumeration ---- */

typedef struct {
    vm_address_t address;
    vm_size_t size;
} vm_range_t;

#define MALLOC_PTR_IN_USE_RANGE_TYPE   1
#define MALLOC_PTR_REGION_RANGE_TYPE   2
#define MALLOC_ADMIN_REGION_RANGE_TYPE 4

typedef kern_return_t memory_reader_t(task_t task, vm_address_t address, vm_size_t size,
                                      void **local);
typedef void vm_range_recorder_t(task_t task, void *context, unsigned type, vm_range_t *ranges,
                                 unsigned count);

typedef struct malloc_introspection_t {
    kern_return_t (*enumerator)(task_t task, void *context, unsigned type_mask, vm_address_t zone,
                                memory_reader_t reader, vm_range_recorder_t recorder);
    size_t (*good_size)(malloc_zone_t *zone, size_t size);
    boolean_t (*check)(malloc_zone_t *zone);
    void (*print)(malloc_zone_t *zone, boolean_t verbose);
    void (*log)(malloc_zone_t *zone, void *address);
    void (*force_lock)(malloc_zone_t *zone);
    void (*force_unlock)(malloc_zone_t *zone);
    void (*statistics)(malloc_zone_t *zone, malloc_statistics_t *stats);
    boolean_t (*zone_locked)(malloc_zone_t *zone);

    /* From version 7; never called. */
    boolean_t (*enable_discharge_checking)(malloc_zone_t *zone);
    void (*disable_discharge_checking)(malloc_zone_t *zone);
    void (*discharge)(malloc_zone_t *zone, void *block);
    void *enumerate_unavailable_without_blocks;

    /* From version 9. */
    void (*reinit_lock)(malloc_zone_t *zone);
} malloc_introspection_t;

/* Lists this process's zones. The array lasts until the calling thread asks again or ends. */
kern_return_t malloc_get_all_zones(task_t task, memory_reader_t reader, vm_address_t **zones,
                                   unsigned *count);

#ifdef __cplusplus
}
#endif

#endif
