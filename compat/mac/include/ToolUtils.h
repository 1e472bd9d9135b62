/* Where older code looks for Munger. */
#ifndef __TOOLUTILS__
#define __TOOLUTILS__

#include "TextUtils.h"

/* The rest, where the package octavo-toolbox is in use. */
#ifdef __has_include
#if __has_include(<octavo-toolbox/ToolUtils.h>)
#include <octavo-toolbox/ToolUtils.h>
#endif
#endif

#endif
