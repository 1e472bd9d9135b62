/* The log, standard error, and the ways back to a standard error that has been closed. */
#include "output.h"

#include "kernel.h"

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

void oct_os_anchor_path(char *to, const char *path, size_t length)
{
    size_t used = 0;

    if (length > 0 && *path != '/' &&
        kernel(SYS_getcwd, (uintptr_t)to, PATH_SIZE - length - 1, 0, 0, 0) > 0 && *to == '/') {
        /* A % in the directory's name is doubled, to stand for itself. */
        for (; to[used] && strlen(to) + length + 2 < PATH_SIZE; used++)
            if (to[used] == '%' && ++used)
                memmove(to + used, to + used - 1, strlen(to + used - 1) + 1);
        used = strlen(to);
        to[used++] = '/';
    }
    memcpy(to + used, path, length);
    to[used + length] = '\0';
}

const char *oct_os_expand_path(char *to, size_t room, const char *path)
{
    size_t used = 0;

    for (; *path && used + 1 < room; path++) {
        if (path[0] == '%' && path[1] == 'p')
            used +=
                (size_t)snprintf(to + used, room - used, "%ld", kernel(SYS_getpid, 0, 0, 0, 0, 0));
        else
            to[used++] = *path;
        path += path[0] == '%' && (path[1] == 'p' || path[1] == '%');
    }
    to[min_size(used, room - 1)] = '\0';
    return to;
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

NO_INLINE static long open_log(void)
{
    char path[PATH_SIZE];

    return open_to_append(oct_os_expand_path(path, sizeof path, oct_option_paths[PATH_LOG]),
                          O_CREAT);
}

void oct_os_write(const char *text, size_t length)
{
    if (*oct_option_paths[PATH_LOG] && write_and_close(open_log(), text, length))
        return;
    if (!(has_stderr() && write_all(STDERR_FILENO, text, length)) &&
        !write_all(load_relaxed(stderr_at_exit), text, length) &&
        !write_and_close(reopen_stderr(), text, length))
        write_all(STDERR_FILENO, text, length);
}
