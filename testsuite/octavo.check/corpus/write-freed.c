/* Writes to a freed block.
 * Report: use-after-free: .* a write at offset 8 of a freed block of 40 bytes */
#include "bug.h"

static void program(bool buggy)
{
    char *block = malloc(40); /* allocated */
    block[8] = 1;
    free(block); /* freed */
    if (buggy)
        block[8] = 0;
}
