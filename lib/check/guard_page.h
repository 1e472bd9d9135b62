/* Guard pages, and the faults that they and touch tracking cause. The caller holds the lock of the
 * frame's span. */
#ifndef OCT_CHECK_GUARD_PAGE_H
#define OCT_CHECK_GUARD_PAGE_H

#include "view.h"

/* Makes the last page of the engine's block a guard. Fails if the kernel allows no more. */
bool oct_guard_page_add(const struct block *block);

/* These take a paged frame. The first makes all of it a guard, and the second none. */
void oct_guard_page_cover(const struct view *view);
void oct_guard_page_remove(struct view *view);

/* Closes a live paged frame until it is touched, or returns false. */
bool oct_guard_page_watch(struct view *view);
/* Takes any frame. The caller writes the view. */
void oct_guard_page_unwatch(struct view *view);

#endif
