/* wcscpy is given room in bytes, not in characters.
 * Needs: libc
 * Report: overrun: wcscpy would write 24 bytes */
#include "bug.h"

#include <wchar.h>

static void program(bool buggy)
{
    wchar_t *copy = malloc(buggy ? 6 : 6 * sizeof *copy); /* allocated */
    wcscpy(copy, L"hello");                               /* caught */
    free(copy);
}
