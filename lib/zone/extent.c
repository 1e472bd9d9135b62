/* Opening and closing extents, and finding their holes and blocks. */
#include "extent.h"

#include "core/arena.h"
#include "core/meta.h"
#include "core/reserve.h"
#include "guest.h"

#include <string.h>

static size_t position_of(const struct span *extent, const void *address)
{
    return distance(extent->start, address) / GRANULE;
}

/* The zone's extent at an address next to one of its own, or NULL. */
static struct span *extent_at(const oct_zone *zone, const char *address)
{
    struct span *span = kind_at(address) == KIND_EXTENT ? span_at(address) : NULL;

    return span && load_relaxed(span->lock) == zone->lock && span->zone == zone ? span : NULL;
}

void oct_extent_route(const struct span *extent)
{
    extent_set_lists(extent, extent->zone->policy.watched ? NULL : extent_lists(extent));
}

static void rebin(struct span *extent, size_t bin)
{
    struct body *body = extent->zone->body;

    if (extent->hole_bin != 0)
        list_remove(&extent->link);
    extent->hole_bin = (uint8_t)bin;
    if (bin == 0)
        return;
    list_push(&body->bins[bin], &extent->link);
    bit_set(body->bins_in_use, bin);
}

/* Nobody measures a new hole. The first search that fails moves the extent to its true bin. */
void oct_extent_offer(struct span *extent)
{
    if (extent->hole_bin != HOLE_BINS && extent->zone->body)
        rebin(extent, HOLE_BINS);
}

void oct_extent_withhold(struct span *extent)
{
    rebin(extent, 0);
}

/* A zone with no body has no large block. */
void oct_zone_set_body(oct_zone *zone, struct body *body)
{
    zone->body = memset(body, 0, sizeof *body);
    for (struct link *link = zone->spans; link; link = link->next) {
        struct span *extent = span_in_zone(link);

        if (extent->used < MOST_BLOCKS)
            oct_extent_offer(extent);
        body->hole_bytes += SEGMENT_SIZE - extent->used * GRANULE;
    }
}

bool oct_zone_make_body(oct_zone *zone)
{
    struct body *body = zone->body ? NULL : oct_meta_alloc(sizeof *body);

    if (body)
        oct_zone_set_body(zone, body);
    return zone->body != NULL;
}

/* An extent's bitmap, and that of the next, into which a hole may go on. */
struct holes {
    const uint64_t *own, *next;
};

#define BITMAP_WORDS (MOST_BLOCKS / WORD_BITS)

/* The next extent's marks must follow this one's, as a bump region needs. */
static struct holes holes_of(const struct span *extent, bool confined)
{
    static const uint64_t none[BITMAP_WORDS];
    const struct span *next = !confined && bit_test(extent->free_bits, MOST_BLOCKS - 1) &&
                                      offset_in(span_end(extent), TABLE_SIZE) != 0
                                  ? extent_at(extent->zone, span_end(extent))
                                  : NULL;

    return (struct holes){extent->free_bits, next ? next->free_bits : none};
}

static size_t hole_end(struct holes holes, size_t from)
{
    size_t to = bits_next(holes.own, from, MOST_BLOCKS, false);

    return to < MOST_BLOCKS ? to : to + bits_next(holes.next, 0, MOST_BLOCKS, false);
}

/* The first position from `from` on where `length` granules are free, or MOST_BLOCKS. The length is
 * at most a word's. Shifting finds them all at once, however many shorter holes lie between. */
static size_t find_run(struct holes holes, size_t from, size_t length)
{
    uint64_t wanted = -bit_mask(from);

    for (size_t word = from / WORD_BITS; word < BITMAP_WORDS; word++, wanted = UINT64_MAX) {
        uint64_t low = holes.own[word];
        uint64_t high = word + 1 < BITMAP_WORDS ? holes.own[word + 1] : holes.next[0];

        for (size_t known = 1, shift; known < length; known += shift) {
            shift = min_size(known, length - known);
            low &= low >> shift | high << (WORD_BITS - shift);
            high &= high >> shift;
        }
        if (low & wanted)
            return word * WORD_BITS + lowest_bit(low & wanted);
    }
    return MOST_BLOCKS;
}

