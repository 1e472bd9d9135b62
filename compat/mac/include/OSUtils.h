/* Where older code looks for SetCurrentA5, StripAddress, HandToHand and their kin. */
#ifndef __OSUTILS__
#define __OSUTILS__

#include "MacMemory.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Calls exit(0). A program's own version wins. */
void ExitToShell(void);

#ifdef __cplusplus
}
#endif

/* The rest, where the package octavo-toolbox is in use. */
#ifdef __has_include
#if __has_include(<octavo-toolbox/OSUtils.h>)
#include <octavo-toolbox/OSUtils.h>
#endif
#endif

#endif
