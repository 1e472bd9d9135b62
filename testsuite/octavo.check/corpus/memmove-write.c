/* memmove shifts a large array past its end.
 * Needs: libc
 * Report: overrun: memmove would write 50000 bytes at offset 1 of a block of 50000 bytes */
#include "bug.h"

static void program(bool buggy)
{
    char *block = calloc(50000, 1);                   /* allocated */
    memmove(block + 1, block, buggy ? 50000 : 49999); /* caught */
    free(block);
}
