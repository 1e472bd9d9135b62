/* Frees a pointer into a block.
 * Report: invalid-free: free was given offset 16 of a block of 100 bytes */
#include "bug.h"

static void program(bool buggy)
{
    char *block = malloc(100);      /* allocated */
    free(block + (buggy ? 16 : 0)); /* caught */
}
