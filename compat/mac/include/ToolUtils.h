/* Where older code looks for Munger. */
#ifndef __TOOLUTILS__
#define __TOOLUTILS__

#include "TextUtils.h"

#endif
