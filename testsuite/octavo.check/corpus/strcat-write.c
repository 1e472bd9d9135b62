/* strcat appends past a block from strdup.
 * Needs: libc
 * Report: overrun: strcat would write 5 bytes at offset 4 of a block of 8 bytes */
#include "bug.h"

static void program(bool buggy)
{
    char *path = strdup("usr/lib"); /* allocated */
    path[4] = '\0';
    strcat(path, buggy ? "sbin" : "bin"); /* caught */
    free(path);
}
