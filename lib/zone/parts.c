/* A contiguous zone in parts: finding one, adding one, and ending those that are empty. The first
 * has the extra bytes, and stays. */
#include "contiguous.h"

/* Parts double up to this total, and then add a quarter each. */
#define DOUBLING (4 * MIB)

void oct_parts_open(oct_zone *zone, size_t size)
{
    struct parts *parts = parts_of(zone);

    parts->size = size;
    parts->unclaimed = size - range_size(zone->range);
    for (size_t i = 0; i < LENGTH_OF(parts->hints); i++)
        parts->hints[i] = zone->range;
}

struct range *oct_parts_search(const oct_zone *zone, const void *address)
{
    FOR_EACH_RANGE (range, zone)
        if (range_holds(range, address))
            return *hint_for(zone, address) = range;
    return zone->range;
}

static bool is_empty(const struct range *part)
{
    return starts_hole(&part->pieces, 0) &&
           oct_pieces_end(&part->pieces, 0) == part->pieces.granules;
}

void oct_parts_end_empty(oct_zone *zone)
{
    struct parts *parts = parts_of(zone);

    for (struct range **link = &mapped_of(zone->range)->next, *part; (part = *link);) {
        if (!is_empty(part)) {
            link = &mapped_of(part)->next;
            continue;
        }
        *link = next_range(part);
        parts->unclaimed += range_size(part);
        for (size_t i = 0; i < LENGTH_OF(parts->hints); i++)
            parts->hints[i] = parts->hints[i] == part ? zone->range : parts->hints[i];
        oct_mapped_give(zone, part);
    }
}

static size_t claimed(const oct_zone *zone)
{
    return parts_of(zone)->size - parts_of(zone)->unclaimed;
}

bool oct_parts_are_roomy(oct_zone *zone)
{
    size_t live = oct_zone_live(zone).bytes;

    return claimed(zone) - live > live / 2 + claimed(zone) / 8 + 256 * KIB;
}

/* If it can be had, the part has room for the block to grow by a quarter. */
bool oct_parts_add(oct_zone *zone, size_t least)
{
    struct parts *parts = parts_of(zone);
    struct range *part = NULL, **link = &mapped_of(zone->range)->next;

    oct_parts_end_empty(zone);
    if (least > parts->unclaimed)
        return false;

    size_t step = claimed(zone) < DOUBLING ? claimed(zone) : max_size(claimed(zone) / 4, DOUBLING);
    for (size_t size = max_size(step, least + least / 4); !part; size /= 2) {
        size = min_size(round_up(max_size(size, least), SEGMENT_SIZE), parts->unclaimed);
        if (!(part = oct_mapped_take(zone, size)) && size - least < SEGMENT_SIZE)
            return false;
    }
    parts->unclaimed -= range_size(part);
    while (*link)
        link = &mapped_of(*link)->next;
    *link = part;
    return true;
}
