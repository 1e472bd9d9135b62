/* Addresses that reach free, realloc or malloc_usable_size and are no live block's. They go to
 * another allocator if they are its own, and are reported if not. */
#ifndef OCT_FOREIGN_H
#define OCT_FOREIGN_H

#include "zone/zone.h"

/* The allocator that owns `address`, or NULL. `finding` is what oct_block_find made of it. */
const struct oct_foreign_heap *oct_foreign_owner(const void *address, enum finding finding);

/* Reports the free or the resize of an address that nobody owns. */
void oct_foreign_report(const void *address, enum finding finding);

#endif