/* The same for any length. If there is no such place, no hole is longer than `*longest`. */
static size_t find(struct holes holes, size_t from, size_t length, size_t *longest)
{
    size_t run = min_size(length, WORD_BITS);

    *longest = run - 1;
    while ((from = find_run(holes, from, run)) < MOST_BLOCKS && length > run) {
        size_t to = hole_end(holes, from);

        if (to - from >= length)
            break;
        *longest = max_size(*longest, to - from);
        from = to;
    }
    return from;
}

static struct window take(oct_zone *zone, char *start, size_t size)
{
    for (char *at = start; at < start + size;) {
        struct span *extent = span_at(at);
        size_t from = position_of(extent, at);
        size_t to = min_size(position_of(extent, start + size), MOST_BLOCKS);

        bits_fill(extent->free_bits, from, to, false);
        extent->used = (uint16_t)(extent->used + (to - from));
        at += (to - from) * GRANULE;
    }
    if (zone->body)
        zone->body->hole_bytes -= size;
    return (struct window){start, start + size};
}

char *oct_extent_take_in(oct_zone *zone, struct window within, size_t size)
{
    const struct span *extent = extent_at(zone, within.start);
    size_t longest;

    if (!extent)
        return NULL;

    size_t from = find(holes_of(extent, within.end <= span_end(extent)),
                       position_of(extent, within.start), size / GRANULE, &longest);
    char *start = extent->start + from * GRANULE;
    return from < MOST_BLOCKS && start + size <= within.end ? take(zone, start, size).start : NULL;
}

/* Returns an extent with a hole of `length` granules, and stores where that starts; or NULL. Those
 * with the shortest holes come first. Each search that fails lowers an extent's bin, so it has been
 * paid for by a free. */
static struct span *search(struct body *body, size_t length, bool confined, size_t *from)
{
    size_t bin, longest;

    while ((bin = bits_next(body->bins_in_use, class_above(length), HOLE_BINS + 1, true)) <=
           HOLE_BINS) {
        if (!body->bins[bin]) {
            bit_clear(body->bins_in_use, bin);
            continue;
        }

        struct span *extent = span_of_link(body->bins[bin]);
        if ((*from = find(holes_of(extent, confined), 0, length, &longest)) < MOST_BLOCKS)
            return extent;
        rebin(extent, extent->used == MOST_BLOCKS ? 0 : class_above(longest + 1) - 1);
    }
    return NULL;
}

struct window oct_extent_reuse(oct_zone *zone, const struct fit *fit, bool confined)
{
    size_t from;
    const struct span *extent =
        fit->least <= SEGMENT_SIZE && zone->spans && oct_zone_make_body(zone)
            ? search(zone->body, fit->least / GRANULE, confined, &from)
            : NULL;

    if (!extent)
        return (struct window){0};

    size_t size = (hole_end(holes_of(extent, confined), from) - from) * GRANULE;
    return take(zone, extent->start + from * GRANULE, min_size(size, fit->most));
}

size_t oct_extent_harvest(oct_zone *zone, size_t length, struct cached *blocks, size_t most)
{
    size_t count = 0, from;

    for (struct span *extent;
         count < most && (extent = search(zone->body, length, false, &from));) {
        struct holes holes = holes_of(extent, false);
        uint8_t *marks = length_at(extent->start);

        if ((hole_end(holes, from) - from) * GRANULE >= SHORT_HOLE)
            break;
        do {
            blocks[count++] = (struct cached){extent->start + from * GRANULE, marks + from};
            take(zone, extent->start + from * GRANULE, length * GRANULE);
        } while (count < most && (from = find_run(holes, from + length, length)) < MOST_BLOCKS);
    }
    return count;
}

