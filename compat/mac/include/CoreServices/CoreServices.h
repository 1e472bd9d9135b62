/* All the Mac headers. */
#ifndef __CORESERVICES__
#define __CORESERVICES__

#include "../Errors.h"
#include "../Gestalt.h"
#include "../LowMem.h"
#include "../Memory.h"
#include "../OSUtils.h"
#include "../ToolUtils.h"
#include "../Types.h"

#endif
