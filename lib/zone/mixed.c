/* Opening and closing mixed segments, and finding their holes and blocks. */
#include "mixed.h"

#include "supply.h"

#include <string.h>

_Static_assert(LONGEST_MIXED <= WORD_BITS, "a word has a bit for each length");

static size_t position_of(const struct span *segment, const void *address)
{
    return distance(segment->start, address) / GRANULE;
}

static void rebin(struct mixer *mixer, struct span *segment, size_t longest)
{
    if (segment->longest > 0)
        list_remove(&segment->link);
    segment->longest = (uint8_t)longest;
    if (longest == 0)
        return;
    list_push(&mixer->bins[longest - 1], &segment->link);
    mixer->bins_in_use |= bit_mask(longest - 1);
}

static void offer(struct span *segment)
{
    if (segment->longest != LONGEST_MIXED)
        rebin(&segment->zone->body->mixer, segment, LONGEST_MIXED);
}

/* As bits_fill, for one block's granules. Whether it spills into a second word cannot be
 * predicted, so that takes no branch. */
ALWAYS_INLINE void make_hole(struct span *segment, size_t from, size_t length)
{
    uint64_t ones = UINT64_MAX >> (WORD_BITS - length);

    segment->free_bits[from / WORD_BITS] |= ones << from % WORD_BITS;
    segment->free_bits[(from + length - 1) / WORD_BITS] |= ones >> 1 >> (~from % WORD_BITS);
}

ALWAYS_INLINE char *take(struct span *segment, size_t from, size_t to)
{
    bits_fill(segment->free_bits, from, to, false);
    segment->used = (uint16_t)(segment->used + (to - from));
    return segment->start + from * GRANULE;
}

char *oct_mixed_take_in(struct span *segment, struct window part, size_t length)
{
    size_t from = position_of(segment, part.start), end = position_of(segment, part.end);

    while ((from = bits_next(segment->free_bits, from, end, true)) + length <= end) {
        size_t to = bits_next(segment->free_bits, from, from + length, false);

        if (to == from + length)
            return take(segment, from, to);
        from = to;
    }
    return NULL;
}

/* Adds to a haul. A segment that has been searched to its end moves to the bin for what is left, so
 * each search that fails has been paid for by an allocation or a free. */
static void search(struct span *segment, size_t length, size_t most, struct haul *haul)
{
    size_t longest = 0, count = haul->count;

    for (size_t from = 0, to;
         (from = bits_next(segment->free_bits, from, MOST_BLOCKS, true)) < MOST_BLOCKS; from = to) {
        to = bits_next(segment->free_bits, from, MOST_BLOCKS, false);
        if (to - from >= LONGEST_MIXED && count == 0) {
            haul->hole = (struct window){take(segment, from, to), segment->start + to * GRANULE};
            return;
        }

        size_t rest = from;
        for (; rest + length <= to && count < most; rest += length)
            haul->pieces[count++] = segment->start + rest * GRANULE;
        take(segment, from, rest);
        haul->count = count;
        if (count == most)
            return;
        longest = max_size(longest, to - rest);
    }
    rebin(&segment->zone->body->mixer, segment, longest);
}

void oct_mixed_reuse(struct mixer *mixer, size_t length, size_t most, struct haul *haul)
{
    uint64_t fit;

    haul->hole = (struct window){0};
    haul->count = 0;
    while (!haul->hole.start && haul->count <= most / 2 &&
           (fit = mixer->bins_in_use & -bit_mask(length - 1)) != 0) {
        struct link *first = mixer->bins[lowest_bit(fit)];

        if (first)
            search(span_of_link(first), length, most, haul);
        else
            mixer->bins_in_use ^= fit & -fit;
    }
}

static void open_segment(struct span *segment, struct length_table *table)
{
    struct mixer *mixer = &segment->zone->body->mixer;

    memset(segment->free_bits, 0, sizeof segment->free_bits);
    segment->used = MOST_BLOCKS;
    segment->longest = 0;
    store_relaxed(*owner_in(table, segment->start), mixer);
    mixer->segments++;
    oct_supply_enlist(segment, KIND_MIXED);
}

struct window oct_mixed_open(oct_zone *zone, size_t most)
{
    struct span *segment = oct_supply_segment(zone, false);
    struct length_table *table = segment ? oct_map_cover_lengths(segment->start) : NULL;

