/* Writes one byte past an aligned block.
 * Report: overrun: .* offset 256 of a block of 256 bytes */
#include "bug.h"

static void program(bool buggy)
{
    char *block = aligned_alloc(256, 256); /* allocated */
    block[buggy ? 256 : 255] = 'x';
    free(block); /* caught */
}
