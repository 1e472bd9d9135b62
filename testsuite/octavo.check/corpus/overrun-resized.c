/* Writes past a block, then enlarges it.
 * Report: overrun: realloc found a write at offset 20 of a block of 20 bytes */
#include "bug.h"

static void program(bool buggy)
{
    char *block = malloc(20); /* allocated */
    block[buggy ? 20 : 19] = 'x';
    block = realloc(block, 24); /* caught */
    free(block);
}
