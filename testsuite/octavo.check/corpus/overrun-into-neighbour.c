/* Leaps over the guard into another live block.
 * Report: none */
#include "bug.h"

static void program(bool buggy)
{
    char *first = malloc(100);
    char *second = malloc(100);
    first[buggy ? second - first + 50 : 50] = 'x';
    free(first);
    free(second);
}
