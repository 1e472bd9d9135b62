/* The classes of lengths, and searches among marks. */
#include "marks.h"

#include <string.h>

#define FROM_4(first)  (first), (first) + 1, (first) + 2, (first) + 3
#define FROM_16(first) FROM_4(first), FROM_4((first) + 4), FROM_4((first) + 8), FROM_4((first) + 12)
#define UP_TO_64       0, FROM_16(1), FROM_16(17), FROM_16(33), FROM_16(49)

#define TIMES_4(class)   class, class, class, class
#define TIMES_16(class)  TIMES_4(class), TIMES_4(class), TIMES_4(class), TIMES_4(class)
#define TIMES_32(class)  TIMES_16(class), TIMES_16(class)
#define TIMES_64(class)  TIMES_32(class), TIMES_32(class)
#define TIMES_128(class) TIMES_64(class), TIMES_64(class)
#define DOUBLING(times, first)                                                                     \
    times(first), times((first) + 1), times((first) + 2), times((first) + 3)

const uint8_t oct_length_classes[LONGEST_CLASS + 1] = {
    UP_TO_64, DOUBLING(TIMES_16, 65), DOUBLING(TIMES_32, 69), DOUBLING(TIMES_64, 73),
    DOUBLING(TIMES_128, 77)};

const uint16_t oct_class_lengths[MARK_LIMIT] = {UP_TO_64, 80,  96,  112, 128, 160, 192, 224, 256,
                                                320,      384, 448, 512, 640, 768, 896, 1024};

#define STRIDE sizeof(uint64_t)

static bool are_zero(const uint8_t *marks)
{
    uint64_t word;

    memcpy(&word, marks, STRIDE);
    return word == 0;
}

size_t oct_marks_after_last(const uint8_t *marks, size_t count)
{
    while (count >= STRIDE && are_zero(marks + count - STRIDE))
        count -= STRIDE;
    while (count > 0 && marks[count - 1] == 0)
        count--;
    return count;
}

size_t oct_marks_next(const uint8_t *marks, size_t from, size_t to)
{
    while (from + STRIDE <= to && are_zero(marks + from))
        from += STRIDE;
    while (from < to && marks[from] == 0)
        from++;
    return from;
}
