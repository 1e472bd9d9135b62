/* Segments: 8K of blocks of one class, with a bitmap of the free ones in the descriptor. The caller
 * holds the segment's guard. */
#ifndef OCT_SEGMENT_H
#define OCT_SEGMENT_H

#include "run/pool.h"

/* One owner's segments of one class. */
struct rack {
    struct link *open; /* those with a free block */
    size_t segments;
    size_t used; /* blocks */
};

struct racks {
    struct rack of[SHIFT_LIMIT];
};

static inline size_t rack_free_bytes(const struct rack *rack, unsigned shift)
{
    return rack->segments * SEGMENT_SIZE - (rack->used << shift);
}

/* Turns a held span of one segment into free blocks of a class. */
void oct_segment_open(struct rack *rack, struct span *segment, unsigned shift);

/* Takes an empty segment off its rack. */
static inline void segment_close(struct rack *rack, struct span *segment)
{
    list_remove(&segment->link);
    rack->segments--;
}

static inline bool segment_is_free(const struct span *segment, size_t index)
{
    return bit_test(segment->free_bits, index);
}

/* Accounts for the last free block of a bitmap word going. */
ALWAYS_INLINE void segment_word_emptied(struct span *segment, size_t word)
{
    segment->summary &= (uint8_t) ~(1U << word);
    if (segment->summary == 0)
        list_remove(&segment->link);
}

/* Takes the lowest free block of an open segment, and returns its index. */
ALWAYS_INLINE size_t segment_take(struct rack *rack, struct span *segment)
{
    size_t word = lowest_bit(segment->summary);
    uint64_t bits = segment->free_bits[word];

    segment->free_bits[word] = bits & (bits - 1);
    if (segment->free_bits[word] == 0)
        segment_word_emptied(segment, word);
    segment->used++;
    rack->used++;
    return word * WORD_BITS + lowest_bit(bits);
}

/* Takes a free block between two indexes, or returns NULL. */
char *oct_segment_take_between(struct rack *rack, struct span *segment, size_t from, size_t to);

/* Takes up to `count` blocks of an open segment, and stores them downward from `end`, so that a
 * stack hands them out in address order. Returns how many. */
size_t oct_segment_take_many(struct rack *rack, struct span *segment, void **end, size_t count);

/* Takes back a block that is not free. */
ALWAYS_INLINE void segment_give(struct rack *rack, struct span *segment, size_t index)
{
    if (segment->summary == 0)
        list_push(&rack->open, &segment->link);
    segment->summary |= (uint8_t)(1U << index / WORD_BITS);
    bit_set(segment->free_bits, index);
    segment->used--;
    rack->used--;
}

/* Takes back the blocks from `next` on for as long as they are this segment's, and returns the
 * rest. One that is free already is stored in `twice`. */
ALWAYS_INLINE void **segment_give_many(struct rack *rack, struct span *segment, void **next,
                                       void **end, void **twice)
{
    const char *start = segment->start;
    unsigned shift = segment->shift, summary = segment->summary;
    size_t given = 0, offset = distance(start, *next);

    if (summary == 0)
        list_push(&rack->open, &segment->link);
    do {
        size_t index = offset >> shift;

        if (UNLIKELY(segment_is_free(segment, index))) {
            *twice = *next;
        } else {
            bit_set(segment->free_bits, index);
            summary |= 1U << index / WORD_BITS;
            given++;
        }
    } while (++next < end && (offset = distance(start, *next)) < SEGMENT_SIZE);
    segment->summary = (uint8_t)summary;
    segment->pristine = false;
    segment->used = (uint16_t)(segment->used - given);
    rack->used -= given;
    return next;
}

static inline char *segment_block(const struct span *segment, size_t index)
{
    return segment->start + (index << segment->shift);
}

#endif
