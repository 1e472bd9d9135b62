/* sprintf prints past a block.
 * Needs: libc
 * Report: overrun: sprintf would write 5 bytes at offset 0 of a block of 4 bytes */
#include "bug.h"

static void program(bool buggy)
{
    char *text = malloc(4);                  /* allocated */
    sprintf(text, "%d", buggy ? 1000 : 999); /* caught */
    free(text);
}
