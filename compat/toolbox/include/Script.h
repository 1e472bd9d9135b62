/* The script codes that the File Manager takes. */
#ifndef __SCRIPT__
#define __SCRIPT__

#include <MacTypes.h>

enum {
#ifndef smSystemScript
    smSystemScript = -1,
#endif
#ifndef smRoman
    smRoman = 0,
#endif
    smCurrentScript = -2
};

#endif
