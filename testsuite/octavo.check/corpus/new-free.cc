/* Releases new with free.
 * Needs: operators
 * Report: mismatch: free was given .* from new */
#include "bug.h"

static void program(bool buggy)
{
    int *number = new int; /* allocated */
    if (buggy)
        free(number); /* caught */
    else
        delete number;
}
