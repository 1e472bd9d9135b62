/* strcmp reads a freed string.
 * Needs: libc
 * Report: use-after-free: strcmp would read */
#include "bug.h"

static void program(bool buggy)
{
    char *name = strdup("leaf"); /* allocated */
    if (buggy)
        free(name);            /* freed */
    use(strcmp(name, "page")); /* caught */
    if (!buggy)
        free(name);
}
