/* What compaction and purging would make of a range. The blocks that stay divide it into stretches,
 * and compaction can join all the holes of one stretch.
 *
 * A zone that has been asked remembers: it keeps a summary of the live blocks that start in each
 * district, and a binary tree of summaries above those. A change only marks them stale, so a
 * question costs by the changes since the last. For the rows flat-refusal and flat-max-block. The
 * caller holds the zone's lock. */
#ifndef OCT_FORECAST_H
#define OCT_FORECAST_H

#include "page/span.h"

#define DISTRICT (16 * KIB / GRANULE)

/* All zeros while the zone does not remember. Node 1 is the root, node n has the children 2n and
 * 2n + 1, and district d is node `leaves + d`.
 *
 *     stale[n] implies stale[n / 2], and stale[0] is always set
 *     backlog = the other nodes that are stale */
struct forecast {
    bool *stale;
    size_t leaves, backlog;
    struct summary *nodes;
    struct span *records;
};

/* Call when a live block that starts at `position` comes, goes, or changes its length or fate. */
ALWAYS_INLINE void forecast_note_change(struct forecast *forecast, size_t position)
{
    if (LIKELY(!forecast->stale))
        return;
    for (size_t node = forecast->leaves + position / DISTRICT; !forecast->stale[node]; node /= 2) {
        forecast->stale[node] = true;
        forecast->backlog++;
    }
}

/* Returns whether the zone remembers now. It is exact, and has one mapped range. */
bool oct_forecast_open(oct_zone *zone);
void oct_forecast_close(struct forecast *forecast);

/* The stretch with the most free granules; of equal ones, the lowest. */
struct best_stretch {
    size_t from, free_granules;
};

struct range;

struct outcome {
    struct best_stretch compacted, purged;
    size_t going; /* granules */
};

/* Of a whole range: the first from memory if the zone has one, the second by a walk. */
struct outcome oct_forecast_recall(oct_zone *zone, const struct range *range,
                                   const struct oct_mover *mover);
struct outcome oct_forecast_walk(oct_zone *zone, const struct range *range,
                                 const struct oct_mover *mover);

/* The free granules of the stretch around a boundary between blocks or holes. The zone remembers.
 */
size_t oct_forecast_around(oct_zone *zone, const struct oct_mover *mover, size_t position);

#endif
