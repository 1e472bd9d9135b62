/* The table from a size in granules to its class: one load, where counting bits is slow on some
 * processors. */
#include "class.h"

#define CLASS(shift)                                                                               \
    ((1 << (shift)) >= OCT_SMALLEST_BLOCK ? (shift) : __builtin_ctz(OCT_SMALLEST_BLOCK))

#define X2(shift)   CLASS(shift), CLASS(shift)
#define X4(shift)   X2(shift), X2(shift)
#define X8(shift)   X4(shift), X4(shift)
#define X16(shift)  X8(shift), X8(shift)
#define X32(shift)  X16(shift), X16(shift)
#define X64(shift)  X32(shift), X32(shift)
#define X128(shift) X64(shift), X64(shift)
#define X256(shift) X128(shift), X128(shift)

const uint8_t oct_class_by_granules[MOST_BLOCKS + 1] = {
    X2(4), CLASS(5), X2(6), X4(7), X8(8), X16(9), X32(10), X64(11), X128(12), X256(13)};
