/* Resizing a checked block. Faults are noted, and the reporting is left to the caller. */
#ifndef OCT_CHECK_RESIZE_H
#define OCT_CHECK_RESIZE_H

#include "life.h"

/* Resizes the block in place if it can, and otherwise moves it to `zone` if `may_move`. Lets go of
 * it, and returns its address, or NULL with errno set. */
void *oct_resize_held(struct held *held, oct_zone *zone, size_t size, bool may_move,
                      struct birth birth);

#endif
