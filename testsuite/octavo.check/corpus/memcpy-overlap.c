/* memcpy copies between ranges that overlap.
 * Needs: libc
 * Report: overlap: memcpy would copy 64 bytes from offset 0 to offset 1  */
#include "bug.h"

static void program(bool buggy)
{
    char *block = calloc(1, 200);                /* allocated */
    memcpy(block + (buggy ? 1 : 64), block, 64); /* caught */
    free(block);
}
