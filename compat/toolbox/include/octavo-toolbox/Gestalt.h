/* What octavo-toolbox adds to <Gestalt.h>: the questions that file code asks first. */
#ifndef OCTAVO_TOOLBOX_GESTALT_H
#define OCTAVO_TOOLBOX_GESTALT_H

#include <MacTypes.h>

enum {
    gestaltFSAttr = 0x66732020,         /* 'fs  ' */
    gestaltFindFolderAttr = 0x666F6C64, /* 'fold' */
    gestaltResourceMgrAttr = 0x72737263 /* 'rsrc' */
};

/* Bits of those three answers, in order. */
enum {
    gestaltHasFSSpecCalls = 1,
    gestaltFindFolderPresent = 0,
    gestaltPartialRsrcs = 0
};

/* On Windows, two libraries cannot both have one name. */
#if defined _WIN32 && !defined Gestalt
#define Gestalt oct_toolbox_gestalt
#ifdef __cplusplus
extern "C"
#endif
    OSErr
    Gestalt(OSType selector, long *response);
#endif

#endif
