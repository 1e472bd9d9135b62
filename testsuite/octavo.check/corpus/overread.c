/* Reads one element past a block.
 * Options: guard=page
 * Report: overrun: .* offset 64 of a block of 64 bytes */
#include "bug.h"

static void program(bool buggy)
{
    int *numbers = calloc(16, sizeof *numbers); /* allocated */
    use(numbers[buggy ? 16 : 15]);              /* caught */
    free(numbers);
}
