/* Freed padded blocks wait before the engine gets them back, so that a late write or a second free
 * still finds them freed. A thread holds those of the default zone, and any other zone its own.
 * Slots wait as slot_queue.h says. */
#ifndef OCT_CHECK_QUARANTINE_H
#define OCT_CHECK_QUARANTINE_H

#include "core/cache.h"
#include "view.h"

/* Asks the budget for free memory for more of this thread's quarantine, so that a thousand threads
 * have short ones. Returns from `least` to `wanted` bytes. The thread has a cache. */
size_t oct_quarantine_grant(size_t least, size_t wanted);

/* Takes a plain padded block that is freed and poisoned. Hold no lock. */
void oct_quarantine_plain(struct view *view);

/* The same for a zone's block, with the zone locked. Returns false if there is no memory. Nothing
 * goes back to the engine until oct_quarantine_trim_zone. */
bool oct_quarantine_in_zone(struct view *view);
void oct_quarantine_trim_zone(oct_zone *zone);

/* Ends the wait of the blocks that an allocation in `zone` could use, and returns whether there
 * were any. Hold no lock. */
bool oct_quarantine_make_room(oct_zone *zone);

#endif
