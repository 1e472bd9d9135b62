/* Compaction of a contiguous zone, and the figures that it promises. The caller holds the zone's
 * lock. */
#ifndef OCT_COMPACT_H
#define OCT_COMPACT_H

#include "zone.h"

/* As the public calls of the same names. `growing` is NULL or a live block of the zone. */
bool oct_compact(oct_zone *zone, const struct oct_mover *mover, size_t size,
                 const struct block *growing);
size_t oct_compact_largest(oct_zone *zone, const struct oct_mover *mover);
bool oct_compact_forecast(oct_zone *zone, const struct oct_mover *mover,
                          struct oct_forecast *forecast);
size_t oct_compact_room(oct_zone *zone);

/* The bounds of the zone's first range, and the highest end of any. */
char *oct_compact_base(const oct_zone *zone);
char *oct_compact_end(const oct_zone *zone);
char *oct_compact_top(const oct_zone *zone);

#endif
