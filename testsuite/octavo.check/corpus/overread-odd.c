/* Reads one byte past a block of odd size.
 * Options: guard=page
 * Report: none */
#include "bug.h"

static void program(bool buggy)
{
    char *block = calloc(13, 1);
    use(block[buggy ? 13 : 12]);
    free(block);
}
