/* Reads one byte before a block.
 * Options: guard=page
 * Report: none */
#include "bug.h"

static void program(bool buggy)
{
    char *block = calloc(24, 1);
    use(block[buggy ? -1 : 0]);
    free(block);
}
