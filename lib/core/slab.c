/* Opening slabs, taking their blocks in bulk, and purging them. */
#include "slab.h"

#include "page/huge.h"

void oct_slab_open(struct bin *bin, struct span *slab, unsigned size_class)
{
    size_t blocks = oct_classes[size_class].blocks, words = words_for(blocks);

    ASSERT(slab->size == slab_size(size_class));
    for (size_t word = 0; word < words; word++)
        slab->free_bits[word] = UINT64_MAX >> excess(WORD_BITS, blocks);
    slab->summary = (uint8_t)((1U << words) - 1);
    slab->size_class = (uint8_t)size_class;
    slab->shift = oct_classes[size_class].shift;
    slab->used = 0;
    slab->purged = 0;
    slab->swept = false;
    list_push(&bin->open, &slab->link);
    bin->slabs++;
}

void oct_slab_publish(struct span *slab, unsigned kind, struct lock *owner)
{
    span_publish(slab, kind, owner);
    for (size_t offset = SEGMENT_SIZE; offset < slab->size; offset += SEGMENT_SIZE)
        mark_segment(slab->start + offset, slab->start, kind, owner);
}

char *oct_slab_take_in(struct bin *bin, struct span *slab, struct window window)
{
    size_t from = slab_index(slab, window.start), to = slab_index(slab, window.end - 1) + 1;
    size_t index = bits_next(slab->free_bits, from, to, true);

    if (index == to)
        return NULL;
    bit_clear(slab->free_bits, index);
    if (slab->free_bits[index / WORD_BITS] == 0)
        slab_word_emptied(slab, index / WORD_BITS);
    slab->used++;
    bin->used++;
    return slab_block(slab, index);
}

size_t oct_slab_take_many(struct bin *bin, struct span *slab, void **end, size_t count)
{
    size_t stride = oct_classes[slab->size_class].stride;
    void **next = end, **last = end - count;

    while (next > last && slab->summary != 0) {
        size_t word = lowest_bit(slab->summary);
        uint64_t bits = slab->free_bits[word];
        char *base = slab_block(slab, word * WORD_BITS);

        for (; bits != 0 && next > last; bits &= bits - 1)
            *--next = base + lowest_bit(bits) * stride;
        slab->free_bits[word] = bits;
        if (bits == 0)
            slab_word_emptied(slab, word);
    }
    count = (size_t)(end - next);
    slab->used = (uint16_t)(slab->used + count);
    bin->used += count;
    return count;
}

/* Returns the bytes of the whole pages among the free blocks, and purges them if asked to. */
static size_t free_pages(const struct span *slab, bool purge)
{
    size_t blocks = oct_classes[slab->size_class].blocks, page = oct_os_page_size(), bytes = 0;

    for (size_t first, end = 0; (first = bits_next(slab->free_bits, end, blocks, true)) < blocks;) {
        end = bits_next(slab->free_bits, first, blocks, false);

        char *from = align_up(first > 0 ? slab_block(slab, first) : slab->start, page);
        char *to = align_down(end < blocks ? slab_block(slab, end) : span_end(slab), page);
        if (from >= to)
            continue;
        if (purge)
            oct_huge_forget(slab->pool, from, distance(from, to));
        if (!purge || oct_os_purge(from, distance(from, to)))
            bytes += distance(from, to);
    }
    return bytes;
}

size_t oct_slab_sweep(struct bin *bin, struct span *slab)
{
    size_t before = slab->purged * PURGED_UNIT, after = before;

    if (free_pages(slab, false) > before)
        after = max_size(free_pages(slab, true), before);
    list_move(&bin->swept, &slab->link);
    slab->swept = true;
    slab->zeroed = false; /* not every system clears what it purges */
    slab->purged = after / PURGED_UNIT & 0x7f;
    return after - before;
}
