/* Segments: 8K of blocks of one class, with a bitmap of the free ones in the descriptor. The caller
 * holds the segment's guard. */
#ifndef OCT_SLAB_H
#define OCT_SLAB_H

#include "page/pool.h"

/* One owner's segments of one class. */
struct bin {
    struct link *open; /* those with a free block */
    size_t segments;
    size_t used; /* blocks */
};

struct bins {
    struct bin of[SHIFT_LIMIT];
};

static inline size_t bin_free_bytes(const struct bin *bin, unsigned shift)
{
    return bin->segments * SEGMENT_SIZE - (bin->used << shift);
}

/* Turns a held span of one segment into free blocks of a class. */
void oct_slab_open(struct bin *bin, struct span *segment, unsigned shift);

/* Takes an empty segment off its bin. */
static inline void slab_close(struct bin *bin, struct span *segment)
{
    list_remove(&segment->link);
    bin->segments--;
}

static inline bool slab_is_free(const struct span *segment, size_t index)
{
    return bit_test(segment->free_bits, index);
}

/* Accounts for the last free block of a bitmap word going. */
ALWAYS_INLINE void slab_word_emptied(struct span *segment, size_t word)
{
    segment->summary &= (uint8_t) ~(1U << word);
    if (segment->summary == 0)
        list_remove(&segment->link);
}

/* Takes the lowest free block of an open segment, and returns its index. */
ALWAYS_INLINE size_t slab_take(struct bin *bin, struct span *segment)
{
    size_t word = lowest_bit(segment->summary);
    uint64_t bits = segment->free_bits[word];

    segment->free_bits[word] = bits & (bits - 1);
    if (segment->free_bits[word] == 0)
        slab_word_emptied(segment, word);
    segment->used++;
    bin->used++;
    return word * WORD_BITS + lowest_bit(bits);
}

struct window {
    char *start, *end;
};

static inline size_t window_size(struct window window)
{
    return distance(window.start, window.end);
}

/* Takes a free block that reaches into a part of the segment, or returns NULL. */
char *oct_slab_take_in(struct bin *bin, struct span *segment, struct window window);

/* Takes up to `count` blocks of an open segment, and stores them downward from `end`, so that a
 * stack hands them out in address order. Returns how many. */
size_t oct_slab_take_many(struct bin *bin, struct span *segment, void **end, size_t count);

/* Takes back `count` blocks that are not free, and share a word of the bitmap. */
ALWAYS_INLINE void slab_give_word(struct bin *bin, struct span *segment, size_t word, uint64_t mask,
                                  size_t count)
{
    if (segment->summary == 0)
        list_push(&bin->open, &segment->link);
    segment->summary |= (uint8_t)(1U << word);
    segment->free_bits[word] |= mask;
    segment->used = (uint16_t)(segment->used - count);
    bin->used -= count;
}

ALWAYS_INLINE void slab_give(struct bin *bin, struct span *segment, size_t index)
{
    slab_give_word(bin, segment, index / WORD_BITS, bit_mask(index), 1);
}

/* Blocks that share a word of their segment's bitmap. */
struct clump {
    char *first; /* the block of bit 0, which need not be among them */
    uint64_t mask;
    size_t count;
};

/* Gathers each run of neighbours in a batch into a clump, and returns how many that makes. A block
 * that a run repeats is stored in `twice`. It needs no guard. */
size_t oct_slab_clump(unsigned shift, void *const *blocks, size_t count, struct clump *clumps,
                      void **twice);

/* A block that is free already is stored in `twice`. */
ALWAYS_INLINE void slab_give_clump(struct bin *bin, struct span *segment, unsigned shift,
                                   struct clump clump, void **twice)
{
    size_t word = block_index(clump.first, shift) / WORD_BITS;
    uint64_t repeated = segment->free_bits[word] & clump.mask;

    if (UNLIKELY(repeated)) {
        *twice = clump.first + ((size_t)lowest_bit(repeated) << shift);
        clump.count -= count_bits(repeated);
    }
    segment->pristine = false;
    slab_give_word(bin, segment, word, clump.mask, clump.count);
}

static inline char *slab_block(const struct span *segment, size_t index)
{
    return segment->start + (index << segment->shift);
}

#endif
