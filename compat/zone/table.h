/* The table of functions that every handle starts with. */
#ifndef TABLE_H
#define TABLE_H

#include <malloc/malloc.h>
#include <octavo.h>

/* New handles are copied from this, as programs may patch the default one. */
extern __attribute__((visibility("hidden"))) const malloc_zone_t oct_new_table;

/* Its malloc and free are Octavo's own, and come here while debug_is_watching. */
extern __attribute__((visibility("hidden"))) const struct oct_table_detour oct_watched_calls;

#endif
