/* Releases malloc with delete.
 * Needs: operators
 * Report: mismatch: delete was given .* from malloc */
#include "bug.h"

static void program(bool buggy)
{
    int *number = buggy ? static_cast<int *>(malloc(sizeof(int))) : new int; /* allocated */
    delete number;                                                           /* caught */
}
