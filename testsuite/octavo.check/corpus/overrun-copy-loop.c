/* Copies one byte too many between blocks of one size.
 * Report: overrun: .* offset 40 of a block of 40 bytes */
#include "bug.h"

static void program(bool buggy)
{
    char *from = calloc(40, 1);
    char *to = malloc(40); /* allocated */
    for (int i = 0; i < 40 + buggy; i++)
        to[i] = from[i];
    free(from);
    free(to); /* caught */
}
