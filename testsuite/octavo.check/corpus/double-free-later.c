/* Frees a block again after a hundred others of its size came and went.
 * Report: double-free: .* 48 bytes */
#include "bug.h"

static void program(bool buggy)
{
    char *block = malloc(48); /* allocated */
    free(block);              /* freed */
    for (int i = 0; i < 100; i++)
        free(malloc(48));
    if (buggy)
        free(block); /* caught */
}
