/* Loses two blocks that point to each other.
 * Options: leaks=1
 * Report: leak: 2 blocks of 64 bytes */
#include "bug.h"

static void program(bool buggy)
{
    static void **ring;
    ring = calloc(1, 32); /* allocated */
    *ring = calloc(1, 32);
    *(void **)*ring = ring;
    if (buggy)
        ring = malloc(1);
}
