/* open is given a freed path.
 * Needs: libc
 * Report: use-after-free: open(64)? would read */
#include "bug.h"

#include <fcntl.h>

static void program(bool buggy)
{
    char *path = strdup("/dev/null"); /* allocated */
    if (buggy)
        free(path);            /* freed */
    use(open(path, O_RDONLY)); /* caught */
    if (!buggy)
        free(path);
}
