/* The Memory Manager's types and constants. <octavo-mac.h> declares its calls. */
#ifndef __MACMEMORY__
#define __MACMEMORY__

#include "MacErrors.h"
#include "MixedMode.h"

#include <octavo-mac.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    maxSize = 0x7FFFFFF0
};

enum {
    kHandleIsResourceBit = 5,
    kHandlePurgeableBit = 6,
    kHandleLockedBit = 7
};
enum {
    kHandleIsResourceMask = 0x20,
    kHandlePurgeableMask = 0x40,
    kHandleLockedMask = 0x80
};
enum {
    k32BitHeap = 1,
    kNewStyleHeap = 2,
    kNewDebugHeap = 4
};

typedef long (*GrowZoneProcPtr)(Size cbNeeded);
typedef void (*PurgeProcPtr)(Handle blockToPurge);
typedef void (*UserFnProcPtr)(void *parameter);
typedef GrowZoneProcPtr GrowZoneUPP;
typedef PurgeProcPtr PurgeUPP;
typedef UserFnProcPtr UserFnUPP;

#define NewGrowZoneUPP(function)         ((GrowZoneUPP)(function))
#define NewGrowZoneProc(function)        ((GrowZoneUPP)(function))
#define DisposeGrowZoneUPP(upp)          ((void)(upp))
#define InvokeGrowZoneUPP(argument, upp) ((*(upp))(argument))
#define CallGrowZoneProc(upp, argument)  ((*(upp))(argument))

#define NewPurgeUPP(function)         ((PurgeUPP)(function))
#define NewPurgeProc(function)        ((PurgeUPP)(function))
#define DisposePurgeUPP(upp)          ((void)(upp))
#define InvokePurgeUPP(argument, upp) ((*(upp))(argument))
#define CallPurgeProc(upp, argument)  ((*(upp))(argument))

#define NewUserFnUPP(function)         ((UserFnUPP)(function))
#define NewUserFnProc(function)        ((UserFnUPP)(function))
#define DisposeUserFnUPP(upp)          ((void)(upp))
#define InvokeUserFnUPP(argument, upp) ((*(upp))(argument))
#define CallUserFnProc(upp, argument)  ((*(upp))(argument))

/* Packed, because InitZone puts it at any address. The fields without a comment are unused. */
#pragma pack(push, 1)
typedef struct Zone {
    Ptr bkLim; /* the end of the blocks */
    Ptr purgePtr;
    Ptr hFstFree;
    long zcbFree;       /* what FreeMem would return */
    GrowZoneUPP gzProc; /* may be written */
    short moreMast;     /* master pointers to add at a time; may be written */
    short flags;
    short cntRel;
    short maxRel;
    short cntNRel;
    SInt8 heapType; /* k32BitHeap and kNewStyleHeap */
    SInt8 unused;
    short cntEmpty;
    short cntHandles;
    long minCBFree;
    PurgeUPP purgeProc; /* may be written */
    Ptr sparePtr;       /* private */
    Ptr allocPtr;
    short heapData; /* all blocks lie above it */
} Zone, *THz, **THzPtr;
#pragma pack(pop)

#ifdef __cplusplus
}
#endif

#endif
