/* Sharing the budget. */
#include "budget.h"

#include "os/options.h"
#include "os/os.h"

#define BASE        (42 * MIB) /* the other 6M are for metadata, and for late reports */
#define LOCKED_BASE MIB        /* under mlockall */
#define LEAST_BASE  MIB        /* whatever `retain` says: the caches need it */

#define GRANT_UNIT  (4 * KIB)
#define REPORT_UNIT (64 * KIB)

static struct {
    _Alignas(CACHE_LINE) atomic_size_t granted;
    _Alignas(CACHE_LINE) atomic_size_t live, slack, idle;
} totals;

static size_t base(void)
{
    size_t retain = load_relaxed(oct_options.retain);

    if (retain != RETAIN_BY_RULE)
        return clamp_size(retain, LEAST_BASE, SIZE_MAX / 2);
    return is_under_mlockall() ? LOCKED_BASE : BASE;
}

/* Under mlockall the same quarter must also pay for rounding and descriptors. */
static size_t earned(void)
{
    if (load_relaxed(oct_options.retain) != RETAIN_BY_RULE)
        return 0;
    return excess(load_relaxed(totals.live), load_relaxed(totals.granted)) /
           (is_under_mlockall() ? 32 : 4);
}

/* A holder that sleeps keeps its grant. So the last sixth goes out only in small shares, and
 * holders that come late still get some. */
static size_t share_beside(size_t others)
{
    size_t all = base() / 4 * 3, left = excess(all, others);

    return round_down(max_size(excess(left, all / 6) / 8 * 7, left / 64), GRANT_UNIT);
}

/* A fork may come between the two steps, and must not leave the total below the sum of its parts.
 */
static void move_total(atomic_size_t *total, size_t *part, size_t value)
{
    size_t old = *part;

    *part = min_size(old, value);
    if (value != old)
        atomic_fetch_add(total, value - old);
    *part = value;
}

size_t oct_budget_grant_at_least(size_t *granted, size_t least, size_t wanted)
{
    size_t share = share_beside(excess(load_relaxed(totals.granted), *granted));

    move_total(&totals.granted, granted, min_size(wanted, max_size(share, least)));
    return *granted;
}

size_t oct_budget_grant(size_t *granted, size_t wanted)
{
    return oct_budget_grant_at_least(granted, 0, wanted);
}

static bool is_near(size_t a, size_t b, size_t unit)
{
    return a - b + unit <= 2 * unit;
}

/* Blocks that pass between two threads make each figure swing, and the totals are shared by all
 * (pipeline-kilo). */
bool oct_budget_report(struct usage *reported, struct usage now, unsigned arenas)
{
    size_t unit = arenas > 1 ? max_size(min_size(base(), BASE) / 16 >> floor_log2(2 * arenas - 1),
                                        REPORT_UNIT)
                             : REPORT_UNIT;

    if (is_near(now.live, reported->live, unit) && is_near(now.slack, reported->slack, unit) &&
        is_near(now.idle, reported->idle, unit))
        return false;
    move_total(&totals.live, &reported->live, now.live);
    move_total(&totals.slack, &reported->slack, now.slack);
    move_total(&totals.idle, &reported->idle, now.idle);
    return true;
}

/* What the grants and the slack leave for idle memory. */
static size_t left_over(void)
{
    return excess(base() + earned(), load_relaxed(totals.granted) + load_relaxed(totals.slack));
}

/* Slack may leave nothing, and each free would then purge. */
static size_t least_idle(void)
{
    return base() / 16;
}

size_t oct_budget_overdraft(void)
{
    size_t idle = load_relaxed(totals.idle), allowed = max_size(left_over(), least_idle());

    return idle > allowed ? idle - allowed / 8 * 7 : 0;
}

bool oct_budget_is_tight(void)
{
    return left_over() < least_idle();
}
