/* What NeXTSTEP's and Darwin's zones share: the table, and two questions on sizes. */
#ifndef OCTAVO_ZONE_TABLE_H
#define OCTAVO_ZONE_TABLE_H

#include <mach/mach_types.h>
#include <malloc/zone_struct.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The usable size of a live block of any zone; 0 for any other address. */
size_t malloc_size(const void *block);

/* What a request would be rounded up to. */
size_t malloc_good_size(size_t size);

#ifdef __cplusplus
}
#endif

#endif
