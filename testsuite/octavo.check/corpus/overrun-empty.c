/* Writes to a block of no bytes.
 * Report: overrun: .* offset 0 of a block of 0 bytes */
#include "bug.h"

static void program(bool buggy)
{
    char *block = malloc(buggy ? 0 : 1); /* allocated */
    block[0] = '\0';
    free(block); /* caught */
}
