/* Making and ending lots, and their budget. */
#include "lot.h"

#include "core/arena.h"
#include "core/large.h"
#include "core/meta.h"
#include "page/budget.h"

#include <string.h>

/* A zone that sleeps keeps its grant, and must leave some for others. */
#define MOST_GRANTED (8 * MIB)
#define MOST_CREDIT  (32 * MIB)

/* The lots' blocks earn a quarter of their bytes, or in a range an eighth. A zone in parts needs no
 * grant: it could give none of that back. */
static bool may_leave_unused(const oct_zone *zone, size_t more)
{
    struct lots *lots = zone->body->lots;
    size_t share = range_of(zone) ? 8 : 4, wanted = lots->unused + more;

    if (has_parts(zone)) {
        lots->most_unused = SIZE_MAX;
        return true;
    }

    size_t unearned = excess(wanted, excess(lots->bytes, wanted) / share);
    if (unearned > lots->granted ? lots->granted < MOST_GRANTED : unearned < lots->granted / 2)
        oct_budget_grant(&lots->granted, min_size(unearned + unearned / 4, MOST_GRANTED));
    lots->most_unused = lots->granted + excess(lots->bytes, lots->granted) / (share + 1);
    return wanted <= lots->most_unused;
}

static bool make_allowance(oct_zone *zone, size_t more)
{
    while (!may_leave_unused(zone, more))
        if (!oct_lots_evict(zone, more))
            return false;
    return true;
}

static bool add_records(struct lots *lots)
{
    uint32_t room = lots->room > 0 ? 2 * lots->room : 16;
    struct lot *records = room - 1 <= UINT16_MAX ? oct_meta_calloc(room * sizeof *records) : NULL;

    if (!records)
        return false;
    if (lots->of)
        memcpy(records, lots->of, lots->count * sizeof *records);
    oct_meta_free(lots->of);
    lots->of = records;
    lots->room = room;
    lots->count += lots->count == 0;
    return true;
}

static void give_span_from(oct_zone *zone, struct span *span, size_t kept)
{
    if (kept == 0) {
        oct_source_delist(span);
        oct_span_give(span);
    } else {
        zone->held -= span->size - kept;
        store_relaxed(span->capacity, span->size);
        oct_large_resize(span, kept, SEGMENT_SIZE, false);
    }
}

static void give_unused(oct_zone *zone, struct lot lot)
{
    if (lot.used == lot.size)
        return;
    zone_refund(zone, lot.size - lot.used);
    if (range_of(zone))
        oct_contiguous_give(zone, (struct window){lot.start + lot.used, lot.start + lot.size});
    else
        give_span_from(zone, span_at(lot.start), lot.used);
}

static bool has_record(struct body *body)
{
    struct lots *lots = body->lots ? body->lots : (body->lots = oct_meta_calloc(sizeof *lots));

    return lots && (lots->spare || lots->count < lots->room || add_records(lots));
}

static size_t class_size_for(size_t footprint)
{
    size_t class = long_class(footprint);

    return (4 + class % 4) * (SMALLEST_LOT / 4) << class / 4;
}

static void earn(struct body *body, size_t bytes)
{
    body->lot_credit = min_size(body->lot_credit + bytes, MOST_CREDIT);
}

/* What a flush frees behind a fixed block serves only shorter ones. That is at most a fifth of the
 * lots, so they have at most a fifth of the room. */
size_t oct_lot_size(oct_zone *zone, size_t footprint)
{
    size_t size = class_size_for(footprint);

    if (size > zone->body->lot_credit || !has_record(zone->body))
        return 0;
    if (zone->body->lots->bytes + size > oct_zone_credit(zone) / 4 && !oct_lots_evict(zone, size))
        return 0;
    zone->body->lot_credit -= size;
    return make_allowance(zone, max_size(size - footprint, 1)) ? size : 0;
}

