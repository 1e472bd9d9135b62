/* Room for a packed block in a zone. The caller holds the zone's lock. */
#ifndef OCT_SPOT_H
#define OCT_SPOT_H

#include "extent.h"

/* Room for a plain block, if the zone is of a kind or an age to pack it. */
struct spot oct_spot_plain(oct_zone *zone, size_t length, const struct request *request);

/* Room of any length in any zone, short of a failure to get memory. */
struct spot oct_spot_any(oct_zone *zone, size_t length);

/* A packed segment of the zone's with a hole of `length` granules, and the hole. */
struct spot oct_spot_binned(oct_zone *zone, size_t length);

#endif
