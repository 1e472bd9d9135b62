/* The File Manager's high-level calls, on host files. porting-toolbox.md describes them. */
#ifndef __FILES__
#define __FILES__

#include <Finder.h>
#include <OSUtils.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct FSSpec {
    short vRefNum;
    long parID;
    Str63 name;
} FSSpec, *FSSpecPtr, **FSSpecHandle;
typedef const FSSpec *ConstFSSpecPtr;

enum {
    fsCurPerm,
    fsRdPerm,
    fsWrPerm,
    fsRdWrPerm,
    fsRdWrShPerm
};
enum {
    fsAtMark,
    fsFromStart,
    fsFromLEOF,
    fsFromMark
};
enum {
    fsRtParID = 1,
    fsRtDirID = 2
};

/* Names */
OSErr FSMakeFSSpec(short vRefNum, long dirID, ConstStr255Param path, FSSpec *spec);
OSErr HGetVol(StringPtr volName, short *vRefNum, long *dirID);
OSErr HSetVol(ConstStr255Param volName, short vRefNum, long dirID);

/* Files by specification */
OSErr FSpCreate(const FSSpec *spec, OSType creator, OSType type, ScriptCode script);
OSErr FSpDirCreate(const FSSpec *spec, ScriptCode script, long *dirID);
OSErr FSpDelete(const FSSpec *spec);
OSErr FSpOpenDF(const FSSpec *spec, SInt8 permission, short *refNum);
OSErr FSpOpenRF(const FSSpec *spec, SInt8 permission, short *refNum);
OSErr FSpGetFInfo(const FSSpec *spec, FInfo *info);
OSErr FSpSetFInfo(const FSSpec *spec, const FInfo *info);

/* Files by path */
OSErr HCreate(short vRefNum, long dirID, ConstStr255Param path, OSType creator, OSType type);
OSErr HDelete(short vRefNum, long dirID, ConstStr255Param path);
OSErr HOpen(short vRefNum, long dirID, ConstStr255Param path, SInt8 permission, short *refNum);
OSErr HOpenDF(short vRefNum, long dirID, ConstStr255Param path, SInt8 permission, short *refNum);
OSErr HOpenRF(short vRefNum, long dirID, ConstStr255Param path, SInt8 permission, short *refNum);
OSErr HGetFInfo(short vRefNum, long dirID, ConstStr255Param path, FInfo *info);
OSErr HSetFInfo(short vRefNum, long dirID, ConstStr255Param path, const FInfo *info);
#ifndef Create
OSErr Create(ConstStr255Param path, short vRefNum, OSType creator, OSType type);
#endif
OSErr FSOpen(ConstStr255Param path, short vRefNum, short *refNum);

/* Open forks */
OSErr FSRead(short refNum, long *count, void *buffer);
OSErr FSWrite(short refNum, long *count, const void *buffer);
OSErr GetFPos(short refNum, long *position);
OSErr SetFPos(short refNum, short mode, long offset);
OSErr GetEOF(short refNum, long *length);
OSErr SetEOF(short refNum, long length);
OSErr FSClose(short refNum);
OSErr FlushVol(ConstStr255Param volName, short vRefNum);

/* New: from a host path, as in argv, to a specification; the results are FSMakeFSSpec's. */
OSErr oct_toolbox_spec(const char *path, FSSpec *spec);
/* New: the way back. Gives bdNamErr if `size` bytes are too few. The file need not exist. */
OSErr oct_toolbox_path(const FSSpec *spec, char *path, size_t size);

#ifdef __cplusplus
}
#endif

#endif
