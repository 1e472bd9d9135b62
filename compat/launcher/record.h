/* What `octavo run --record` tells the recorder, a library that it preloads in front of Octavo. */
#ifndef RECORD_H
#define RECORD_H

/* The trace's absolute path. */
#define RECORD_PATH_VARIABLE "OCTAVO_RECORD"

/* Tells this run from any other. It starts with the number of the first process. */
#define RECORD_RUN_VARIABLE "OCTAVO_RECORD_RUN"

/* Makes an empty trace and preloads the recorder, after the allocator has been preloaded; or exits.
 */
void record_to(const char *path);

#endif
