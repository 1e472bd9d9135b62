/* Frees a large block twice.
 * Report: double-free: .* 3000000 bytes */
#include "bug.h"

static void program(bool buggy)
{
    char *block = malloc(3000000); /* allocated */
    free(block);                   /* freed */
    if (buggy)
        free(block); /* caught */
}
