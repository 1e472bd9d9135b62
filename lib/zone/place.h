/* Placement: blocks near one another, and groups. The caller holds the zone's lock, and each call
 * returns NULL if there is no room. */
#ifndef OCT_PLACE_H
#define OCT_PLACE_H

#include "zone.h"

/* On the page of a zone's live block, or failing that in its extent. */
char *oct_place_beside(const struct block *neighbour, const struct request *request);

/* On a page that keeps room for more. */
char *oct_place_cluster(oct_zone *zone, const struct request *request);

char *oct_place_group(oct_zone *zone, const struct group *group);

#endif
