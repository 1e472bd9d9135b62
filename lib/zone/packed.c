/* The bitmaps of a packed heap. */
#include "packed.h"

#include <string.h>

static uint64_t *free_bits(const struct packed *packed)
{
    return (uint64_t *)packed->bits + words_for(packed->granules);
}

void oct_packed_init(struct packed *packed, oct_zone *zone, char *base, size_t size)
{
    memset(packed, 0, packed_record_size(size));
    packed->base = base;
    packed->zone = zone;
    packed->granules = (uint32_t)(size / GRANULE);
}

size_t oct_packed_next_free(const struct packed *packed, size_t from, size_t to)
{
    return max_size(from, bits_next(free_bits(packed), from, min_size(to, packed->frontier), true));
}

size_t oct_packed_next_used(const struct packed *packed, size_t from, size_t to)
{
    size_t used = bits_next(free_bits(packed), from, min_size(to, packed->frontier), false);

    return used < packed->frontier ? used : to;
}

size_t oct_packed_hole_start(const struct packed *packed, size_t position)
{
    return bits_after_last(free_bits(packed), min_size(position, packed->frontier), false);
}

size_t oct_packed_find(const struct packed *packed, size_t from, size_t to, size_t length,
                       bool highest)
{
    size_t found = NOWHERE;

    while ((from = oct_packed_next_free(packed, from, to)) + length <= to) {
        size_t end = oct_packed_next_used(packed, from, to);

        if (end - from >= length && !highest)
            return from;
        if (end - from >= length)
            found = end - length;
        from = end;
    }
    return found;
}

size_t oct_packed_block_start(const struct packed *packed, size_t position)
{
    if (position >= packed->frontier || bit_test(free_bits(packed), position))
        return NOWHERE;
    return bits_after_last(packed->bits, position + 1, true) - 1;
}

/* Looks a word ahead at a time, so that the cost follows the block's length and not its
 * neighbours'. */
size_t oct_packed_block_length(const struct packed *packed, size_t position)
{
    const uint64_t *holes = free_bits(packed);
    size_t next = position + 1;

    for (; next < packed->frontier; next = round_down(next, WORD_BITS) + WORD_BITS) {
        uint64_t ends =
            (packed->bits[next / WORD_BITS] | holes[next / WORD_BITS]) >> next % WORD_BITS;

        if (ends)
            return next + lowest_bit(ends) - position;
    }
    return packed->frontier - position;
}

static void occupy(struct packed *packed, size_t from, size_t to)
{
    bits_fill(free_bits(packed), packed->frontier, from, true);
    bits_fill(free_bits(packed), from, min_size(to, packed->frontier), false);
    packed->frontier = (uint32_t)max_size(packed->frontier, to);
}

void oct_packed_take(struct packed *packed, size_t position, size_t length)
{
    occupy(packed, position, position + length);
    packed_divide(packed, position);
}

void oct_packed_give(struct packed *packed, size_t position, size_t length)
{
    bit_clear(packed->bits, position);
    bits_fill(free_bits(packed), position, position + length, true);
    packed->blocks--;
}

bool oct_packed_resize(struct packed *packed, size_t position, size_t length, size_t new_length)
{
    size_t end = position + length, new_end = position + new_length;

    if (new_length <= length) {
        bits_fill(free_bits(packed), new_end, end, true);
        return true;
    }
    if (new_length > packed->granules - position ||
        oct_packed_next_used(packed, end, new_end) < new_end)
        return false;
    occupy(packed, end, new_end);
    return true;
}

bool oct_packed_is_sound(const struct packed *packed)
{
    size_t blocks = 0, starts = 0, end = packed->granules;

    if (packed->frontier > end)
        return false;
    for (size_t at = 0; (at = oct_packed_next_used(packed, at, end)) < end; blocks++) {
        if (!bit_test(packed->bits, at))
            return false;
        at += oct_packed_block_length(packed, at);
    }
    for (size_t word = 0; word < words_for(end); word++)
        starts += count_bits(packed->bits[word]);
    return blocks == packed->blocks && starts == blocks;
}
