/* Writes one byte past a block of odd size.
 * Report: overrun: free found a write at offset 13 of a block of 13 bytes */
#include "bug.h"

static void program(bool buggy)
{
    char *block = malloc(13); /* allocated */
    block[buggy ? 13 : 12] = 'x';
    free(block); /* caught */
}
