/* memset starts before a block.
 * Needs: libc
 * Report: underrun: memset would write 16 bytes at offset -1 of a block of 16 bytes */
#include "bug.h"

static void program(bool buggy)
{
    char *block = malloc(16);     /* allocated */
    memset(block - buggy, 0, 16); /* caught */
    free(block);
}
