/* Writes to the part of a block that realloc cut off.
 * Report: overrun: .* offset 100 of a block of 90 bytes */
#include "bug.h"

static void program(bool buggy)
{
    char *block = malloc(110);
    block = realloc(block, 90); /* allocated */
    block[buggy ? 100 : 89] = 'x';
    free(block); /* caught */
}
