/* The tables of size classes. */
#include "class.h"

/* A medium block ends short of the next, so that equal ones start on different cache sets. What
 * their slab has left over is room for its colour. */
#define STAGGER (2 * CACHE_LINE)

/* clang-format off */
#define SMALL(odd, shift) \
    {(odd) << (shift), (odd) << (shift), SEGMENT_SIZE >> (shift), odd, shift, UINT64_MAX / ((odd) << (shift)) + 1}
#define FINE_ABOVE(shift) SMALL(5, (shift) - 2), SMALL(3, (shift) - 1), SMALL(7, (shift) - 2)
#define MEDIUM(kib, blocks) \
    {(kib) * KIB, (kib) * KIB + STAGGER, blocks, (kib) * (blocks) / 8 + 1, SEGMENT_SHIFT, 0}

const struct size_class oct_classes[CLASS_LIMIT] = {
    [MIN_SHIFT] =
    SMALL(1, 4), SMALL(1, 5), SMALL(1, 6), SMALL(1, 7), SMALL(1, 8), SMALL(1, 9), SMALL(1, 10),
    SMALL(1, 11), SMALL(1, 12), SMALL(1, 13),

    SMALL(3, 4), FINE_ABOVE(6), FINE_ABOVE(7), FINE_ABOVE(8), FINE_ABOVE(9), FINE_ABOVE(10),
    FINE_ABOVE(11), FINE_ABOVE(12),

    MEDIUM(9, 6), MEDIUM(10, 3), MEDIUM(11, 5), MEDIUM(12, 5), MEDIUM(13, 3), MEDIUM(14, 5),
    MEDIUM(15, 3), MEDIUM(16, 7), MEDIUM(18, 3), MEDIUM(20, 3), MEDIUM(22, 5), MEDIUM(24, 5),
    MEDIUM(26, 3), MEDIUM(28, 3), MEDIUM(30, 3), MEDIUM(32, 4), MEDIUM(36, 3), MEDIUM(40, 3),
    MEDIUM(44, 3), MEDIUM(48, 3)};

#define X1(shift)   ((1 << (shift)) >= OCT_SMALLEST_BLOCK ? (shift) : __builtin_ctz(OCT_SMALLEST_BLOCK))
#define X2(shift)   X1(shift), X1(shift)
#define X4(shift)   X2(shift), X2(shift)
#define X8(shift)   X4(shift), X4(shift)
#define X16(shift)  X8(shift), X8(shift)
#define X32(shift)  X16(shift), X16(shift)
#define X64(shift)  X32(shift), X32(shift)
#define X128(shift) X64(shift), X64(shift)
#define X256(shift) X128(shift), X128(shift)
#define BINARY      {X2(4), X1(5), X2(6), X4(7), X8(8), X16(9), X32(10), X64(11), X128(12), X256(13)}
/* clang-format on */

const uint8_t oct_binary_classes[MOST_BLOCKS + 1] = BINARY;
uint8_t oct_small_classes[MOST_BLOCKS + 1] = BINARY;

/* Each class takes the sizes that it fits better than their class so far. */
void oct_class_use_fine(void)
{
    for (unsigned size_class = SHIFT_LIMIT; size_class < FIRST_MEDIUM_CLASS; size_class++) {
        size_t size = oct_classes[size_class].size;

        for (uint8_t *entry = &oct_small_classes[size / GRANULE];
             size % OCT_SMALLEST_BLOCK == 0 && oct_classes[*entry].size > size; entry--)
            *entry = (uint8_t)size_class;
    }
}
