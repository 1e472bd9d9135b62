/* Of the text utilities, Munger. */
#ifndef __TEXTUTILS__
#define __TEXTUTILS__

#include "MacMemory.h"

/* The rest, where the package octavo-toolbox is in use. */
#ifdef __has_include
#if __has_include(<octavo-toolbox/TextUtils.h>)
#include <octavo-toolbox/TextUtils.h>
#endif
#endif

#endif
