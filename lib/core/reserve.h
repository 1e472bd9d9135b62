/* A reserve is a run set aside for one holder's next segments. A program tends to read blocks in
 * the order that it made them, and the processor fetches ahead only while their segments adjoin
 * (batch-same-l).
 * The holder's lock covers it. */
#ifndef OCT_RESERVE_H
#define OCT_RESERVE_H

#include "page/pool.h"

#define LARGEST_RESERVE (256 * KIB)

struct reserve {
    struct span *span; /* held, or NULL */
    bool zeroed;
};

/* What to ask for when a holder of `held` bytes runs out: a sixteenth more, in whole `unit`s. */
static inline struct want reserve_want(size_t held, size_t unit)
{
    size_t units = max_size(min_size(held / 16, LARGEST_RESERVE) / unit, 1);

    return (struct want){.size = units * unit, .or_else = unit, .or_less = true, .dense = true};
}

static inline size_t reserve_size(const struct reserve *reserve)
{
    return reserve->span ? reserve->span->size : 0;
}

/* Returns the first `size` bytes as a held span. The reserve has that many. */
static inline struct span *reserve_cut(struct reserve *reserve, size_t size)
{
    struct span *span = reserve->span;

    reserve->span = oct_pool_split(span, size);
    return span;
}

#endif