/* A flush may have come since oct_lot_size. */
void oct_lot_add(oct_zone *zone, char *start, size_t size, enum oct_family family)
{
    struct lot lot = {.start = start,
                      .size = (uint32_t)size,
                      .list = (uint8_t)(family * LONG_CLASSES + long_class(size))};

    zone->blocks--;
    if (!has_record(zone->body)) {
        give_unused(zone, lot);
        return;
    }

    struct lots *lots = zone->body->lots;
    uint16_t number = lots->spare ? lots->spare : (uint16_t)lots->count++;
    lots->spare = lots->of[number].next;
    lots->of[number] = lot;
    list_as_vacant(lots, &lots->of[number]);
    lots->bytes += size;
    lots->unused += size;
    *(range_of(zone) ? lot_number_in(range_at(zone, start), start) : &span_at(start)->used) =
        number;
}

/* The lot is on no list, or its list is about to be forgotten. */
static void end_lot(oct_zone *zone, struct lot *lot)
{
    struct lots *lots = zone->body->lots;

    lots->bytes -= lot->size;
    lots->unused -= lot->size - lot->used;
    lots->most_unused = 0;
    give_unused(zone, *lot);
    *lot = (struct lot){.next = lots->spare};
    lots->spare = (uint16_t)(lot - lots->of);
}

bool oct_lot_keep(const struct block *block)
{
    oct_zone *zone = block->zone;
    struct lot *lot = lot_at(zone, block->start);

    if (!lot) {
        earn(zone->body, 2 * block->footprint);
        return false;
    }
    if (make_allowance(zone, lot->used))
        return lot_vacate(zone, lot, range_of(zone) ? space_marks(zone, lot->start) : NULL);
    end_lot(zone, lot);
    return false;
}

void oct_lot_dissolve(const struct block *block)
{
    struct lot *lot = lot_at(block->zone, block->start);

    if (lot)
        end_lot(block->zone, lot);
}

/* Each list has its turn, so that no size stays for ever. */
bool oct_lots_evict(oct_zone *zone, size_t bytes)
{
    struct lots *lots = lots_of(zone);
    size_t freed = 0;

    while (lots && lots->stocked && freed < bytes) {
        uint64_t ahead = lots->stocked >> lots->next_victim << lots->next_victim;
        unsigned list = lowest_bit(ahead ? ahead : lots->stocked);
        struct lot *lot = &lots->of[lots->vacant[list]];

        lots->next_victim = (list + 1) % WORD_BITS;
        if (!lots->vacant[list]) {
            lots->stocked &= ~bit_mask(list);
            continue;
        }
        lots->vacant[list] = lot->next;
        freed += lot->size;
        end_lot(zone, lot);
    }
    if (freed == 0)
        return false;
    earn(zone->body, freed);
    may_leave_unused(zone, 0); /* to lower the grant */
    space_review(zone);
    return true;
}

void oct_lots_flush(oct_zone *zone)
{
    struct lots *lots = zone->body->lots;

    oct_budget_grant(&lots->granted, 0); /* first, so that the arenas need not purge */
    for (size_t i = 1; i < lots->count; i++)
        if (lots->of[i].start)
            end_lot(zone, &lots->of[i]);
    oct_lots_forget(zone);
    space_review(zone);
}

void oct_lots_forget(oct_zone *zone)
{
    struct lots *lots = zone->body->lots;

    zone->body->lot_credit = 0;
    if (!lots)
        return;
    oct_budget_grant(&lots->granted, 0);
    oct_meta_free(lots->of);
    oct_meta_free(lots);
    zone->body->lots = NULL;
}

void oct_lots_each(const oct_zone *zone, window_visitor *visit, void *context)
{
    const struct lots *lots = lots_of(zone);

    for (size_t i = 1; lots && i < lots->count; i++) {
        const struct lot *lot = &lots->of[i];

        if (lot->used < lot->size)
            visit((struct window){lot->start + lot->used, lot->start + lot->size}, context);
    }
}

void oct_lots_mend(oct_zone *zone)
{
    const struct lots *lots = lots_of(zone);

    for (size_t i = 1; lots && i < lots->count; i++)
        if (lots->of[i].used > 0 && lots->of[i].used < lots->of[i].size)
            oct_contiguous_join(zone, lots->of[i].start + lots->of[i].used);
}
