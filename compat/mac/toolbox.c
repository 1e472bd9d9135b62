/* The few other Toolbox calls that memory code makes. They are weak: a porter's own versions win.
 */
#include "entry.h"

#include <stdlib.h>

/* Where both libraries are compiled with the Toolbox's headers in view, its Gestalt is the one. */
#ifndef OCTAVO_TOOLBOX_GESTALT_H
__attribute__((weak)) OSErr Gestalt(OSType selector, long *response)
{
    if (selector != gestaltOSAttr)
        return gestaltUndefSelectorErr;
    if (!response)
        return paramErr;
    *response =
        1 << gestaltTempMemSupport | 1 << gestaltRealTempMemory | 1 << gestaltTempMemTracked;
    return noErr;
}
#endif

__attribute__((weak)) void Debugger(void)
{
    fputs("Debugger\n", stderr);
}

__attribute__((weak)) void DebugStr(ConstStr255Param message)
{
    if (message)
        fprintf(stderr, "DebugStr: %.*s\n", message[0], (const char *)message + 1);
}

__attribute__((weak)) void ExitToShell(void)
{
    exit(EXIT_SUCCESS);
}
