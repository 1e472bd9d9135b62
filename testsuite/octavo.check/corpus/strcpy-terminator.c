/* strcpy has no room for the terminator.
 * Needs: libc
 * Report: overrun: strcpy would write 7 bytes at offset 0 of a block of 6 bytes */
#include "bug.h"

static void program(bool buggy)
{
    const char *name = "octavo";
    char *copy = malloc(strlen(name) + !buggy); /* allocated */
    strcpy(copy, name);                         /* caught */
    free(copy);
}
