/* The older name of <MacMemory.h>. On a disk that ignores case it hides libc's <memory.h> too. */
#ifndef __MEMORY__
#define __MEMORY__

#include "MacMemory.h"

#if defined _WIN32 || defined __APPLE__ || defined __EMSCRIPTEN__
#include <string.h>
#endif

#endif
