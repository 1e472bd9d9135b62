/* The tick is all the housekeeping that the heap does: there is no background thread, and no clock.
 * A slow path that has changed an arena's usage ends with one, when it holds no arena's lock. It
 * drains the depots that are due, and gives back what is over the budget, from any arena. */
#ifndef OCT_TICK_H
#define OCT_TICK_H

#include "arena.h"

void oct_tick(void);

static inline void tick_if_due(void)
{
    if (UNLIKELY(oct_thread.tick_is_due))
        oct_tick();
}

/* Returns all that waits in an arena's depots and reserves to its pool. */
void oct_tick_empty(struct arena *arena);

#endif
