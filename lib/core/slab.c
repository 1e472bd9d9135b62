/* Opening segments, and handling their blocks in bulk. */
#include "slab.h"

void oct_slab_open(struct bin *bin, struct span *segment, unsigned shift)
{
    size_t blocks = blocks_per_segment(shift), words = words_for(blocks);

    for (size_t word = 0; word < words; word++)
        segment->free_bits[word] = UINT64_MAX >> excess(WORD_BITS, blocks);
    segment->summary = (uint8_t)((1U << words) - 1);
    segment->shift = (uint8_t)shift;
    segment->used = 0;
    list_push(&bin->open, &segment->link);
    bin->segments++;
}

char *oct_slab_take_in(struct bin *bin, struct span *segment, struct window window)
{
    size_t from = block_index(window.start, segment->shift);
    size_t to = block_index(window.end - 1, segment->shift) + 1;
    size_t index = bits_next(segment->free_bits, from, to, true);

    if (index == to)
        return NULL;
    bit_clear(segment->free_bits, index);
    if (segment->free_bits[index / WORD_BITS] == 0)
        slab_word_emptied(segment, index / WORD_BITS);
    segment->used++;
    bin->used++;
    return slab_block(segment, index);
}

size_t oct_slab_take_many(struct bin *bin, struct span *segment, void **end, size_t count)
{
    unsigned shift = segment->shift;
    void **next = end, **last = end - count;

    while (next > last && segment->summary != 0) {
        size_t word = lowest_bit(segment->summary);
        uint64_t bits = segment->free_bits[word];
        char *base = slab_block(segment, word * WORD_BITS);

        for (; bits != 0 && next > last; bits &= bits - 1)
            *--next = base + ((size_t)lowest_bit(bits) << shift);
        segment->free_bits[word] = bits;
        if (bits == 0)
            slab_word_emptied(segment, word);
    }
    count = (size_t)(end - next);
    segment->used = (uint16_t)(segment->used + count);
    bin->used += count;
    return count;
}

/* Where one run ends and the next begins cannot be predicted, so that takes no branch. */
size_t oct_slab_clump(unsigned shift, void *const *blocks, size_t count, struct clump *clumps,
                      void **twice)
{
    size_t reach = min_size((size_t)WORD_BITS << shift, SEGMENT_SIZE);
    struct clump run = {.first = align_down(blocks[0], reach)}, *last = clumps;

    for (size_t i = 0; i < count; i++) {
        char *first = align_down(blocks[i], reach);
        uint64_t bit = bit_mask(distance(first, blocks[i]) >> shift);
        uint64_t is_new = first != run.first, kept = is_new - 1;

        last += is_new;
        run = (struct clump){first, run.mask & kept, run.count & (size_t)kept};
        if (UNLIKELY(run.mask & bit)) {
            *twice = blocks[i];
            continue;
        }
        run.mask |= bit;
        run.count++;
        *last = run;
    }
    return (size_t)(last - clumps) + 1;
}
