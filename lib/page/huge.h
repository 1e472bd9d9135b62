/* A huge page costs a twentieth of the faults on its 512 small ones, but one touched byte makes all
 * of it resident. So a pool advises a few at a time, as a zeroed run, and cuts dense spans from
 * that: those that will be touched throughout. Any other span there is a guess, and stays in doubt
 * until a sample of its pages is seen to hold data. What may be wasted is bounded:
 *
 *     zeroed bytes <= dense / 8, or 2M in the first two pools to ask
 *     bytes in doubt <= dense / 8, plus 3M in the first pool and 512K in the second
 *
 * No clean run lies in a huge page, unless huge_pages=all. The caller holds the pool's lock. */
#ifndef OCT_HUGE_H
#define OCT_HUGE_H

#include "run.h"

/* Whether a block with a mapping of its own is to have them. */
bool oct_huge_suits(bool dense);

/* How many clean bytes the pool may turn into a zeroed run now: whole huge pages, or 0. */
size_t oct_huge_step(struct pool *pool);

/* Whether a span that is not dense may lie in a zeroed run. Tell the second call if it does. */
bool oct_huge_may_guess(struct pool *pool, size_t size);
void oct_huge_guess(struct pool *pool, char *start, size_t size);

/* Advises the kernel on a range; the second call on one that has just been mapped. */
void oct_huge_advise(char *start, size_t size, bool huge);
void oct_huge_advise_new(char *start, size_t size);

/* Call before purging a range, or the kernel would fill its huge pages in again. */
void oct_huge_forget(struct pool *pool, char *start, size_t size);

/* Notes the advice that a range has brought along from another place. */
void oct_huge_record(const char *start, size_t size, bool huge);

#endif
