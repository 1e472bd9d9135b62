/* Where a zone's spans come from and go to. A zone shares no page with another, so where a page is
 * larger than a segment it takes and returns whole pages. The caller holds the zone's lock. */
#ifndef OCT_SUPPLY_H
#define OCT_SUPPLY_H

#include "zone.h"

/* Gives the zone a body, if it has none. */
bool oct_supply_body(oct_zone *zone);

/* What the zone's spans of more than one segment are a multiple of. */
size_t oct_supply_grain(const oct_zone *zone);

/* Sets memory aside for segments to come: `size` bytes, or else one segment. The zone has a body
 * and no reserve. */
bool oct_supply_reserve(oct_zone *zone, size_t size);

/* Both return a held span that names the zone, or NULL. A run is rounded up to the grain. */
struct span *oct_supply_segment(oct_zone *zone, bool movable);
struct span *oct_supply_run(oct_zone *zone, struct want *want);

/* As oct_supply_segment, but NULL unless the reserve starts there. The zone has a body. */
struct span *oct_supply_segment_at(oct_zone *zone, const char *start);

/* Puts a segment or a large block in use, and takes it back. */
void oct_supply_enlist(struct span *span, unsigned kind);
void oct_supply_release(struct span *span);

/* Takes back a span that is in no list. */
void oct_supply_give(oct_zone *zone, struct span *span);

/* Gives back the reserve, as far as it has pages to itself. */
void oct_supply_drop_reserve(oct_zone *zone);

/* Gives back all segments, large blocks and spares. The extents have gone already. */
void oct_supply_give_all(oct_zone *zone);

#endif
