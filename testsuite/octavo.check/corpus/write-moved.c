/* Writes through a pointer that realloc made stale.
 * Report: use-after-free: .* a write at offset 0 of a freed block of 1000 bytes */
#include "bug.h"

static void program(bool buggy)
{
    char *old = malloc(1000);           /* allocated */
    char *moved = realloc(old, 100000); /* freed */
    *(buggy ? old : moved) = 'x';
    free(moved);
}
