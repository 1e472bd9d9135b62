/* Where messages go. */
#ifndef OCT_OUTPUT_H
#define OCT_OUTPUT_H

#include "base/base.h"

/* Keeps a way to standard error for oct_os_write, since many programs close it as they exit. */
void oct_os_keep_stderr(void);

/* Appends to the file at `path`; to standard error if that is empty or cannot be opened. */
void oct_os_write(const char *path, const char *text, size_t length);

#endif
