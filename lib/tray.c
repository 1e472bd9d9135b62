/* Between a zone's stashes, its racks and its supply of segments. */
#include "tray.h"

#include "record.h"
#include "supply.h"

#define STASH_SIZE 32

static struct tray *tray_of(const struct span *segment)
{
    return zone_tray(segment->zone, segment->shift, segment->movable);
}

static const struct request *noted(const oct_zone *zone, const struct request *request)
{
    return zone->flags & ZONE_EXACT ? request : NULL;
}

static bool open_segment(oct_zone *zone, unsigned shift, bool movable)
{
    struct span *segment = oct_supply_segment(zone, movable);

    if (!segment)
        return false;
    if (zone->flags & ZONE_EXACT &&
        !(segment->notes = oct_record_alloc(blocks_per_segment(shift) * sizeof(struct note)))) {
        oct_supply_give(zone, segment);
        return false;
    }
    oct_segment_open(zone_rack(zone, shift, movable), segment, shift);
    oct_supply_enlist(segment, KIND_ZONE_SEGMENT);
    return true;
}

char *oct_tray_alloc(oct_zone *zone, unsigned shift, const struct request *request)
{
    bool movable = is_movable(zone, request->family);
    struct tray *tray = zone_tray(zone, shift, movable);

    if (!zone_admits(zone, class_size(shift)) ||
        (!tray_has_block(tray) && !open_segment(zone, shift, movable)))
        return NULL;
    return tray_take(zone, tray, shift, noted(zone, request));
}

void oct_tray_release(struct span *segment)
{
    segment_close(&tray_of(segment)->rack, segment);
    oct_supply_release(segment);
}

/* In a contiguous zone, a segment kept for fixed blocks far from the low end would soon be used
 * again, and split the free space. */
static bool is_in_the_way(const struct span *segment)
{
    const struct pool *pool = segment->pool;

    return pool->base && !segment->movable &&
           distance(pool->base, segment->start) > pool->mapped / 16;
}

static void give_to_rack(struct rack *rack, struct span *segment, const void *block)
{
    segment_give(rack, segment, block_index(block, segment->shift));
    if (segment->used == 0 &&
        (rack_free_bytes(rack, segment->shift) > SLACK_SEGMENTS * SEGMENT_SIZE ||
         is_in_the_way(segment)))
        oct_tray_release(segment);
}

static void empty_stash(struct tray *tray)
{
    for (size_t i = 0; i < tray->stashed; i++)
        give_to_rack(&tray->rack, tray->stash[i].segment, tray->stash[i].block);
    tray->stashed = 0;
}

char *oct_tray_take_between(struct span *segment, size_t from, size_t to,
                            const struct request *request)
{
    oct_zone *zone = segment->zone;
    unsigned shift = segment->shift;

    if (segment->movable || !zone_admits(zone, class_size(shift)))
        return NULL;
    empty_stash(tray_of(segment));

    char *start = oct_segment_take_between(&tray_of(segment)->rack, segment, from, to);
    if (start && segment->notes)
        segment->notes[block_index(start, shift)] = note_for(request, class_size(shift));
    if (start)
        zone->live_bytes += class_size(shift);
    return start;
}

/* A tray gets its stash at its first free. */
void oct_tray_give(struct span *segment, void *block)
{
    struct tray *tray = tray_of(segment);

    if (!tray->stash && (tray->stash = oct_record_alloc(STASH_SIZE * sizeof *tray->stash)))
        tray->stash_size = STASH_SIZE;
    if (tray_stash(segment, block))
        return;
    zone_refund(segment->zone, class_size(segment->shift));
    empty_stash(tray);
    give_to_rack(&tray->rack, segment, block);
}

static void settle(struct tray *tray, unsigned shift)
{
    struct link *next;

    empty_stash(tray);
    for (struct link *link = tray->rack.open;
         link && rack_free_bytes(&tray->rack, shift) >= SEGMENT_SIZE; link = next) {
        next = link->next;
        if (span_of_link(link)->used == 0)
            oct_tray_release(span_of_link(link));
    }
}

static void drop_stash(struct tray *tray, unsigned shift)
{
    (void)shift;
    if (tray->stash)
        oct_record_free(tray->stash);
    tray->stash = NULL;
    tray->stash_size = 0;
}

static void clear(struct tray *tray, unsigned shift)
{
    drop_stash(tray, shift);
    *tray = (struct tray){0};
}

ALWAYS_INLINE void each_tray(oct_zone *zone, void (*visit)(struct tray *tray, unsigned shift))
{
    for (unsigned shift = MIN_SHIFT; shift < SHIFT_LIMIT; shift++) {
        visit(zone_tray(zone, shift, false), shift);
        if (zone->flags & ZONE_RANGE)
            visit(zone_tray(zone, shift, true), shift);
    }
}

void oct_tray_settle_all(oct_zone *zone)
{
    each_tray(zone, settle);
}

void oct_tray_drop_stashes(oct_zone *zone)
{
    each_tray(zone, drop_stash);
}

void oct_tray_clear_all(oct_zone *zone)
{
    each_tray(zone, clear);
}
