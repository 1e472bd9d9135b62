/* Between what a zone has at hand, its bins and its supply of segments. */
#include "tray.h"

#include "account.h"
#include "core/meta.h"
#include "supply.h"

#include <string.h>

#define STASH_SIZE 64

/* A tray may keep this many segments with no live block, so that churn does not take and return one
 * at every step. */
#define SLACK_SEGMENTS 8

static size_t stashed(const struct tray *tray)
{
    return distance(tray->stash, tray->top) / sizeof *tray->stash;
}

static size_t at_hand(const struct tray *tray)
{
    return stashed(tray) + (tray->claim.mask ? count_bits(tray->claim.mask) : 0);
}

/* Blocks at hand pin their segments. Where those are many, the last live block's free must not be
 * quick, so that they all go back. */
static void bound_stash(struct tray *tray)
{
    size_t size = STASH_SIZE;

    if (!tray->stash)
        return;
    if (tray->bin.segments > SLACK_SEGMENTS)
        size = min_size(size, stashed(tray) + excess(tray->bin.used - at_hand(tray), 1));
    tray->stash_end = tray->stash + size;
}

static bool open_segment(oct_zone *zone, struct tray *tray, unsigned shift, bool movable)
{
    struct span *segment = oct_supply_segment(zone, movable);

    if (!segment)
        return false;
    if (zone->flags & ZONE_EXACT &&
        !(segment->notes = oct_meta_alloc(blocks_per_segment(shift) * sizeof(struct note)))) {
        oct_supply_give(zone, segment);
        return false;
    }
    segment->tray = tray;
    oct_slab_open(&tray->bin, segment, shift);
    oct_supply_enlist(segment, KIND_ZONE_SLAB);
    return true;
}

/* Nothing is at hand, so the bits of an open segment are all the bin's. A zone with a limit claims
 * one block at a time when it gets close. */
static void claim(oct_zone *zone, struct tray *tray, unsigned shift)
{
    struct span *segment = span_of_link(tray->bin.open);
    size_t word = lowest_bit(segment->summary), first = word * WORD_BITS;
    uint64_t mask = segment->free_bits[word];

    if (!zone_has_credit(zone, SEGMENT_SIZE))
        mask &= -mask;
    if (mask == segment->free_bits[word])
        slab_word_emptied(segment, word);

    size_t count = count_bits(mask);
    segment->used = (uint16_t)(segment->used + count);
    tray->bin.used += count;
    zone->charge += count << shift;
    tray->claim = (struct slots){slab_block(segment, first), &segment->free_bits[word], mask,
                                 segment->notes ? &segment->notes[first] : NULL};
    bound_stash(tray);
}

char *oct_tray_alloc(oct_zone *zone, unsigned shift, const struct request *request)
{
    bool movable = is_movable(zone, request->family);
    struct tray *tray = zone_tray(zone, shift, movable);
    struct slots taken;

    while (!tray_take(tray, shift, &taken)) {
        if (!zone_admits(zone, class_size(shift)) ||
            (!tray->bin.open && !open_segment(zone, tray, shift, movable)))
            return NULL;
        claim(zone, tray, shift);
    }
    if (zone->flags & ZONE_EXACT)
        *taken.note = note_for(request, class_size(shift));
    return taken.block;
}