static bool cover(const struct span *span)
{
    for (char *at = align_down(span->start, TABLE_SIZE); at < span_end(span); at += TABLE_SIZE)
        if (!oct_map_cover_lengths(at))
            return false;
    return true;
}

/* Makes extents of a held span, with every granule in use. */
static void open_all(oct_zone *zone, struct span *span)
{
    for (char *at = span->start, *end; at < span_end(span); at = end) {
        end = lower(align_down(at, TABLE_SIZE) + TABLE_SIZE, span_end(span));
        memset(length_at(at), 0, distance(at, end) / GRANULE);
    }
    while (span) {
        struct span *rest = oct_pool_split(span, SEGMENT_SIZE);

        memset(span->free_bits, 0, sizeof span->free_bits);
        span->zone = zone;
        span->used = MOST_BLOCKS;
        span->hole_bin = 0;
        oct_extent_route(span);
        oct_source_enlist(span, KIND_EXTENT);
        span = rest;
    }
}

/* A zone grows by a quarter; an arena's sixteenth would mean more calls in zone-cycle-10000. A
 * step or a start size lets it double, and no more: a hint proves nothing about what is touched,
 * and many zones never reach the second page of their first extent. */
static struct want growth(const oct_zone *zone, const struct fit *fit)
{
    struct want want = reserve_want(4 * min_size(zone->held, 16 * MIB), SEGMENT_SIZE);
    size_t hinted = round_down(min_size(zone->step, zone->held), SEGMENT_SIZE);

    want.dense = zone->held > 0 && hinted <= want.size;
    want.size = min_size(max_size(want.size, hinted), fit->most);
    return fit->least > SEGMENT_SIZE ? (struct want){.size = fit->least} : want;
}

struct window oct_extent_grow(oct_zone *zone, const struct fit *fit)
{
    struct want want = growth(zone, fit);
    struct span *span = oct_source_take(zone, &want);

    if (span && !cover(span)) {
        oct_span_give(span);
        span = NULL;
    }
    if (!span)
        return (struct window){0};

    char *start = span->start, *end = span_end(span);
    size_t in_table = TABLE_SIZE - offset_in(start, TABLE_SIZE);
    char *cut = start + max_size(min_size(min_size(span->size, in_table), fit->most), fit->least);
    open_all(zone, span);
    oct_extent_give(zone, (struct window){cut, end});
    return (struct window){start, cut};
}

/* Returns whether the extent's page was empty, and has gone. */
static bool release(struct span *extent)
{
    oct_zone *zone = extent->zone;
    size_t grain = mapping_unit();
    char *page = align_down(extent->start, grain);

    for (char *at = page; at < page + grain; at += SEGMENT_SIZE)
        if (span_at(at)->used > 0)
            return false;
    for (char *at = page; at < page + grain; at += SEGMENT_SIZE) {
        rebin(span_at(at), 0);
        if (zone->body && zone->body->nursery == span_at(at))
            zone->body->nursery = NULL;
        oct_source_delist(span_at(at));
        if (at > page)
            oct_pool_join(span_at(page), span_at(at));
    }
    if (zone->body)
        zone->body->hole_bytes -= grain;
    oct_span_give(span_at(page));
    return true;
}

/* A hole that starts in one extent and goes on in the next is found from the first. */
static void offer_below(const struct span *extent)
{
    struct span *below = extent_at(extent->zone, extent->start - 1);

    if (below && bit_test(below->free_bits, MOST_BLOCKS - 1) && below->zone->body &&
        below != below->zone->body->nursery)
        oct_extent_offer(below);
}

/* Accounts for granules that have become a hole. */
ALWAYS_INLINE void gave(struct span *extent, size_t length)
{
    extent->used = (uint16_t)(extent->used - length);
    if (UNLIKELY(extent->used == 0) && release(extent))
        return;
    if (UNLIKELY(extent->hole_bin != HOLE_BINS))
        oct_extent_offer(extent);
}

