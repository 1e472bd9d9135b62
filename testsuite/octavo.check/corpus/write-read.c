/* write sends more than a block holds.
 * Needs: libc
 * Report: overrun: write read 40 bytes */
#include "bug.h"

static void program(bool buggy)
{
    char *block = calloc(1, 32); /* allocated */
    int ends[2];
    if (pipe(ends) == 0)
        use(write(ends[1], block, buggy ? 40 : 32)); /* caught */
    free(block);
}
