/* Resizing a checked block. Errors are deferred, and the reporting is left to the caller. */
#ifndef OCT_CHECK_RESIZE_H
#define OCT_CHECK_RESIZE_H

#include "lifecycle.h"

/* Resizes the block in place if it can, and otherwise moves it to `zone` if `may_move`. Unlocks
 * it, and returns its address, or NULL with errno set. */
void *oct_resize_locked(struct locked_block *locked, oct_zone *zone, size_t size, bool may_move,
                        struct origin origin);

#endif
