/* The temporary and preferences folders. */
#ifndef __FOLDERS__
#define __FOLDERS__

#include <Files.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    kOnSystemDisk = -32768
};
enum {
    kDontCreateFolder,
    kCreateFolder
};
enum {
    kPreferencesFolderType = 0x70726566, /* 'pref' */
    kTemporaryFolderType = 0x74656D70    /* 'temp' */
};

OSErr FindFolder(short vRefNum, OSType type, Boolean create, short *foundVRefNum, long *foundDirID);

#ifdef __cplusplus
}
#endif

#endif
