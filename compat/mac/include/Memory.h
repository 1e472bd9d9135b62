/* The older name of <MacMemory.h>. */
#ifndef __MEMORY__
#define __MEMORY__

#include "MacMemory.h"

#endif
