/* The table of functions that every handle starts with. */
#ifndef TABLE_H
#define TABLE_H

#include <malloc/malloc.h>
#include <octavo.h>

#pragma GCC visibility push(hidden)

/* The largest page that the machine may have, and protect. */
#if defined __x86_64__ || defined __i386__ || defined __m68k__ || defined __wasm__ || defined _WIN32
#define LARGEST_PAGE 4096
#else
#define LARGEST_PAGE 65536
#endif

/* The default zone's table has a page to itself, which the program may make read-only. */
extern struct default_page {
    _Alignas(LARGEST_PAGE) malloc_zone_t table;
} oct_default_page;
#define oct_default_handle (oct_default_page.table)

/* New handles are copied from this, as programs may patch the default one. */
extern const malloc_zone_t oct_new_table;

/* Its malloc and free are Octavo's own, and come here while debug_is_watching. */
extern const struct oct_table_detour oct_watched_calls;

#pragma GCC visibility pop

#endif
