/* Huge pages make a big heap faster to fill and to walk, but one touched byte then costs 2 MiB. So
 * a pool asks for them only once it is large, and only for memory that will be used densely. The
 * caller holds the pool's lock. */
#ifndef OCT_HUGE_H
#define OCT_HUGE_H

#include "run.h"

static inline bool is_huge(const void *address)
{
    return load_relaxed(LEAF_ENTRY(huge, address, HUGE_PAGE));
}

/* Sets or clears the advice for each huge page that the range touches. */
void oct_huge_set(char *start, size_t size, bool huge);

/* Notes advice that the caller has given. */
void oct_huge_record(const char *start, size_t size, bool huge);

/* Whether the pool, with `size` more bytes in use, may have huge pages at all. */
bool oct_huge_suits(const struct pool *pool, size_t size);

/* How a span will be touched. */
enum touch {
    TOUCH_UNKNOWN, /* it goes by how earlier ones were */
    TOUCH_DENSE,
    TOUCH_EAGER /* dense, and the pool need not be large yet */
};

/* Decides for the huge pages of the clean `run` that a span is about to reach into. */
void oct_huge_consider(struct pool *pool, const struct span *run, char *start, size_t size,
                       enum touch touch);

#endif
