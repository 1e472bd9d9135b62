/* Writes one byte past an array on the stack.
 * Report: none */
#include "bug.h"

static void program(bool buggy)
{
    _Alignas(16) char name[13];
    name[buggy ? 13 : 12] = 'x';
    use((long)name);
}
