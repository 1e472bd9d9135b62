/* strncpy pads past a block.
 * Needs: libc
 * Report: overrun: strncpy would write 21 bytes at offset 0 of a block of 20 bytes */
#include "bug.h"

static void program(bool buggy)
{
    char *field = malloc(20);                /* allocated */
    strncpy(field, "leaf", buggy ? 21 : 20); /* caught */
    free(field);
}
