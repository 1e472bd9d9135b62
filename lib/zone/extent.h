/* A zone's packed blocks. An extent is a span of the zone's own, the caller's buffer, or a guest: a
 * piece of one of the parent's packed segments. The caller holds the zone's lock. */
#ifndef OCT_EXTENT_H
#define OCT_EXTENT_H

#include "zone.h"

#define GUEST_UNIT    128 /* a guest's size and alignment are multiples of this */
#define LARGEST_GUEST (4 * KIB)

/* Free granules in an extent. `packed` is NULL for "no room". */
struct spot {
    struct packed *packed;
    size_t position;
};

static inline struct spot spot_in(struct packed *packed, size_t position)
{
    return (struct spot){position == NOWHERE ? NULL : packed, position};
}

/* In an exact zone a block ends with its note. */
static inline size_t note_size(const oct_zone *zone)
{
    return zone->flags & ZONE_EXACT ? sizeof(struct note) : 0;
}

static inline size_t extent_length_for(const oct_zone *zone, size_t size)
{
    return granules_for(size + note_size(zone));
}

/* The guest of a packed span that holds `address`, or NULL. */
static inline struct packed *guest_at(const struct span *span, const void *address)
{
    return span->guests ? span->guests[offset_in(address, SEGMENT_SIZE) / GUEST_UNIT] : NULL;
}

static inline struct packed *first_extent(const oct_zone *zone)
{
    return zone->extents ? packed_of_link(zone->extents) : NULL;
}

static inline struct link **bin_for(const oct_zone *zone, size_t longest)
{
    return &zone->body->bins[floor_log2(max_size(longest, 1))];
}

/* Makes guest_at give `value` for all of the guest. */
static inline void register_guest(const struct packed *guest, struct packed *value)
{
    struct packed **guests = span_at(guest->base)->guests;
    size_t first = offset_in(guest->base, SEGMENT_SIZE) / GUEST_UNIT;

    for (size_t i = 0; i < packed_size(guest) / GUEST_UNIT; i++)
        guests[first + i] = value;
}

/* Takes the granules, to be divided into blocks by oct_extent_fill. */
void oct_extent_take(struct spot spot, size_t length);

/* Enters a block in the zone's accounts, and returns its address. */
char *oct_extent_fill(struct spot spot, size_t length, const struct request *request);

/* Takes and fills in one step. NULL if the spot is none. */
char *oct_extent_place(struct spot spot, size_t length, const struct request *request);

/* Fills in all of `block` but its span. `address` lies in the extent. */
enum finding oct_extent_locate(struct packed *packed, const void *address, struct block *block);

/* Describes the next block from `position` on that is not a guest, and moves past it. */
bool oct_extent_next_block(struct packed *packed, size_t *position, struct block *block);

void oct_extent_free(const struct block *block);
bool oct_extent_resize(const struct block *block, size_t size);

/* Moves a block of a buffer within the hole around it. */
void oct_extent_slide(const struct block *block, char *start);

/* Lays out an empty buffer, whose extent is given. */
void oct_extent_clear_buffer(oct_zone *zone, char *base, size_t size);

/* An empty extent goes, unless it is a small one where the next blocks would be put. */
void oct_extent_drop_if_empty(struct packed *packed);

/* Drops all extents, whatever is in them. The zone has no children. */
void oct_extent_drop_all(oct_zone *zone);

/* Drops the empty extents that the zone keeps for blocks to come. */
void oct_extent_drop_empty(oct_zone *zone);

/* Passes all extents to `heir`, which has a body if `zone` has. */
void oct_extent_bequeath(oct_zone *zone, oct_zone *heir);

typedef void extent_visitor(struct packed *packed, void *context);
/* `visit` may move the extent to a list of another zone. */
void oct_extent_each(oct_zone *zone, extent_visitor *visit, void *context);

static inline bool is_guest(const struct packed *packed)
{
    return packed_size(packed) <= LARGEST_GUEST && !(packed->zone->flags & ZONE_BUFFER);
}

#endif
