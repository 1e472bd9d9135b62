/* strcpy reads a string that has no terminator.
 * Needs: libc
 * Report: overrun: strcpy would read .* of a block of 5 bytes */
#include "bug.h"

static void program(bool buggy)
{
    char copy[4096];
    char *name = malloc(5); /* allocated */
    memcpy(name, buggy ? "folio" : "leaf", 5);
    strcpy(copy, name); /* caught */
    free(name);
}
