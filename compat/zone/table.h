/* The table of functions that every handle starts with. */
#ifndef TABLE_H
#define TABLE_H

#include <malloc/malloc.h>
#include <octavo.h>

/* The largest page that the machine may have. */
#if defined __x86_64__ || defined __i386__ || defined __m68k__
#define LARGEST_PAGE 4096
#else
#define LARGEST_PAGE 65536
#endif

/* The default zone's table has a page to itself, which the program may make read-only. */
extern __attribute__((visibility("hidden"))) struct default_page {
    _Alignas(LARGEST_PAGE) malloc_zone_t table;
} oct_default_page;
#define oct_default_handle (oct_default_page.table)

/* New handles are copied from this, as programs may patch the default one. */
extern __attribute__((visibility("hidden"))) const malloc_zone_t oct_new_table;

/* Its malloc and free are Octavo's own, and come here while debug_is_watching. */
extern __attribute__((visibility("hidden"))) const struct oct_table_detour oct_watched_calls;

#endif
