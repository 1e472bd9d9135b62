/* The older name of <MacErrors.h>. */
#ifndef __ERRORS__
#define __ERRORS__

#include "MacErrors.h"

#endif