    if (!table) {
        if (segment)
            oct_supply_give(zone, segment);
        return (struct window){0};
    }

    struct window opened = {segment->start, segment->start};
    do {
        open_segment(segment, table);
        opened.end += SEGMENT_SIZE;
    } while (--most > 0 && offset_in(opened.end, TABLE_SIZE) != 0 &&
             (segment = oct_supply_segment_at(zone, opened.end)));
    memset(length_in(table, opened.start), 0, window_size(opened) / GRANULE);
    return opened;
}

static void release(struct span *segment)
{
    struct mixer *mixer = &segment->zone->body->mixer;

    rebin(mixer, segment, 0);
    mixer->segments--;
    mixed_set_owner(segment, NULL);
    oct_supply_release(segment);
}

/* Accounts for granules that have become a hole. */
ALWAYS_INLINE void gave(struct span *segment, size_t length, bool offered)
{
    segment->used = (uint16_t)(segment->used - length);
    if (UNLIKELY(segment->used == 0))
        release(segment);
    else if (offered)
        offer(segment);
}

void oct_mixed_give(struct window hole, bool offered)
{
    while (hole.start != hole.end) {
        struct span *segment = own_span_at(hole.start);
        size_t from = position_of(segment, hole.start);
        size_t to = min_size(position_of(segment, hole.end), MOST_BLOCKS);

        hole.start += (to - from) * GRANULE;
        bits_fill(segment->free_bits, from, to, true);
        gave(segment, to - from, offered);
    }
}

void oct_mixed_give_blocks(oct_zone *zone, const struct stashed *blocks, size_t count,
                           size_t length)
{
    zone->body->mixer.earlier_blocks -= count;
    zone_refund(zone, count * length * GRANULE);
    for (size_t i = 0; i < count; i++) {
        char *block = blocks[i].block;
        struct span *segment = own_span_at(block);
        size_t from = block_index(block, MIN_SHIFT);

        if (UNLIKELY(from + length > MOST_BLOCKS)) {
            oct_mixed_give((struct window){block, block + length * GRANULE}, true);
            continue;
        }
        make_hole(segment, from, length);
        gave(segment, length, true);
    }
}

/* The live block that holds an address of the segment, or no block. */
static struct window block_around(const struct span *segment, const void *address)
{
    struct length_table *table = length_table_of(segment->start);
    const char *floor = segment->start;
    char *start = align_down(address, GRANULE);

    if (offset_in(floor, TABLE_SIZE) != 0 &&
        load_relaxed(*owner_in(table, floor - SEGMENT_SIZE)) == own_owner_in(table, floor))
        floor -= SEGMENT_SIZE;
    while (*length_in(table, start) == 0 && start != floor &&
           distance(start, address) < LARGEST_MIXED)
        start -= GRANULE;

    size_t size = *length_in(table, start) * GRANULE;
    return distance(start, address) < size ? (struct window){start, start + size}
                                           : (struct window){0};
}

enum finding oct_mixed_locate(const struct span *segment, const void *address, struct block *block)
{
    struct window found = block_around(segment, address);

    if (!found.start)
        return FOUND_FREE;
    block->start = found.start;
    block->span = span_at(found.start);
    block->capacity = block->footprint = window_size(found);
    return block->start == address ? FOUND_LIVE : FOUND_INSIDE;
}

bool oct_mixed_is_sound(const struct span *segment, size_t *blocks)
{
    const uint8_t *lengths = length_at(segment->start);
    const char *carried_to = lengths[0] == 0 ? block_around(segment, segment->start).end : NULL;
    size_t end = carried_to ? position_of(segment, carried_to) : 0, used = 0;

    for (size_t at = 0; at < MOST_BLOCKS; at++) {
        if (lengths[at] != 0) {
            if (at < end || lengths[at] > LONGEST_MIXED)
                return false;
            end = at + lengths[at];
            ++*blocks;
        }
        if (bit_test(segment->free_bits, at) == (at < end))
            return false;
        used += at < end;
    }
    return used == segment->used && own_owner_in(length_table_of(segment->start), segment->start) ==
                                        &segment->zone->body->mixer;
}
