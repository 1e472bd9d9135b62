/* There is one instruction set, so a universal procedure pointer is a plain function pointer. */
#ifndef __MIXEDMODE__
#define __MIXEDMODE__

#include "MacTypes.h"

#define DisposeRoutineDescriptor(upp) ((void)(upp))

#endif
