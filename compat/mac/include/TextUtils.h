/* Of the text utilities, Munger. */
#ifndef __TEXTUTILS__
#define __TEXTUTILS__

#include "MacMemory.h"

#endif