void oct_extent_give(oct_zone *zone, struct window part)
{
    if (zone->body)
        zone->body->hole_bytes += window_size(part);
    while (part.start != part.end) {
        struct span *extent = own_span_at(part.start);
        size_t from = position_of(extent, part.start);
        size_t to = min_size(position_of(extent, part.end), MOST_BLOCKS);

        part.start += (to - from) * GRANULE;
        bits_fill(extent->free_bits, from, to, true);
        if (bit_test(extent->free_bits, 0) && to - from < extent->used)
            offer_below(extent);
        gave(extent, to - from);
    }
}

/* Quicker than oct_extent_give for each, in zone-refill-l. */
void oct_extent_give_cached(oct_zone *zone, const struct cached *blocks, size_t count,
                            size_t length)
{
    for (size_t i = 0; i < count; i++) {
        char *block = blocks[i].block;
        size_t from = offset_in(block, SEGMENT_SIZE) / GRANULE;

        if (UNLIKELY(length > WORD_BITS || from + length > MOST_BLOCKS)) {
            oct_extent_give(zone, (struct window){block, block + length * GRANULE});
            continue;
        }

        /* Whether it spills into a second word cannot be predicted, so that takes no branch. */
        struct span *extent = own_span_at(block);
        uint64_t ones = UINT64_MAX >> (WORD_BITS - length);
        extent->free_bits[from / WORD_BITS] |= ones << from % WORD_BITS;
        extent->free_bits[(from + length - 1) / WORD_BITS] |= ones >> 1 >> (~from % WORD_BITS);
        zone->body->hole_bytes += length * GRANULE;
        gave(extent, length);
    }
}

size_t oct_extent_block_length(const char *start)
{
    size_t mark = *length_at(start);

    if (mark != MARK_LONG)
        return class_length(mark);

    const char *segment = align_down(start, SEGMENT_SIZE);
    size_t last = distance(segment, start) / GRANULE + 1;
    for (; (last = oct_marks_next(length_at(segment), last, MOST_BLOCKS)) == MOST_BLOCKS; last = 0)
        segment += SEGMENT_SIZE;
    return distance(start, segment + (last + 1) * GRANULE) / GRANULE;
}

/* The nearest granule at or below `address` that has a mark, or NULL. */
static char *last_marked(const struct span *extent, const char *address)
{
    size_t count = position_of(extent, address) + 1;

    while ((count = oct_marks_after_last(length_at(extent->start), count)) == 0) {
        if (!(extent = extent_at(extent->zone, extent->start - 1)))
            return NULL;
        count = MOST_BLOCKS;
    }
    return extent->start + (count - 1) * GRANULE;
}

static struct block block_at(char *start)
{
    return block_of_granules(oct_guest_owner(start), span_at(start), start,
                             oct_extent_block_length(start));
}

enum finding oct_extent_locate(struct span *extent, const void *address, struct block *block)
{
    char *granule = align_down(address, GRANULE), *start = granule;
    size_t mark = *length_at(granule);

    if (mark == MARK_END)
        start = last_marked(span_at(granule - GRANULE), granule - GRANULE);
    else if (mark == 0)
        start = bit_test(extent->free_bits, position_of(extent, granule))
                    ? NULL
                    : last_marked(extent, granule);
    if (start && *length_at(start) != MARK_END) {
        *block = block_at(start);
        if (distance(start, address) < block->footprint)
            return start == address ? FOUND_LIVE : FOUND_INSIDE;
    }
    *block = (struct block){.zone = oct_guest_owner(granule), .span = extent};
    return FOUND_FREE;
}

void oct_extent_each_block(struct window part, const oct_zone *zone, block_visitor *visit,
                           void *context)
{
    const uint8_t *marks = length_at(part.start);
    size_t count = window_size(part) / GRANULE;

    for (size_t at = 0; (at = oct_marks_next(marks, at, count)) < count; at++) {
        if (marks[at] == MARK_END)
            continue;

        struct block block = block_at(part.start + at * GRANULE);
        if (!zone || block.zone == zone)
            visit(&block, context);
    }
}
