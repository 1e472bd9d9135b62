/* The one budget for free memory that stays resident: 48M plus a quarter of the live heap, or else
 * the retain option. Nothing runs while a program sleeps, so it holds at all times.
 *
 * Such memory is of two sorts. What only its holder can give back, such as a thread's cache, is
 * covered beforehand by a grant. What any thread can give back is idle, and has the rest:
 *
 *     granted <= 3/4 of the base
 *     idle <= max(base + live / 4 - granted - slack, base / 16)
 *
 * These calls need no lock. */
#ifndef OCT_BUDGET_H
#define OCT_BUDGET_H

#include "base/base.h"

/* Sets a holder's grant to at most `wanted` bytes, and returns it. Each gets a share of what the
 * others leave, so the same call may give less later, or 0. */
size_t oct_budget_grant(size_t *granted, size_t wanted);

/* The same, but it gives `least` even beyond the budget. */
size_t oct_budget_grant_at_least(size_t *granted, size_t least, size_t wanted);

/* One arena's memory, in bytes. */
struct usage {
    size_t live;  /* the default zone's blocks; a zone answers for its own */
    size_t slack; /* free, but among live blocks: only a sweep can give some back */
    size_t idle;
};

/* Tells the budget of an arena's usage, if that is far from `reported`, as the number of arenas
 * allows. Returns whether it was. */
bool oct_budget_report(struct usage *reported, struct usage now, unsigned arenas);

/* The idle bytes to give back now, or 0. It is more than the excess, so that purges are few. */
size_t oct_budget_overdraft(void);

/* Whether the slack leaves too little of the budget: the heap is shrinking, or fragmented. */
bool oct_budget_is_tight(void);

#endif
