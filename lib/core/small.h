/* Small blocks, in batches between a thread and the arenas' depots and slabs. These calls lock for
 * themselves, and leave a tick due. */
#ifndef OCT_SMALL_H
#define OCT_SMALL_H

#include "arena.h"

/* A block that reached its slab twice, and is to be reported once no lock is held; or NULL. */
extern INTERNAL _Atomic(void *) oct_freed_twice;

/* Fills blocks[0] up to blocks[count - 1], or fewer, and returns how many. It leaves no pointer in
 * the rest. */
size_t oct_small_take(unsigned size_class, void **blocks, size_t count);

/* Takes a block in the window from a slab whose lock the caller holds, or returns NULL. */
void *oct_small_take_in(struct span *slab, struct window window);

/* The arena of a block's slab. It takes no lock. */
struct arena *oct_small_owner(const void *block, unsigned size_class);

/* Take blocks back. The first goes by way of a depot if there is room, and returns whether there
 * was. The second goes straight to their slabs. */
bool oct_small_flush(unsigned size_class, void *const *blocks, size_t count);
void oct_small_give(unsigned size_class, void *const *blocks, size_t count);

/* Returns a depot's blocks to their slabs. */
void oct_small_drain(struct arena *arena, unsigned size_class);

/* Whether a block is free in its slab, or has none. */
bool oct_small_is_in_slab(const void *block, unsigned size_class);

/* The same, or it waits in a depot. */
bool oct_small_is_free(const void *block, unsigned size_class);

#endif
