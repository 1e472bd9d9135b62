/* Releases new[] with delete.
 * Needs: operators
 * Report: mismatch: delete was given a block of 40 bytes, which came from new\[\] */
#include "bug.h"

static void program(bool buggy)
{
    int *numbers = new int[10]; /* allocated */
    if (buggy)
        delete numbers; /* caught */
    else
        delete[] numbers;
}
