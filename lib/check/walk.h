/* Going over all the blocks of a zone or, with none, of the whole heap. */
#ifndef OCT_CHECK_WALK_H
#define OCT_CHECK_WALK_H

#include "view.h"

/* Visits live and freed blocks, with the locks held. */
void oct_walk_each(oct_zone *zone, view_visitor *visit, void *context);

/* Defers an error for all damage to red zones and poison. With `repair` it is not found again. */
void oct_walk_examine(oct_zone *zone, bool repair);

#endif
