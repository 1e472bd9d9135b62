/* Frees an address that is not in the heap.
 * Report: invalid-free */
#include "bug.h"

static void program(bool buggy)
{
    static _Alignas(16) char fallback[64];
    char *buffer = buggy ? fallback + 16 : malloc(64);
    free(buffer); /* caught */
}
