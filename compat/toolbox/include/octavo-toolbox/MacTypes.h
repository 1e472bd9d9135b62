/* What octavo-toolbox adds to <MacTypes.h>. */
#ifndef OCTAVO_TOOLBOX_MACTYPES_H
#define OCTAVO_TOOLBOX_MACTYPES_H

#include <ConditionalMacros.h>

#ifndef kNilOptions
enum {
    kNilOptions = 0
};
#endif

/* It overlays a 32-bit number, whose highest byte is majorRev. */
typedef struct NumVersion {
#if TARGET_RT_BIG_ENDIAN
    UInt8 majorRev, minorAndBugRev, stage, nonRelRev;
#else
    UInt8 nonRelRev, stage, minorAndBugRev, majorRev;
#endif
} NumVersion;

enum {
    developStage = 0x20,
    alphaStage = 0x40,
    betaStage = 0x60,
    finalStage = 0x80
};

#endif
