/* The table of functions that every handle starts with. */
#ifndef TABLE_H
#define TABLE_H

#include <malloc/malloc.h>

/* New handles are copied from this, as programs may patch the default one. */
extern __attribute__((visibility("hidden"))) const malloc_zone_t oct_new_table;

#endif
