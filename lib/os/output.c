#include "output.h"

#include "kernel.h"

#include <fcntl.h>

#define OUT_OF_THE_WAY 200 /* a file descriptor above those that programs choose by number */

static atomic_long kept_stderr = -1;

void oct_os_keep_stderr(void)
{
    store_relaxed(kept_stderr,
                  kernel(SYS_fcntl, STDERR_FILENO, F_DUPFD_CLOEXEC, OUT_OF_THE_WAY, 0, 0));
}

void oct_os_write(const char *path, const char *text, size_t length)
{
    long log = *path ? kernel(SYS_openat, (uintptr_t)AT_FDCWD, (uintptr_t)path,
                              O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_LARGEFILE, 0666, 0)
                     : -1;
    uintptr_t file = log < 0 ? STDERR_FILENO : (uintptr_t)log;

    while (length > 0) {
        long written = kernel(SYS_write, file, (uintptr_t)text, length, 0, 0);

        if (written == -EBADF && load_relaxed(kept_stderr) >= 0)
            written = kernel(SYS_write, (uintptr_t)load_relaxed(kept_stderr), (uintptr_t)text,
                             length, 0, 0);
        if (written == -EINTR)
            continue;
        if (written <= 0)
            break;
        text += written;
        length -= (size_t)written;
    }
    if (log >= 0)
        kernel(SYS_close, file, 0, 0, 0, 0);
}