void oct_tray_release(struct span *segment)
{
    slab_close(&segment->tray->bin, segment);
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

static void give_to_rack(struct span *segment, size_t index)
{
    struct bin *bin = &segment->tray->bin;

    zone_refund(segment->zone, class_size(segment->shift));
    slab_give(bin, segment, index);
    if (segment->used > 0)
        return;
    if (bin_free_bytes(bin, segment->shift) > SLACK_SEGMENTS * SEGMENT_SIZE ||
        is_in_the_way(segment))
        oct_tray_release(segment);
    else
        segment->zone->body->kept_empty |= 1U << segment->shift;
}

static void give_block(const char *block)
{
    struct span *segment = span_at(block);

    give_to_rack(segment, block_index(block, segment->shift));
}

static void give_oldest(struct tray *tray, size_t count)
{
    if (count == 0)
        return;
    for (size_t i = 0; i < count; i++)
        give_block(tray->stash[i].block);
    tray->top -= count;
    memmove(tray->stash, tray->stash + count, stashed(tray) * sizeof *tray->stash);
}

static void give_all_at_hand(struct tray *tray, unsigned shift)
{
    give_oldest(tray, stashed(tray));
    for (struct slots *claimed = &tray->claim; claimed->mask != 0;
         claimed->mask &= claimed->mask - 1)
        give_block(claimed->block + ((size_t)lowest_bit(claimed->mask) << shift));
}

char *oct_tray_take_in(struct span *segment, struct window window, const struct request *request)
{
    unsigned shift = segment->shift;

    if (segment->movable || !zone_admits(segment->zone, class_size(shift)))
        return NULL;
    give_all_at_hand(segment->tray, shift);

    char *start = oct_slab_take_in(&segment->tray->bin, segment, window);
    if (start && segment->notes)
        segment->notes[block_index(start, shift)] = note_for(request, class_size(shift));
    if (start)
        segment->zone->charge += class_size(shift);
    return start;
}

/* A tray gets its stash at its first free. */
void oct_tray_give(struct span *segment, void *block)
{
    struct tray *tray = segment->tray;
    unsigned shift = segment->shift;
    struct slots slot;

    if (!tray->stash)
        tray->stash = tray->top = tray->stash_end =
            oct_meta_alloc(STASH_SIZE * sizeof *tray->stash);
    if (stashed(tray) == STASH_SIZE)
        give_oldest(tray, STASH_SIZE / 2);
    bound_stash(tray);
    if (segment_slot(segment, block, segment->notes != NULL, &slot) && tray_stash(tray, slot, true))
        return;
    give_all_at_hand(tray, shift);
    give_block(block);
    bound_stash(tray);
}

typedef void tray_visitor(struct tray *tray, unsigned shift, void *context);

ALWAYS_INLINE void each_of_class(const oct_zone *zone, unsigned shift, tray_visitor *visit,
                                 void *context)
{
    if (zone->body)
        visit(zone_tray(zone, shift, false), shift, context);
    if (zone->flags & ZONE_RANGE)
        visit(zone_tray(zone, shift, true), shift, context);
}

ALWAYS_INLINE void each_tray(const oct_zone *zone, tray_visitor *visit, void *context)
{
    for (unsigned shift = MIN_SHIFT; zone->body && shift < SHIFT_LIMIT; shift++)
        each_of_class(zone, shift, visit, context);
}

/* A full zone settles at every call, so it must not search its open segments in vain. */
static void settle(struct tray *tray, unsigned shift, void *context)
{
    const struct body *body = context;
    struct link *next;

    give_all_at_hand(tray, shift);
    for (struct link *link = body->kept_empty >> shift & 1 ? tray->bin.open : NULL;
         link && bin_free_bytes(&tray->bin, shift) >= SEGMENT_SIZE; link = next) {
        next = link->next;
        if (span_of_link(link)->used == 0)
            oct_tray_release(span_of_link(link));
    }
    bound_stash(tray);
}

void oct_tray_settle_all(oct_zone *zone)
{
    each_tray(zone, settle, zone->body);
    zone->body->kept_empty = 0;
}

static void add_totals(struct tray *tray, unsigned shift, void *context)
{
    struct bin *sum = context;

    (void)shift;
    sum->segments += tray->bin.segments;
    sum->used += tray->bin.used - at_hand(tray);
}

struct bin oct_tray_totals(const oct_zone *zone, unsigned shift)
{
    struct bin sum = {0};

    each_of_class(zone, shift, add_totals, &sum);
    return sum;
}

size_t oct_tray_live_blocks(const oct_zone *zone)
{
    struct bin sum = {0};

    each_tray(zone, add_totals, &sum);
    return sum.used;
}

static void add_at_hand(struct tray *tray, unsigned shift, void *context)
{
    *(size_t *)context += at_hand(tray) << shift;
}

size_t oct_tray_bytes_at_hand(const oct_zone *zone)
{
    size_t bytes = 0;

    each_tray(zone, add_at_hand, &bytes);
    return bytes;
}

/* `context` is the bin to leave, or NULL for the one that is there. */
static void reset(struct tray *tray, unsigned shift, void *context)
{
    const struct bin *bin = context ? context : &tray->bin;

    (void)shift;
    if (tray->stash)
        oct_meta_free(tray->stash);
    *tray = (struct tray){.bin = *bin};
}

void oct_tray_drop_stashes(oct_zone *zone)
{
    each_tray(zone, reset, NULL);
}

void oct_tray_clear_all(oct_zone *zone)
{
    each_tray(zone, reset, &(struct bin){0});
}
