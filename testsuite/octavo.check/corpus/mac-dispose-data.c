/* Releases a handle's data with DisposePtr.
 * Needs: mac
 * Report: mismatch: .*NewHandle */
#include "bug.h"

#include <MacMemory.h>

static void program(bool buggy)
{
    Handle handle = NewHandle(40); /* allocated */
    if (buggy)
        DisposePtr(*handle); /* caught */
    else
        DisposeHandle(handle);
}
