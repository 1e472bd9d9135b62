/* Slabs of medium blocks. Each block has a descriptor, as other large blocks do. The caller holds
 * the arena's lock. */
#ifndef OCT_MEDIUM_H
#define OCT_MEDIUM_H

#include "arena.h"

/* For oct_arena_open_slab. */
struct span *oct_medium_new_slab(struct arena *arena, unsigned size_class);

/* The descriptor of a block of that class, or NULL if there is no memory. */
struct span *oct_medium_take(struct arena *arena, unsigned size_class, bool *zeroed);
void oct_medium_give(struct arena *arena, struct span *large);

#endif
