/* The calls of the classic Mac Memory Manager, in plain C types.
 *
 * <MacMemory.h> adds the Mac's types and constants. This header has no typedef and no enum, so a
 * program that has a MacTypes.h of its own can include it alone. Here a Ptr is char *, a Handle
 * char **, a Size long, an OSErr short and a THz struct Zone *. porting-mac.md describes each call.
 */
#ifndef OCTAVO_MAC_H
#define OCTAVO_MAC_H

#ifdef __cplusplus
extern "C" {
#endif

struct Zone;

short MemError(void);

/* Pointers */
char *NewPtr(long size);
char *NewPtrClear(long size);
char *NewPtrSys(long size);
char *NewPtrSysClear(long size);
void DisposePtr(char *pointer);
long GetPtrSize(char *pointer);
void SetPtrSize(char *pointer, long size);
struct Zone *PtrZone(char *pointer);

/* Handles */
char **NewHandle(long size);
char **NewHandleClear(long size);
char **NewHandleSys(long size);
char **NewHandleSysClear(long size);
char **NewEmptyHandle(void);
char **NewEmptyHandleSys(void);
void DisposeHandle(char **handle);
long GetHandleSize(char **handle);
long InlineGetHandleSize(char **handle);
void SetHandleSize(char **handle, long size);
void EmptyHandle(char **handle);
void ReallocateHandle(char **handle, long size);
void ReallocateHandleSys(char **handle, long size);
char **RecoverHandle(char *data);
char **RecoverHandleSys(char *data);
struct Zone *HandleZone(char **handle);
void MoreMasters(void);
void MoreMasterPointers(unsigned int count);

/* A handle's state */
void HLock(char **handle);
void HUnlock(char **handle);
void HPurge(char **handle);
void HNoPurge(char **handle);
void HSetRBit(char **handle);
void HClrRBit(char **handle);
signed char HGetState(char **handle);
void HSetState(char **handle, signed char state);
void MoveHHi(char **handle);
void HLockHi(char **handle);

/* Copying */
void BlockMove(const void *source, void *target, long count);
void BlockMoveData(const void *source, void *target, long count);
void BlockMoveUncached(const void *source, void *target, long count);
void BlockMoveDataUncached(const void *source, void *target, long count);
void BlockZero(void *target, long count);
void BlockZeroUncached(void *target, long count);
short HandToHand(char ***handle);
short PtrToHand(const void *source, char ***result, long count);
short PtrToXHand(const void *source, char **target, long count);
short HandAndHand(char **source, char **target);
short PtrAndHand(const void *source, char **target, long count);
long Munger(char **handle, long offset, const void *pattern, long pattern_length,
            const void *replacement, long replacement_length);

/* Zones */
void InitZone(long (*grow_zone)(long), short more_masters, void *limit, void *start);
struct Zone *GetZone(void);
void SetZone(struct Zone *zone);
struct Zone *ApplicationZone(void);
struct Zone *SystemZone(void);
void SetGrowZone(long (*grow_zone)(long));
long (*GetGrowZone(void))(long);
char **GZSaveHnd(void);
void MaxApplZone(void);
char *GetApplLimit(void);
void SetApplLimit(void *limit);
void InitApplZone(void);
void SetApplBase(void *base);
char *TopMem(void);

/* Free space */
long FreeMem(void);
long FreeMemSys(void);
long MaxBlock(void);
long MaxBlockSys(void);
void PurgeSpace(long *total, long *contiguous);
long PurgeSpaceTotal(void);
long PurgeSpaceContiguous(void);
long PurgeSpaceSysTotal(void);
long PurgeSpaceSysContiguous(void);
long CompactMem(long needed);
long CompactMemSys(long needed);
void PurgeMem(long needed);
void PurgeMemSys(long needed);
long MaxMem(long *grow);
long MaxMemSys(long *grow);
void ReserveMem(long needed);
void ReserveMemSys(long needed);
long StackSpace(void);

/* Temporary memory */
char **TempNewHandle(long size, short *result);
void TempHLock(char **handle, short *result);
void TempHUnlock(char **handle, short *result);
void TempDisposeHandle(char **handle, short *result);
long TempFreeMem(void);
long TempMaxMem(long *grow);
char *TempTopMem(void);

/* Paging, addressing modes and the A5 world: none has anything to do */
short HoldMemory(void *address, unsigned long count);
short UnholdMemory(void *address, unsigned long count);
short LockMemory(void *address, unsigned long count);
short LockMemoryContiguous(void *address, unsigned long count);
short LockMemoryForOutput(void *address, unsigned long count);
short UnlockMemory(void *address, unsigned long count);
short MakeMemoryResident(void *address, unsigned long count);
short MakeMemoryNonResident(void *address, unsigned long count);
short ReleaseMemoryData(void *address, unsigned long count);
short FlushMemory(void *address, unsigned long count);
char *StripAddress(void *address);
char *Translate24To32(void *address);
long SetCurrentA5(void);
long SetA5(long a5);

/* Low memory */
short LMGetMemErr(void);
void LMSetMemErr(short value);
struct Zone *LMGetTheZone(void);
void LMSetTheZone(struct Zone *value);
struct Zone *LMGetApplZone(void);
void LMSetApplZone(struct Zone *value);
struct Zone *LMGetSysZone(void);
void LMSetSysZone(struct Zone *value);
char *LMGetApplLimit(void);
void LMSetApplLimit(char *value);
char *LMGetHeapEnd(void);
void LMSetHeapEnd(char *value);
char **LMGetGZRootHnd(void);
void LMSetGZRootHnd(char **value);
char *LMGetCurStackBase(void);

/* Checks */
unsigned char IsHandleValid(char **handle);
unsigned char IsPointerValid(char *pointer);
unsigned char IsHeapValid(void);
unsigned char CheckAllHeaps(void);

/* Lists the blocks of a zone, or of every zone if `zone` is null, on a file descriptor. */
void oct_mac_dump(struct Zone *zone, int descriptor);

/* Owners, for a Resource Manager or another layer that keeps records of handles.
 *
 * Either hook may be null. Both run with no lock held and with the handle still whole. They may
 * make any call, but must not dispose of the handle. */
struct oct_mac_owner {
    /* DisposeHandle is about to end the handle, which has just lost its owner and its word. */
    void (*disposing)(char **handle, void *word);
    /* A purge or EmptyHandle is about to take the block, and the zone's purge procedure has seen
     * it. A result other than 0 keeps the block. */
    int (*purging)(char **handle, void *word);
};

/* A handle, empty or not, keeps its owner and word until it is disposed of; a copy has neither.
 * `owner` is not copied, and may be null. Returns a result code. These two calls neither move
 * memory nor change MemError. */
short oct_mac_set_owner(char **handle, const struct oct_mac_owner *owner, void *word);
/* Takes any address, and gives nulls for what is no live handle. `word` may be null. */
const struct oct_mac_owner *oct_mac_get_owner(char **handle, void **word);

/* Makes `zone` current and returns the one that was, to be passed back later. Null stands for the
 * application zone, which also takes the place of a zone that has ended. Unlike GetZone it keeps
 * MemError, and does not make later calls keep zcbFree up to date. */
struct Zone *oct_mac_swap_zone(struct Zone *zone);

/* Old spellings */
void DisposPtr(char *pointer);
void DisposHandle(char **handle);
void ReallocHandle(char **handle, long size);
void ResrvMem(long needed);
struct Zone *ApplicZone(void);
char **MFTempNewHandle(long size, short *result);
void MFTempHLock(char **handle, short *result);
void MFTempHUnlock(char **handle, short *result);
void MFTempDisposHandle(char **handle, short *result);
long MFFreeMem(void);
long MFMaxMem(long *grow);
char *MFTopMem(void);

#ifdef __cplusplus
}
#endif

#endif
