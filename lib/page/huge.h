/* A huge page costs a fraction of the faults on its 512 small ones, but one touched byte makes all
 * of it resident. So a pool advises a few at a time, as a zeroed run, and cuts dense spans from
 * that: those that will be touched throughout. Other new spans are watched, and count as dense once
 * a sample of their pages is seen to hold data. Until then, one in huge pages is a guess. What may
 * be wasted is bounded:
 *
 *     zeroed bytes <= dense / 32, or 2M in the first two pools to ask
 *     guessed bytes <= dense / 5, plus 3M in the first pool and 512K in the second
 *
 * No clean run lies in a huge page, unless huge_pages=all. The caller holds the pool's lock. */
#ifndef OCT_HUGE_H
#define OCT_HUGE_H

#include "run.h"

/* Whether a range that keeps its own account of what is dense may have them for that. */
bool oct_huge_suits_dense(void);

/* How many clean bytes the pool may turn into a zeroed run now: whole huge pages, or 0. */
size_t oct_huge_step(struct pool *pool);

/* Whether `size` bytes that are not known to be dense may lie in huge pages. */
bool oct_huge_may_guess(struct pool *pool, size_t size);

/* Has untouched memory sampled. */
void oct_huge_watch(struct pool *pool, const char *start, size_t size, bool is_guess);

/* A block is about to use the untouched bytes from `from` to `to`, in a span that reaches `end`.
 * Asks for as many huge pages for them as may be guessed, and watches them. */
void oct_huge_offer(struct pool *pool, char *from, char *to, char *end);

/* Advises the kernel on a range; the second call on one that has just been mapped. */
void oct_huge_advise(char *start, size_t size, bool huge);
void oct_huge_advise_new(char *start, size_t size);

/* Call before purging a range, or the kernel would fill its huge pages in again. */
void oct_huge_forget(struct pool *pool, char *start, size_t size);

/* Follows pages that have been remapped, with the advice for a new range, to a span of `new_size`.
 */
void oct_huge_moved(struct pool *pool, const char *from, size_t size, const char *to,
                    size_t new_size);

#endif
