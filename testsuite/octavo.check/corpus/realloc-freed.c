/* Resizes a freed block.
 * Report: double-free: realloc was given a freed block of 48 bytes */
#include "bug.h"

static void program(bool buggy)
{
    char *block = malloc(48);                 /* allocated */
    free(block);                              /* freed */
    free(realloc(buggy ? block : NULL, 100)); /* caught */
}
