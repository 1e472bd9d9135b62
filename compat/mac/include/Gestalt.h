/* Enough of Gestalt for a program to find temporary memory. */
#ifndef __GESTALT__
#define __GESTALT__

#include "MacErrors.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    gestaltOSAttr = 0x6F732020
}; /* 'os  ' */
enum {
    gestaltTempMemSupport = 4,
    gestaltRealTempMemory = 5,
    gestaltTempMemTracked = 6
};

/* Answers gestaltOSAttr alone. A program's own version wins. */
OSErr Gestalt(OSType selector, long *response);

#ifdef __cplusplus
}
#endif

/* The rest, where the package octavo-toolbox is in use. */
#ifdef __has_include
#if __has_include(<octavo-toolbox/Gestalt.h>)
#include <octavo-toolbox/Gestalt.h>
#endif
#endif

#endif
