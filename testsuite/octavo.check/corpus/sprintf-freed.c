/* sprintf prints a freed string.
 * Needs: libc
 * Report: use-after-free: sprintf would read .* of a freed block of 7 bytes */
#include "bug.h"

static void program(bool buggy)
{
    char line[4096];
    char *name = strdup("quarto"); /* allocated */
    if (buggy)
        free(name);                            /* freed */
    sprintf(line, "%d %.1f %s", 1, 2.0, name); /* caught */
    if (!buggy)
        free(name);
}
