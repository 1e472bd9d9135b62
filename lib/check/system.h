/* What the checking layer does in one way on Linux, and in plain_system.c's elsewhere. */
#ifndef OCT_CHECK_SYSTEM_H
#define OCT_CHECK_SYSTEM_H

#include "base/base.h"

/* The system's part of start-up. What libc allocates meanwhile is no leak. */
void oct_checked_system_starts(void);

/* Explains a fault that the program does not handle, and lets it take its course. Guard pages need
 * faults handled `first`, ahead of any handler that the program has or installs. */
void oct_crash_catch(bool first);

#endif
