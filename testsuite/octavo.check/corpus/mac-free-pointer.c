/* Releases a NewPtr block with free.
 * Needs: mac
 * Report: mismatch: free was given .*NewPtr */
#include "bug.h"

#include <MacMemory.h>

static void program(bool buggy)
{
    Ptr block = NewPtr(40); /* allocated */
    if (buggy)
        free(block); /* caught */
    else
        DisposePtr(block);
}
