/* Writing the ledger to a file. These are safe in a signal handler, and use little stack. */
#ifndef OCT_PROFILE_FILE_H
#define OCT_PROFILE_FILE_H

#include "base/base.h"

/* Replaces the regular file at `path`, whole or not at all. Returns 0 or an errno value; EEXIST if
 * something else is there. The caller holds the profiler's lock. */
int oct_profile_file_write(const char *path, const char *reason, size_t rate);

/* The process that wrote the profile at `path`, or 0. */
long oct_profile_file_writer(const char *path);

#endif
