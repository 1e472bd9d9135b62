/* Everything that Octavo has of Carbon. */
#ifndef __CARBON__
#define __CARBON__

#include "CoreServices/CoreServices.h"

#endif
