/* Writes one byte past a block of a megabyte.
 * Report: overrun: .* offset 1048576 of a block of 1048576 bytes */
#include "bug.h"

static void program(bool buggy)
{
    size_t size = 1 << 20;
    char *block = malloc(size); /* allocated */
    block[buggy ? size : size - 1] = 'x';
    free(block); /* caught */
}
