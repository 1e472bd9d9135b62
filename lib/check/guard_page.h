/* Guard pages, and the faults that they and touch tracking cause. The caller holds the lock of the
 * block's span, and writes the view afterwards unless the call says that it does. */
#ifndef OCT_CHECK_GUARD_PAGE_H
#define OCT_CHECK_GUARD_PAGE_H

#include "view.h"

/* Makes the last page of the engine's block a guard, and returns the block's flags: 0 if the kernel
 * allows no more. */
unsigned oct_guard_page_add(const struct block *block);

/* These take a paged block. The first opens or closes its guard page, the second makes all of it a
 * guard, and the third none. */
void oct_guard_page_set(const struct view *view, bool closed);
void oct_guard_page_cover(struct view *view);
void oct_guard_page_remove(struct view *view);

/* Closes a live paged block until it is touched, or returns false. It writes the view. */
bool oct_guard_page_watch(struct view *view);
/* Takes any padded block. */
void oct_guard_page_unwatch(struct view *view);

/* For the signal handler, with no lock. Aborts after a report if a guard page was touched. Returns
 * true if a watched block was, which is now open. */
bool oct_guard_page_handles(const void *address, const void *context);

#endif
