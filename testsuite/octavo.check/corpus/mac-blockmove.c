/* BlockMove writes past a handle's data.
 * Needs: mac
 * Report: overrun: BlockMove would write 7 bytes at offset 0 of a block of 6 bytes */
#include "bug.h"

#include <MacMemory.h>

static void program(bool buggy)
{
    Handle name = NewHandle(6);                /* allocated */
    BlockMove("octavo", *name, buggy ? 7 : 6); /* caught */
    DisposeHandle(name);
}
