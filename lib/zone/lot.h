/* Blocks that are too long for the free lists are cached in lots. A lot is a span, or a piece of a
 * range, that has the length of a long class: there are four to a doubling. It holds one block at a
 * time, which is not rounded. The rest of it counts as cached, and goes with any flush.
 *
 * A zone earns new lots by freeing such blocks, so one that only fills has none. The caller holds
 * its lock. */
#ifndef OCT_LOT_H
#define OCT_LOT_H

#include "space.h"

#define LONG_CLASSES 21 /* from 16K to 512K */
#define SMALLEST_LOT (LONGEST_CLASS * GRANULE)
#define LARGEST_LOT  (SMALLEST_LOT << LONG_CLASSES / 4)
#define LOT_LISTS    ((OCT_FAMILY_HANDLE + 1) * LONG_CLASSES)

_Static_assert(LOT_LISTS <= WORD_BITS, "each list has a bit");

struct lot {
    char *start;         /* NULL in a record that is not in use */
    uint32_t size, used; /* `used` is its block's footprint, or 0 */
    uint16_t next;       /* on its list, or among the records that are not in use */
    uint8_t list;
};

/* Lots are known by their numbers, and 0 is none.
 *
 *     bytes = the sum of their sizes
 *     unused = the sum of their `size - used` */
struct lots {
    struct lot *of;
    size_t bytes, unused, granted;
    size_t most_unused;   /* what the budget is known to allow */
    uint32_t count, room; /* of `of` */
    uint16_t spare, next_victim;
    uint16_t vacant[LOT_LISTS]; /* by family and class */
    uint64_t stocked;           /* a bit for each list that may have a lot */
};

static inline struct lots *lots_of(const oct_zone *zone)
{
    return zone->body ? zone->body->lots : NULL;
}

static inline size_t bytes_in_lots(const oct_zone *zone)
{
    return lots_of(zone) ? lots_of(zone)->bytes : 0;
}

static inline size_t lots_unused(const oct_zone *zone)
{
    return lots_of(zone) ? lots_of(zone)->unused : 0;
}

/* In a range the smallest is the free lists'. */
ALWAYS_INLINE bool suits_lot(size_t footprint, bool in_range)
{
    return !OCT_CHECKING && footprint >= SMALLEST_LOT + in_range && footprint <= LARGEST_LOT;
}

/* The least long class that holds a footprint which suits a lot. */
ALWAYS_INLINE size_t long_class(size_t footprint)
{
    unsigned log = floor_log2(footprint - 1);

    return 4 * (size_t)log + ((footprint - 1) >> (log - 2)) - 4 * floor_log2(SMALLEST_LOT) - 3;
}

/* Where the number of the lot that starts at an address is kept. It may be stale. */
ALWAYS_INLINE uint16_t *lot_number_in(const struct range *range, const void *address)
{
    return &mapped_of(range)->lot_numbers[range_position(range, address) / DISTRICT];
}

ALWAYS_INLINE struct lot *lot_numbered(const struct lots *lots, size_t number, const void *start)
{
    return lots && number < lots->count && lots->of[number].start == start ? &lots->of[number]
                                                                           : NULL;
}

/* The lot that starts there, or NULL. The address is in a range of the zone's, or starts a span. */
static inline struct lot *lot_at(const oct_zone *zone, const void *start)
{
    if (!lots_of(zone))
        return NULL;
    return lot_numbered(zone->body->lots,
                        range_of(zone) ? *lot_number_in(range_at(zone, start), start)
                                       : span_at(start)->used,
                        start);
}

/* Makes a live block, but for its note, in a vacant lot; or returns NULL. `family` is the mark's.
 */
ALWAYS_INLINE char *lot_occupy(oct_zone *zone, bool in_range, size_t footprint,
                               enum oct_family family)
{
    struct lots *lots = zone->body->lots;
    size_t list = family * LONG_CLASSES + long_class(footprint);

    if (UNLIKELY(!lots || !lots->vacant[list]))
        return NULL;

    struct lot *lot = &lots->of[lots->vacant[list]];
    char *start = lot->start;
    lots->vacant[list] = lot->next;
    lot->used = (uint32_t)footprint;
    lots->unused -= footprint;
    zone->blocks++;
    if (in_range) {
        *space_marks(zone, start) = (uint8_t)(MARK_LONG + family_bias(family));
        range_add_live(zone->range, start, footprint / GRANULE);
    } else {
        store_relaxed(own_span_at(start)->capacity, footprint);
        zone->body->large_blocks++;
        zone->body->large_bytes += footprint;
    }
    return start;
}

ALWAYS_INLINE void list_as_vacant(struct lots *lots, struct lot *lot)
{
    lot->next = lots->vacant[lot->list];
    lots->vacant[lot->list] = (uint16_t)(lot - lots->of);
    lots->stocked |= bit_mask(lot->list);
}

/* Frees the live block of a lot, or returns false if the budget must be asked. Only in a range does
 * it have a mark. */
ALWAYS_INLINE bool lot_vacate(oct_zone *zone, struct lot *lot, uint8_t *mark)
{
    struct lots *lots = zone->body->lots;
    size_t footprint = lot->used;

    if (UNLIKELY(lots->unused + footprint > lots->most_unused))
        return false;
    lots->unused += footprint;
    lot->used = 0;
    list_as_vacant(lots, lot);
    zone->blocks--;
    if (!mark) {
        store_relaxed(own_span_at(lot->start)->capacity, 0);
        zone->body->large_blocks--;
        zone->body->large_bytes -= footprint;
    } else {
        *mark = 0;
        range_remove_live(zone->range, lot->start, footprint / GRANULE);
    }
    return true;
}

/* The size of the lot that is to be made for a block, or 0. */
size_t oct_lot_size(oct_zone *zone, size_t footprint);

/* Makes a vacant lot of such bytes, which have been taken and counted as a block; or frees them. */
void oct_lot_add(oct_zone *zone, char *start, size_t size, enum oct_family family);

/* Frees a block that has a lot and can stay in it. Any other is left with no lot. */
bool oct_lot_keep(const struct block *block);

/* Ends the block's lot, if it has one, and frees the rest of that. */
void oct_lot_dissolve(const struct block *block);

/* Frees vacant lots, until they come to `bytes`. Returns whether there was one. */
bool oct_lots_evict(oct_zone *zone, size_t bytes);

/* Call before the zone takes `bytes` more. It does not grow while more is unused than a megabyte
 * plus three quarters of what the lots hold. */
static inline void lots_yield(oct_zone *zone, size_t bytes)
{
    const struct lots *lots = lots_of(zone);

    if (lots && lots->unused > MIB + (lots->bytes - lots->unused) / 4 * 3)
        oct_lots_evict(zone, bytes);
}

/* These end all lots: the first, for a zone that has some, frees what is unused. */
void oct_lots_flush(oct_zone *zone);
void oct_lots_forget(oct_zone *zone);

/* Visits the unused end of each lot. */
void oct_lots_each(const oct_zone *zone, window_visitor *visit, void *context);

/* Makes each lot one piece again, after its unused end has been given and retaken. */
void oct_lots_mend(oct_zone *zone);

#endif
