/* The resource fork as it is stored: a header, the items, and the map. */
#ifndef OCTT_MAP_FORMAT_H
#define OCTT_MAP_FORMAT_H

#include "map.h"

/* Fills an empty map from its fork, reading no item. On failure the map holds what came before. */
OSErr octt_read_map(struct map *map);

/* Makes a resource's size known. Gives mapReadErr if its item does not lie within the data. */
OSErr octt_measure(struct resource *resource);

/* Reads a range, which must exist, of a measured resource's stored bytes. */
OSErr octt_read_stored(const struct resource *resource, size_t offset, void *buffer, size_t count);

/* Whether the map has room for one more resource of a type; and for `name` in place of `old`. */
bool octt_has_room_for(const struct map *map, ResType type);
bool octt_has_room_for_name(const struct map *map, ConstStringPtr name, ConstStringPtr old);

/* Notes the size that a resource is to have. Gives dskFulErr, and changes nothing, if the fork
 * could then not be written. */
OSErr octt_reserve_bytes(struct resource *resource, size_t size);

/* Replaces the fork with the map and every resource's stored bytes. Failure changes nothing. */
OSErr octt_write_map(struct map *map);

#endif
