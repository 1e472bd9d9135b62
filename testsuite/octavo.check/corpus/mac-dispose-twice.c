/* Disposes of a handle twice.
 * Needs: mac
 * Report: double-free */
#include "bug.h"

#include <MacMemory.h>

static void program(bool buggy)
{
    Handle handle = NewHandle(40);
    DisposeHandle(handle);
    if (buggy)
        DisposeHandle(handle); /* caught */
}
