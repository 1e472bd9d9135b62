/* The older name of <MacTypes.h>. */
#ifndef __TYPES__
#define __TYPES__

#include "MacTypes.h"

#endif
