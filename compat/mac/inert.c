/* Calls that have nothing to do on today's machines: paging control, 24-bit addressing, the A5
 * world, and laying out the application's partition. */
#include "entry.h"

OSErr HoldMemory(void *address, unsigned long count)
{
    (void)address;
    (void)count;
    return noErr;
}
ALIAS(UnholdMemory, HoldMemory);
ALIAS(LockMemory, HoldMemory);
ALIAS(LockMemoryContiguous, HoldMemory);
ALIAS(LockMemoryForOutput, HoldMemory);
ALIAS(UnlockMemory, HoldMemory);
ALIAS(MakeMemoryResident, HoldMemory);
ALIAS(MakeMemoryNonResident, HoldMemory);
ALIAS(ReleaseMemoryData, HoldMemory);
ALIAS(FlushMemory, HoldMemory);

Ptr StripAddress(void *address)
{
    return address;
}
ALIAS(Translate24To32, StripAddress);

long SetCurrentA5(void)
{
    return 0;
}

long SetA5(long a5)
{
    (void)a5;
    return 0;
}

void MaxApplZone(void)
{
    MemErr = noErr;
}
ALIAS(InitApplZone, MaxApplZone);

void SetApplBase(void *base)
{
    (void)base;
    MemErr = noErr;
}

Ptr TempTopMem(void)
{
    MemErr = noErr;
    return NULL;
}
ALIAS(MFTopMem, TempTopMem);

void LMSetApplZone(THz value)
{
    (void)value;
}
ALIAS(LMSetSysZone, LMSetApplZone);

void LMSetHeapEnd(Ptr value) /* NOLINT(readability-non-const-parameter): the Mac's signature */
{
    (void)value;
}
