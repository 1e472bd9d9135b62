/* Reading the kernel's files in /proc. Nothing here allocates, or calls what a preloaded library
 * may replace. */
#ifndef OCT_CHECK_PROC_H
#define OCT_CHECK_PROC_H

#include "os/kernel.h"

#include <fcntl.h>

/* A descriptor, or a negative number. */
static inline long proc_open(const char *path)
{
    return kernel(SYS_openat, (uintptr_t)AT_FDCWD, (uintptr_t)path, O_RDONLY | O_CLOEXEC, 0, 0);
}

static inline void proc_close(long file)
{
    if (file >= 0)
        kernel(SYS_close, (uintptr_t)file, 0, 0, 0, 0);
}

/* Visits a file's lines, cut to 255 bytes. Returns false if it is empty or cannot be read. */
typedef void line_visitor(const char *line, void *context);
bool oct_proc_each_line(const char *path, line_visitor *visit, void *context);

#endif
