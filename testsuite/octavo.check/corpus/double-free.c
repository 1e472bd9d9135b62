/* Frees a block twice.
 * Report: double-free: free was given a freed block of 48 bytes */
#include "bug.h"

static void program(bool buggy)
{
    char *block = malloc(48); /* allocated */
    free(block);              /* freed */
    if (buggy)
        free(block); /* caught */
}
