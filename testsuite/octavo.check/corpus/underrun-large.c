/* Writes one element before a large block.
 * Report: underrun: .* offset -4 of a block of 400000 bytes */
#include "bug.h"

static void program(bool buggy)
{
    int *numbers = calloc(100000, sizeof *numbers); /* allocated */
    numbers[buggy ? -1 : 0] = 7;
    free(numbers); /* caught */
}
