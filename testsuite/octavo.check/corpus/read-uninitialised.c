/* Branches on memory that was never written.
 * Report: none */
#include "bug.h"

static void program(bool buggy)
{
    char *block = buggy ? malloc(40) : calloc(40, 1);
    use(block[8]);
    free(block);
}
