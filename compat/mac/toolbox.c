/* The few other Toolbox calls that memory code makes. They are weak: a porter's own versions win.
 */
#include "entry.h"

#include <stdlib.h>

/* Where both libraries are compiled with the Toolbox's headers in view, its Gestalt is the one. */
#ifndef OCTAVO_TOOLBOX_GESTALT_H
OCT_WEAK OSErr Gestalt(OSType selector, long *response)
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

OCT_WEAK void Debugger(void)
{
    fputs("Debugger\n", stderr);
}

OCT_WEAK void DebugStr(ConstStr255Param message)
{
    if (message)
        fprintf(stderr, "DebugStr: %.*s\n", message[0], (const char *)message + 1);
}

OCT_WEAK void ExitToShell(void)
{
    exit(EXIT_SUCCESS);
}
