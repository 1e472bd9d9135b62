/* Where messages go. No descriptor is held while the program runs: it could collide with one that
 * the program chooses, or keep a daemon's pipe open. */
#ifndef OCT_OUTPUT_H
#define OCT_OUTPUT_H

#include "options.h"

/* Writes `path` to PATH_SIZE bytes at `to`, behind the working directory if it is relative. */
void oct_os_anchor_path(char *to, const char *path, size_t length);

/* Copies `path` to `to`, with the process id for each %p and % for %%. Returns `to`. */
const char *oct_os_expand_path(char *to, size_t room, const char *path);

/* Call these at start-up, so that messages get out after the program has closed standard error. The
 * second allocates. */
void oct_os_remember_stderr(void);
void oct_os_copy_stderr_at_exit(void);

/* Appends to the log; to standard error if there is none, or it cannot be opened. */
void oct_os_write(const char *text, size_t length);

#endif
