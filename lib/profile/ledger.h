/* The profile's figures: what each call stack holds, and the whole over time. The caller holds the
 * profiler's lock. */
#ifndef OCT_PROFILE_LEDGER_H
#define OCT_PROFILE_LEDGER_H

#include "stack/stack.h"

#define WHOLE_BLOCK 256 /* a sample stands for a fractional number of blocks */
#define MOST_POINTS 512

struct weight {
    uint64_t bytes, blocks;
};

struct zone_label {
    struct zone_label *next;
    size_t number; /* from 1, in the order of the list */
    uint64_t hash;
    char name[];
};

/* One call stack, in the zones of one name. */
struct site {
    struct site *next, *next_of_stack;
    struct stack_trace *stack;
    const struct zone_label *label;
    struct weight live;
    /* These two are as of the site's last change, when the peak had this number: read them by
     * site_at_peak and site_total. */
    struct weight at_peak, total;
    uint64_t peak_number;
};

struct ledger {
    struct site *sites;
    struct zone_label *labels;
    uint64_t live_bytes, peak_bytes, peak_number;
    uint64_t first_peak_number; /* since the last restart */

    /* Times are milliseconds since profiling began, or since the fork. */
    uint64_t now, peak_time;
    uint32_t clock;
    uint64_t grace; /* bytes that may come and go before the clock is read again */
    /* points[i] is the most that was live from time i << point_shift to the next point. */
    unsigned point_shift;
    size_t point_count;
    uint64_t points[MOST_POINTS];
};

extern INTERNAL struct ledger oct_ledger;

static inline struct weight site_at_peak(const struct site *site)
{
    return site->peak_number == oct_ledger.peak_number ? site->at_peak : site->live;
}

static inline struct weight site_total(const struct site *site)
{
    return site->peak_number >= oct_ledger.first_peak_number ? site->total : site->live;
}

/* Starts the peak, the totals and the time afresh, from what is live now. It writes to no site, so
 * the child of a fork copies none of their pages. */
void oct_ledger_restart(void);
void oct_ledger_read_clock(void);

/* NULL if there is no memory. */
struct site *oct_ledger_site(struct stack_trace *stack, const char *zone_name);

void oct_ledger_add(struct site *site, struct weight weight);
void oct_ledger_remove(struct site *site, struct weight weight);
void oct_ledger_transfer(struct site *from, struct site *to, struct weight weight);

#endif
