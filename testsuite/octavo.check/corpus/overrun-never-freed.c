/* Writes past a block that is never freed.
 * Report: overrun: .*exit found a write at offset 30 of a block of 30 bytes */
#include "bug.h"

static void program(bool buggy)
{
    static char *block;
    block = malloc(30); /* allocated */
    block[buggy ? 30 : 29] = 'x';
}
