/* A packed heap: blocks of mixed sizes, side by side in one extent of memory. It serves the jobs
 * that segments of one class cannot. Two bitmaps outside the extent describe it, so blocks have no
 * headers here either. Positions and lengths are in granules. */
#ifndef OCT_PACKED_H
#define OCT_PACKED_H

#include "base/bits.h"
#include "base/class.h"
#include "base/list.h"

#include <string.h>

#define NOWHERE        SIZE_MAX
#define LARGEST_EXTENT (sizeof(size_t) == 8 ? (size_t)INT32_MAX * GRANULE : LARGEST_REQUEST)

struct packed {
    struct link link; /* in one of its zone's lists */
    char *base;
    oct_zone *zone;
    uint32_t granules;
    uint32_t frontier; /* all from here on is free, and has no bit set */
    uint32_t blocks;
    uint16_t longest; /* if `binned`: no hole is longer */
    bool binned;
    uint64_t bits[]; /* where blocks start; then the free granules below the frontier */
};

static inline size_t granules_for(size_t size)
{
    return (max_size(size, 1) + GRANULE - 1) / GRANULE;
}

static inline size_t packed_record_size(size_t extent_size)
{
    return sizeof(struct packed) + 2 * words_for(extent_size / GRANULE) * sizeof(uint64_t);
}

static inline struct packed *packed_of_link(const struct link *link)
{
    return CONTAINER_OF(link, struct packed, link);
}

static inline size_t packed_size(const struct packed *packed)
{
    return packed->granules * GRANULE;
}

static inline char *packed_address(const struct packed *packed, size_t position)
{
    return packed->base + position * GRANULE;
}

static inline size_t packed_position(const struct packed *packed, const void *address)
{
    return distance(packed->base, address) / GRANULE;
}

/* Makes the block that holds `position` two, the second of which starts there. */
static inline void packed_divide(struct packed *packed, size_t position)
{
    bit_set(packed->bits, position);
    packed->blocks++;
}

/* Frees all blocks at once. */
static inline void packed_clear(struct packed *packed)
{
    memset(packed->bits, 0, packed_record_size(packed_size(packed)) - sizeof *packed);
    packed->frontier = packed->blocks = 0;
}

void oct_packed_init(struct packed *packed, oct_zone *zone, char *base, size_t size);

/* The first free granule, or the first used one, in a range; `to` if there is none. */
size_t oct_packed_next_free(const struct packed *packed, size_t from, size_t to);
size_t oct_packed_next_used(const struct packed *packed, size_t from, size_t to);

/* The start of the hole that ends at `position`; `position` itself if there is none. */
size_t oct_packed_hole_start(const struct packed *packed, size_t position);

/* The lowest or the highest place in a range where `length` granules are free, or NOWHERE. */
size_t oct_packed_find(const struct packed *packed, size_t from, size_t to, size_t length,
                       bool highest);

/* The start of the block that holds `position`, or NOWHERE. */
size_t oct_packed_block_start(const struct packed *packed, size_t position);
size_t oct_packed_block_length(const struct packed *packed, size_t position);

/* Makes a block of free granules. */
void oct_packed_take(struct packed *packed, size_t position, size_t length);
void oct_packed_give(struct packed *packed, size_t position, size_t length);

/* Fails if the granules that it would grow into are not free. */
bool oct_packed_resize(struct packed *packed, size_t position, size_t length, size_t new_length);

/* Whether the bitmaps agree with each other and with the count of blocks. */
bool oct_packed_is_sound(const struct packed *packed);

#endif
