/* All the Mac headers. */
#ifndef __CORESERVICES__
#define __CORESERVICES__

#include "../Errors.h"
#include "../Gestalt.h"
#include "../LowMem.h"
#include "../MacMemory.h"
#include "../OSUtils.h"
#include "../ToolUtils.h"
#include "../Types.h"

/* The rest, where the package octavo-toolbox is in use. */
#ifdef __has_include
#if __has_include(<octavo-toolbox/CoreServices.h>)
#include <octavo-toolbox/CoreServices.h>
#endif
#endif

#endif
