/* Loses the last pointer to a block.
 * Options: leaks=1
 * Report: leak: 1 block of 77 bytes */
#include "bug.h"

static void program(bool buggy)
{
    static char *block;
    block = malloc(77); /* allocated */
    if (!buggy)
        free(block);
    block = malloc(1);
}
