/* memcpy reads past a block.
 * Needs: libc
 * Report: overrun: memcpy would read 11 bytes at offset 0 of a block of 10 bytes */
#include "bug.h"

static void program(bool buggy)
{
    char copy[20];
    char *block = calloc(10, 1);          /* allocated */
    memcpy(copy, block, buggy ? 11 : 10); /* caught */
    free(block);
}
