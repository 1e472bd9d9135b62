/* memcpy reads a freed block.
 * Needs: libc
 * Report: use-after-free: memcpy would read 10 bytes at offset 0 of a freed block of 10 bytes */
#include "bug.h"

static void program(bool buggy)
{
    char copy[10];
    char *block = calloc(10, 1); /* allocated */
    if (buggy)
        free(block);         /* freed */
    memcpy(copy, block, 10); /* caught */
    if (!buggy)
        free(block);
}
