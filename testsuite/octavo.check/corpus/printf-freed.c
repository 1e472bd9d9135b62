/* printf prints a freed string.
 * Needs: libc
 * Report: use-after-free: printf would read */
#include "bug.h"

static void program(bool buggy)
{
    char *name = strdup(""); /* allocated */
    if (buggy)
        free(name);           /* freed */
    printf("%s%s", "", name); /* caught */
    if (!buggy)
        free(name);
}
