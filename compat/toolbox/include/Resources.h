/* The Resource Manager. porting-toolbox.md describes it. */
#ifndef __RESOURCES__
#define __RESOURCES__

#include <Files.h>

/* Windows has a LoadResource too, of two arguments. There ours is MacLoadResource, as it was in
 * QuickTime, and the number of arguments chooses. MSVC needs the extra expansion. */
#ifdef _WIN32
#ifdef __GNUC__
#pragma GCC system_header
#endif
#define OCT_EXPAND(text)                     text
#define OCT_THIRD(first, second, third, ...) third
#define LoadResource(...)                                                                          \
    OCT_EXPAND(OCT_THIRD(__VA_ARGS__, LoadResource, MacLoadResource, 0))(__VA_ARGS__)
#else
#define MacLoadResource LoadResource
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef short ResID, ResAttributes, ResFileAttributes, ResFileRefNum;

enum {
    resSysHeap = 64,
    resPurgeable = 32,
    resLocked = 16,
    resProtected = 8,
    resPreload = 4,
    resChanged = 2
};
enum {
    mapReadOnly = 128,
    mapCompact = 64,
    mapChanged = 32
};
enum {
    kResFileNotOpened = -1,
    kSystemResFile = 0
};

OSErr ResError(void);

/* Files */
short FSpOpenResFile(const FSSpec *spec, SignedByte permission);
short HOpenResFile(short vRefNum, long dirID, ConstStr255Param path, SInt8 permission);
short OpenResFile(ConstStr255Param path);
void FSpCreateResFile(const FSSpec *spec, OSType creator, OSType type, ScriptCode script);
void HCreateResFile(short vRefNum, long dirID, ConstStr255Param path);
void CreateResFile(ConstStr255Param path);
void CloseResFile(short refNum);
void UpdateResFile(short refNum);
void UseResFile(short refNum);
short CurResFile(void);
short HomeResFile(Handle resource);
short GetResFileAttrs(short refNum);
void SetResFileAttrs(short refNum, short attributes);

/* Finding */
Handle GetResource(ResType type, short theID);
Handle Get1Resource(ResType type, short theID);
Handle GetNamedResource(ResType type, ConstStr255Param name);
Handle Get1NamedResource(ResType type, ConstStr255Param name);
Handle GetIndResource(ResType type, short number);
Handle Get1IndResource(ResType type, short number);
short CountResources(ResType type);
short Count1Resources(ResType type);
short CountTypes(void);
short Count1Types(void);
void GetIndType(ResType *type, short number);
void Get1IndType(ResType *type, short number);
short UniqueID(ResType type);
short Unique1ID(ResType type);

/* Handles */
void SetResLoad(Boolean load);
void SetResPurge(Boolean install);
void LoadResource(Handle resource);
void ReleaseResource(Handle resource);
void DetachResource(Handle resource);
void GetResInfo(Handle resource, short *theID, ResType *type, StringPtr name);
short GetResAttrs(Handle resource);
long GetResourceSizeOnDisk(Handle resource);
long GetMaxResourceSize(Handle resource);
void ReadPartialResource(Handle resource, long offset, void *buffer, long count);

/* Writing */
void AddResource(Handle data, ResType type, short theID, ConstStr255Param name);
void ChangedResource(Handle resource);
void WriteResource(Handle resource);
void RemoveResource(Handle resource);
void SetResInfo(Handle resource, short theID, ConstStr255Param name);
void SetResAttrs(Handle resource, short attributes);
void WritePartialResource(Handle resource, long offset, const void *buffer, long count);
void SetResourceSize(Handle resource, long size);

/* Old spellings */
#ifndef SizeResource
long SizeResource(Handle resource);
#endif
#ifndef MaxSizeRsrc
long MaxSizeRsrc(Handle resource);
#endif
#ifndef RmveResource
void RmveResource(Handle resource);
#endif

#ifdef __cplusplus
}
#endif

#endif
