/* Writes one element past a block of 64 bytes.
 * Report: overrun: .* offset 64 of a block of 64 bytes */
#include "bug.h"

static void program(bool buggy)
{
    int *squares = calloc(16, sizeof *squares); /* allocated */
    for (int i = 0; i < 16 + buggy; i++)
        squares[i] = i * i;
    free(squares); /* caught */
}
