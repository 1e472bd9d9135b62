/* Writes one byte before a block.
 * Report: underrun: free found a write at offset -1 of a block of 24 bytes */
#include "bug.h"

static void program(bool buggy)
{
    char *block = malloc(24); /* allocated */
    block[buggy ? -1 : 0] = 'x';
    free(block); /* caught */
}
