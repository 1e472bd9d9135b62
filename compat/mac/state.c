/* The calls that ask about a handle or change its state. */
#include "purge.h"

Size GetHandleSize(Handle handle)
{
    struct handle found;
    enter(CALLER);
    OSErr result = find_block(handle, &found);
    Size size = result == noErr ? (Size)found.master->size : 0;
    leave(result);
    return size;
}
ALIAS(InlineGetHandleSize, GetHandleSize);

Handle RecoverHandle(Ptr data)
{
    enter(CALLER);
    struct master *master = octm_recover(data).master;
    leave(master ? noErr : memBCErr);
    return (Handle)master;
}
ALIAS(RecoverHandleSys, RecoverHandle);

THz HandleZone(Handle handle)
{
    struct handle found;
    enter(CALLER);
    OSErr result = find_handle(handle, &found);
    THz zone = result == noErr ? octm_expose(found.heap) : NULL;
    leave(result);
    return zone;
}

SInt8 HGetState(Handle handle)
{
    struct handle found;
    enter(CALLER);
    OSErr result = find_block(handle, &found);
    int state = result == noErr ? found.master->state & PUBLIC_STATE : result;
    leave(result);
    return (SInt8)state;
}

static inline void change(Handle address, unsigned mask, unsigned bits, const void *caller)
{
    struct handle handle;
    enter(caller);
    OSErr result = find_block(address, &handle);
    if (result == noErr)
        change_state(handle, mask, bits);
    leave(result);
}

void HSetState(Handle handle, SInt8 state)
{
    change(handle, PUBLIC_STATE, (UInt8)state & PUBLIC_STATE, CALLER);
}

void HLock(Handle handle)
{
    change(handle, LOCKED, LOCKED, CALLER);
}

void HUnlock(Handle handle)
{
    change(handle, LOCKED, 0, CALLER);
}

void HPurge(Handle handle)
{
    change(handle, PURGEABLE, PURGEABLE, CALLER);
}

void HNoPurge(Handle handle)
{
    change(handle, PURGEABLE, 0, CALLER);
}

void HSetRBit(Handle handle)
{
    change(handle, kHandleIsResourceMask, kHandleIsResourceMask, CALLER);
}

void HClrRBit(Handle handle)
{
    change(handle, kHandleIsResourceMask, 0, CALLER);
}

void TempHLock(Handle handle, OSErr *result)
{
    change(handle, LOCKED, LOCKED, CALLER);
    pass_result(result);
}
ALIAS(MFTempHLock, TempHLock);

void TempHUnlock(Handle handle, OSErr *result)
{
    change(handle, LOCKED, 0, CALLER);
    pass_result(result);
}
ALIAS(MFTempHUnlock, TempHUnlock);

/* Handles are placed high to begin with, so only scrambling moves anything here. */
void MoveHHi(Handle handle)
{
    struct handle found;
    enter(CALLER);
    OSErr result = find_block(handle, &found);
    if (result == noErr && (found.master->state & LOCKED))
        result = memLockedErr;
    scramble();
    leave(result);
}

void HLockHi(Handle handle)
{
    enter(CALLER);
    scramble();
    change(handle, LOCKED, LOCKED, CALLER);
    unlock();
}
