/* Bitmaps of 64-bit words. Ranges are half open. */
#ifndef OCT_BITS_H
#define OCT_BITS_H

#include "base.h"

#define WORD_BITS 64

static inline size_t words_for(size_t bits)
{
    return (bits + WORD_BITS - 1) / WORD_BITS;
}

static inline uint64_t bit_mask(size_t index)
{
    return (uint64_t)1 << (index % WORD_BITS);
}

/* `word` is not 0. */
static inline unsigned lowest_bit(uint64_t word)
{
    return (unsigned)__builtin_ctzll(word);
}

/* Not the builtin, which is a library call unless the compiler may assume a recent processor. */
static inline size_t count_bits(uint64_t word)
{
    word -= word >> 1 & UINT64_MAX / 3;
    word = (word & UINT64_MAX / 5) + (word >> 2 & UINT64_MAX / 5);
    word = (word + (word >> 4)) & UINT64_MAX / 17;
    return (size_t)(word * (UINT64_MAX / 255) >> 56);
}

static inline bool bit_test(const uint64_t *bits, size_t index)
{
    return bits[index / WORD_BITS] >> (index % WORD_BITS) & 1;
}

static inline void bit_set(uint64_t *bits, size_t index)
{
    bits[index / WORD_BITS] |= bit_mask(index);
}

static inline void bit_clear(uint64_t *bits, size_t index)
{
    bits[index / WORD_BITS] &= ~bit_mask(index);
}

static inline void bits_fill(uint64_t *bits, size_t from, size_t to, bool value)
{
    while (from < to) {
        size_t count = min_size(to - from, WORD_BITS - from % WORD_BITS);
        uint64_t mask = UINT64_MAX >> (WORD_BITS - count) << (from % WORD_BITS);
        uint64_t *word = &bits[from / WORD_BITS];

        *word = value ? *word | mask : *word & ~mask;
        from += count;
    }
}

/* The first bit in the range that has `value`, or `to`. */
static inline size_t bits_next(const uint64_t *bits, size_t from, size_t to, bool value)
{
    for (; from < to; from = round_down(from, WORD_BITS) + WORD_BITS) {
        uint64_t word = value ? bits[from / WORD_BITS] : ~bits[from / WORD_BITS];

        word >>= from % WORD_BITS;
        if (word)
            return min_size(from + lowest_bit(word), to);
    }
    return to;
}

/* One past the last bit below `to` that has `value`, or 0. */
static inline size_t bits_after_last(const uint64_t *bits, size_t to, bool value)
{
    for (; to > 0; to = round_down(to - 1, WORD_BITS)) {
        size_t last = to - 1;
        uint64_t word = value ? bits[last / WORD_BITS] : ~bits[last / WORD_BITS];

        word <<= WORD_BITS - 1 - last % WORD_BITS;
        if (word)
            return to - (size_t)__builtin_clzll(word);
    }
    return 0;
}

#endif
