/* Slabs of medium blocks. A free one has whole pages, so it counts as idle, and a tick may purge it
 * while its neighbours live. The caller holds the arena's lock. */
#ifndef OCT_MEDIUM_H
#define OCT_MEDIUM_H

#include "arena.h"

/* The descriptor of a block of that class, or NULL if there is no memory. */
struct span *oct_medium_take(struct arena *arena, unsigned size_class, bool *zeroed);
void oct_medium_give(struct arena *arena, struct span *large);

/* Purges free blocks until `bytes` have gone, or all. Returns how many are left to go. */
size_t oct_medium_purge(struct arena *arena, size_t bytes);

#endif
