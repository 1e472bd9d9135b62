/* Linux's files, and the ways back to a standard error that has been closed. */
#include "backend.h"
#include "kernel.h"
#include "output.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#define OUT_OF_THE_WAY     200 /* a descriptor that exit handlers are unlikely to want */
#define PARENT_DESCRIPTORS 256

/* glibc's. As exit begins it calls the thread's destructors, before any atexit handler. */
__attribute__((weak)) int __cxa_thread_atexit_impl(void (*destructor)(void *), void *object,
                                                   void *module);

static char stderr_name[LONGEST_PATH_SETTING]; /* a path, or such as "pipe:[1234]" */
static atomic_long stderr_at_exit = -1;

bool oct_os_working_directory(char *to, size_t room)
{
    return kernel(SYS_getcwd, (uintptr_t)to, room, 0, 0, 0) > 0 && *to == '/';
}

static long read_link(const char *path, char *to, size_t room)
{
    return kernel(SYS_readlinkat, (uintptr_t)AT_FDCWD, (uintptr_t)path, (uintptr_t)to, room, 0);
}

/* A descriptor 2 that closes on exec is most likely a file that was opened after standard error had
 * been closed. */
static bool has_stderr(void)
{
    return kernel(SYS_fcntl, STDERR_FILENO, F_GETFD, 0, 0, 0) == 0;
}

/* Many programs close standard error in an atexit handler, as all that use gnulib do. */
static void copy_stderr(void *unused)
{
    (void)unused;
    if (has_stderr())
        store_relaxed(stderr_at_exit,
                      kernel(SYS_fcntl, STDERR_FILENO, F_DUPFD_CLOEXEC, OUT_OF_THE_WAY, 0, 0));
}

void oct_os_remember_stderr(void)
{
    read_link("/proc/self/fd/2", stderr_name, sizeof stderr_name - 1);
}

void oct_os_copy_stderr_at_exit(void)
{
    static atomic_uint arranged;

    if (__cxa_thread_atexit_impl && !atomic_exchange(&arranged, 1))
        __cxa_thread_atexit_impl(copy_stderr, NULL, stderr_name);
}

static long open_to_append(const char *path, int flags)
{
    return kernel(SYS_openat, (uintptr_t)AT_FDCWD, (uintptr_t)path,
                  (uintptr_t)(flags | O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC | O_LARGEFILE),
                  0666, 0);
}

/* Opening fails, and does not wait, if nothing reads a pipe. */
static long reopen(const char *path)
{
    long file = open_to_append(path, O_NONBLOCK);

    if (file >= 0)
        kernel(SYS_fcntl, (uintptr_t)file, F_SETFL, O_APPEND, 0, 0);
    return file;
}

/* A pipe has no path of its own, but the parent usually holds one of its ends. */
static long reopen_stderr(void)
{
    if (strncmp(stderr_name, "pipe:", strlen("pipe:")) != 0)
        return *stderr_name == '/' ? reopen(stderr_name) : -1;
    for (int file = 0; file < PARENT_DESCRIPTORS; file++) {
        char path[48], name[32] = "";

        snprintf(path, sizeof path, "/proc/%ld/fd/%d", kernel(SYS_getppid, 0, 0, 0, 0, 0), file);
        if (read_link(path, name, sizeof name - 1) > 0 && strcmp(name, stderr_name) == 0)
            return reopen(path);
    }
    return -1;
}

/* Returns false if `file` is not open for writing. */
static bool write_all(long file, const char *text, size_t length)
{
    for (size_t done = 0; file >= 0 && done < length;) {
        long written =
            kernel(SYS_write, (uintptr_t)file, (uintptr_t)(text + done), length - done, 0, 0);

        if (written > 0)
            done += (size_t)written;
        else if (written != -EINTR)
            return written != -EBADF;
    }
    return file >= 0;
}

static bool write_and_close(long file, const char *text, size_t length)
{
    bool written = write_all(file, text, length);

    if (file >= 0)
        kernel(SYS_close, (uintptr_t)file, 0, 0, 0, 0);
    return written;
}

bool oct_os_append(const char *path, const char *text, size_t length)
{
    return write_and_close(open_to_append(path, O_CREAT), text, length);
}

void oct_os_write_stderr(const char *text, size_t length)
{
    if (!(has_stderr() && write_all(STDERR_FILENO, text, length)) &&
        !write_all(load_relaxed(stderr_at_exit), text, length) &&
        !write_and_close(reopen_stderr(), text, length))
        write_all(STDERR_FILENO, text, length);
}

int oct_os_read_file(const char *path, text_taker *take)
{
    long file =
        kernel(SYS_openat, (uintptr_t)AT_FDCWD, (uintptr_t)path, O_RDONLY | O_CLOEXEC, 0, 0);
    long got;
    char piece[512] = "";

    if (file < 0)
        return (int)-file;
    do
        got = kernel(SYS_read, (uintptr_t)file, (uintptr_t)piece, sizeof piece, 0, 0);
    while (got == -EINTR || (got > 0 && take(piece, (size_t)got)));
    kernel(SYS_close, (uintptr_t)file, 0, 0, 0, 0);
    return got < 0 ? (int)-got : 0;
}
