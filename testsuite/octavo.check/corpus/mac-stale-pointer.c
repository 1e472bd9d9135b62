/* Reads through a copy of *handle after a call that may move memory.
 * Options: guard=page,mac_scramble=1
 * Needs: mac
 * Report: use-after-free: .* offset 0 of a freed block of 40 bytes */
#include "bug.h"

#include <MacMemory.h>

static void program(bool buggy)
{
    Handle handle = NewHandleClear(40); /* allocated */
    if (!buggy)
        HLock(handle);
    Ptr data = *handle;
    DisposePtr(NewPtr(10));
    use(*data); /* caught */
    DisposeHandle(handle);
}
