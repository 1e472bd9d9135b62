/* Zones cut their blocks to whole granules of 16 bytes; a length is a number of granules. Beside
 * each granule, out of the program's reach, is a byte: its mark. That is 0 unless a live block
 * starts or ends there, so one load gives free a block's size and rejects any bad pointer.
 *
 *     1 to 64     a block of that length starts here
 *     65 to 80    one of 80, 96, 112, 128, 160 ... 1024 granules: four classes to a doubling
 *     MARK_LONG   one of any other length; in an extent its last granule has MARK_END
 *
 * Only blocks with a class are cached. */
#ifndef OCT_MARKS_H
#define OCT_MARKS_H

#include "base/class.h"

#define LONGEST_EXACT  ((size_t)64) /* every length up to this is a class */
#define LONGEST_CLASS  ((size_t)1024)
#define LENGTH_CLASSES 80

enum {
    MARK_LONG = LENGTH_CLASSES + 1,
    MARK_END,
    MARK_LIMIT,
    /* A contiguous zone adds this to the mark of a pointer block, and twice this to that of a
     * handle block, so that the same load checks the family. */
    MARK_FAMILY = MARK_LIMIT
};

extern INTERNAL const uint8_t oct_length_classes[LONGEST_CLASS + 1];
extern INTERNAL const uint16_t oct_class_lengths[MARK_LIMIT];

static inline size_t granules_for(size_t size)
{
    return (max_size(size, 1) + GRANULE - 1) / GRANULE;
}

/* The least class that holds `length`, which is at most LONGEST_CLASS. */
ALWAYS_INLINE size_t class_above(size_t length)
{
    return oct_length_classes[length];
}

/* 0 for a mark that is no class. */
ALWAYS_INLINE size_t class_length(size_t class)
{
    return oct_class_lengths[class];
}

/* The mark of a block of any length. */
static inline size_t mark_for(size_t length)
{
    return length <= LONGEST_CLASS && class_length(class_above(length)) == length
               ? class_above(length)
               : MARK_LONG;
}

/* One past the last mark below `count` that is not 0, or 0. */
size_t oct_marks_after_last(const uint8_t *marks, size_t count);

/* The first mark in the range that is not 0, or `to`. */
size_t oct_marks_next(const uint8_t *marks, size_t from, size_t to);

#endif
