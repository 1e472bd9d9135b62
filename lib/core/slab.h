/* Slabs: spans cut into blocks of one class, with a bitmap of the free ones in the descriptor. The
 * caller holds the slab's owner lock. */
#ifndef OCT_SLAB_H
#define OCT_SLAB_H

#include "page/pool.h"

#define PURGED_UNIT (4 * KIB)

/* One owner's slabs of one class. */
struct bin {
    /* Those with a free block. One is `swept` from a purge of its free pages until it next takes
     * back a block. */
    struct link *open, *swept;
    size_t slabs;
    size_t used; /* blocks: the sum of the slabs' `used` */
};

/* For the binary classes. */
struct bins {
    struct bin of[SHIFT_LIMIT];
};

static inline size_t slab_size(unsigned size_class)
{
    return oct_classes[size_class].segments * SEGMENT_SIZE;
}

static inline size_t bin_free_bytes(const struct bin *bin, unsigned size_class)
{
    return bin->slabs * slab_size(size_class) - bin->used * oct_classes[size_class].size;
}

/* The slab that holds `address`. */
static inline struct span *slab_at(const void *address, unsigned size_class)
{
    return span_at(is_binary_class(size_class) ? address : span_at(address)->start);
}

static inline char *slab_block(const struct span *slab, size_t index)
{
    return slab->start + slab->colour * CACHE_LINE + index * oct_classes[slab->size_class].stride;
}

/* Of the last block that starts at or below `address`. Outside the blocks it may be any number. */
static inline size_t slab_index(const struct span *slab, const void *address)
{
    return (uint32_t)distance(slab_block(slab, 0), address) / oct_classes[slab->size_class].stride;
}

static inline bool slab_is_free(const struct span *slab, size_t index)
{
    return bit_test(slab->free_bits, index);
}

/* Turns a held span of slab_size bytes into free blocks of a class. */
void oct_slab_open(struct bin *bin, struct span *slab, unsigned size_class);

/* As span_publish, for each of its segments. */
void oct_slab_publish(struct span *slab, unsigned kind, struct lock *owner);

/* Takes an empty slab out of its bin. */
static inline void slab_close(struct bin *bin, struct span *slab)
{
    list_remove(&slab->link);
    bin->slabs--;
}

/* Accounts for the last free block of a bitmap word going. */
ALWAYS_INLINE void slab_word_emptied(struct span *slab, size_t word)
{
    slab->summary &= (uint8_t) ~(1U << word);
    if (slab->summary == 0)
        list_remove(&slab->link);
}

/* Takes the lowest free block of an open slab, and returns its index. */
ALWAYS_INLINE size_t slab_take(struct bin *bin, struct span *slab)
{
    size_t word = lowest_bit(slab->summary);
    uint64_t bits = slab->free_bits[word];

    ASSERT(bits != 0);
    slab->free_bits[word] = bits & (bits - 1);
    if (slab->free_bits[word] == 0)
        slab_word_emptied(slab, word);
    slab->used++;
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

/* Takes a free block that reaches into a part of a small class's slab, or returns NULL. */
char *oct_slab_take_in(struct bin *bin, struct span *slab, struct window window);

/* Takes up to `count` blocks of an open slab, and stores them downward from `end`, so that a
 * magazine hands them out in address order. Returns how many. */
size_t oct_slab_take_many(struct bin *bin, struct span *slab, void **end, size_t count);

/* Purges the pages of an open slab that hold no live block, and lists it as swept. Returns how many
 * more bytes that makes. */
size_t oct_slab_sweep(struct bin *bin, struct span *slab);

static inline void slab_reopen(struct bin *bin, struct span *slab)
{
    if (slab->summary != 0)
        list_remove(&slab->link);
    list_push(&bin->open, &slab->link);
    slab->swept = false;
}

/* Takes back `count` blocks that are not free, and share a word of the bitmap. */
ALWAYS_INLINE void slab_give_word(struct bin *bin, struct span *slab, size_t word, uint64_t mask,
                                  size_t count)
{
    ASSERT((slab->free_bits[word] & mask) == 0 && count_bits(mask) == count && slab->used >= count);
    if (slab->summary == 0 || UNLIKELY(slab->swept))
        slab_reopen(bin, slab);
    slab->summary |= (uint8_t)(1U << word);
    slab->free_bits[word] |= mask;
    slab->used = (uint16_t)(slab->used - count);
    bin->used -= count;
}

ALWAYS_INLINE void slab_give(struct bin *bin, struct span *slab, size_t index)
{
    slab_give_word(bin, slab, index / WORD_BITS, bit_mask(index), 1);
}

#endif
