/* strncat's limit leaves no room for the terminator.
 * Needs: libc
 * Report: overrun: strncat would write 9 bytes at offset 0 of a block of 8 bytes */
#include "bug.h"

static void program(bool buggy)
{
    char *name = calloc(8, 1);                   /* allocated */
    strncat(name, "sextodecimo", buggy ? 8 : 7); /* caught */
    free(name);
}
