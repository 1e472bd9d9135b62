/* The older name of <MacMemory.h>. It also stands in for libc's <memory.h>, which it hides. */
#ifndef __MEMORY__
#define __MEMORY__

#include "MacMemory.h"

#include <string.h>

#endif
