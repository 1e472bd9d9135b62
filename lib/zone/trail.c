/* Opening, judging and closing trails. */
#include "space.h"

#define LEAST_BLOCKS 16

/* The longest blocks, on average, for which a trail pays. It saves a cache miss for each block but
 * costs by the byte, and more where extents must go back and longer blocks are not bumped. */
#define LONGEST_MEAN       128
#define LONGEST_EXACT_MEAN 512

void oct_trail_open(const oct_zone *zone, struct trail *trail, char *block, size_t offset,
                    size_t most)
{
    const struct range *range = range_of(zone) ? range_at(zone, block) : NULL;
    char *start = block + offset;

    if (range)
        most = min_size(most, distance(start, range->base + range_size(range)));
    *trail = (struct trail){start, start, start + most, 0};
}

bool oct_trail_has_paid(const oct_zone *zone, const struct trail *trail)
{
    size_t mean = has_family_caches(zone) ? LONGEST_EXACT_MEAN : LONGEST_MEAN;

    return trail->blocks >= LEAST_BLOCKS && trail_size(trail) <= trail->blocks * mean;
}

void oct_trail_each(const oct_zone *zone, const struct trail *trail, window_visitor *visit,
                    void *context)
{
    for (char *start = trail->start, *end; start != trail->end; start = end) {
        end =
            range_of(zone) ? lower(oct_contiguous_piece_end(zone, start), trail->end) : trail->end;
        visit((struct window){start, end}, context);
    }
}

static void give(struct window window, void *zone)
{
    space_give(zone, window);
}

void oct_trail_close(oct_zone *zone, struct trail *trail)
{
    if (!trail->start)
        return;
    zone->blocks -= trail->blocks;
    zone_refund(zone, trail_size(trail));
    oct_trail_each(zone, trail, give, zone);
    *trail = (struct trail){0};
}
