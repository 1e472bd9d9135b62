/* The habits of old source. This compiles as C89, current C and C++. */
#include <memory.h>
#include <osutils.h>
#include <toolutils.h>
#include <types.h>

#ifndef __ERRORS__
#include <Errors.h>
#endif
#if !UNIVERSAL_INTERFACES_VERSION || GENERATINGCFM || TARGET_RT_MAC_CFM || PRAGMA_ALIGN_SUPPORTED
#error
#endif

typedef unsigned short u_long;
typedef int caddr_t, boolean, BOOLEAN, Bool;

static OSErr MemErr;

static pascal long Grow(Size needed)
{
    return needed;
}

int main(void)
{
    Size maxSize = 10;
    Boolean done = false;
    OSType type = 'TEXT';
    Rect box = {1, 2, 3, 4};
    Str255 name = "\003abc";
    GrowZoneUPP grow = NewGrowZoneProc(Grow);
    Handle handle = nil;

    SetGrowZone(grow);
    MemErr = PtrToHand(&box, &handle, sizeof box);
    ResrvMem(maxSize);
    if (MemErr == noErr && (**(Rect **)handle).right == 4 && StrLength(name) == 3)
        done = true;
    DisposHandle(handle);
    if (CallGrowZoneProc(grow, 5) != InvokeGrowZoneUPP(2, grow) + 3 || sizeof type != 4)
        done = FALSE;
    DisposeRoutineDescriptor(grow);
    return !done;
}
