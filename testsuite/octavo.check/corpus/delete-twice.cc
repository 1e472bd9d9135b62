/* Deletes an object twice.
 * Needs: operators
 * Report: double-free: .* 8 bytes */
#include "bug.h"

static void program(bool buggy)
{
    auto *number = new double(1); /* allocated */
    delete number;                /* freed */
    if (buggy)
        delete number; /* caught */
}
