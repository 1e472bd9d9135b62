/* memcpy writes past a block, from a pointer into it.
 * Needs: libc
 * Report: overrun: memcpy would write 8 bytes at offset 25 of a block of 32 bytes */
#include "bug.h"

static void program(bool buggy)
{
    char *block = malloc(32);                        /* allocated */
    memcpy(block + (buggy ? 25 : 24), "1234567", 8); /* caught */
    free(block);
}
