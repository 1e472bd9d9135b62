/* Reads a freed block.
 * Options: guard=page
 * Report: use-after-free: .* offset 8 of a freed block of 40 bytes */
#include "bug.h"

static void program(bool buggy)
{
    char *block = calloc(40, 1); /* allocated */
    use(block[8]);
    free(block); /* freed */
    if (buggy)
        use(block[8]); /* caught */
}
