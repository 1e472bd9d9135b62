/* Seeded choices. What a seed gives is part of the language, so it is the same on every machine
 * and in every release. */
#ifndef DICE_H
#define DICE_H

#include <stdint.h>

/* SplitMix64's finaliser: each bit of the result depends on every bit of `x`. */
static inline uint64_t scramble(uint64_t x)
{
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x ^ x >> 31;
}

static inline uint64_t roll(uint64_t *state)
{
    return scramble(*state += 0x9e3779b97f4a7c15);
}

/* From `low` to `high`, both included. */
static inline uint64_t roll_evenly(uint64_t *state, uint64_t low, uint64_t high)
{
    uint64_t span = high - low + 1;
    return span ? low + roll(state) % span : roll(state);
}

/* The power of two that `x` rounds up to, as an exponent. */
static inline unsigned magnitude_of(uint64_t x)
{
    return x > 1 ? 64 - (unsigned)__builtin_clzll(x - 1) : 0;
}

/* The same, with each doubling as likely as any other. */
static inline uint64_t roll_by_magnitude(uint64_t *state, uint64_t low, uint64_t high)
{
    unsigned least = magnitude_of(low + (low < high && low > 0)), most = magnitude_of(high);
    unsigned magnitude = (unsigned)roll_evenly(state, least, most);
    return roll_evenly(state, magnitude == least ? low : ((uint64_t)1 << (magnitude - 1)) + 1,
                       magnitude == most ? high : (uint64_t)1 << magnitude);
}

#endif
