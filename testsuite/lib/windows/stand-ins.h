/* The POSIX calls that tests make and MinGW lacks. Every test program is compiled with this first.
 * A call that Windows has no match for ends the case as UNSUPPORTED. */
#ifndef STAND_INS_H
#define STAND_INS_H
#pragma GCC system_header

#include "test.h"

#include <direct.h>
#include <io.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PROT_NONE     0
#define PROT_READ     1
#define PROT_WRITE    2
#define MAP_PRIVATE   0
#define MAP_SHARED    0
#define MAP_ANONYMOUS 0
#define MAP_NORESERVE 0
#define MAP_FAILED    ((void *)-1)

/* Anonymous memory only, which is unmapped whole. */
void *mmap(void *hint, size_t size, int protection, int flags, int file, off_t offset);
int munmap(void *start, size_t size);
int mprotect(void *start, size_t size, int protection);

#define _SC_PAGESIZE 1
long sysconf(int name);
#define getpagesize() ((int)sysconf(_SC_PAGESIZE))

int setenv(const char *name, const char *value, int overwrite);
#define unsetenv(name) setenv(name, "", 1)

ssize_t pread(int file, void *buffer, size_t size, off_t offset);
#define lstat      stat
#define pipe(ends) _pipe(ends, 4096, 0)
#define O_CLOEXEC  _O_NOINHERIT

#define PTHREAD_STACK_MIN 16384
#define pause()           sleep(1000000)

/* Names are in UTF-8. */
FILE *utf8_fopen(const char *path, const char *mode);
int utf8_access(const char *path, int mode);
int utf8_mkdir(const char *path);
#define fopen(path, mode)  utf8_fopen(path, mode)
#define access(path, mode) utf8_access(path, mode)
#define mkdir(path, mode)  utf8_mkdir(path)

/* The case's parent keeps the time. */
#define alarm(seconds) 0

#define fork()                          TEST_LACKS("fork")
#define wait(status)                    TEST_LACKS("fork")
#define waitpid(child, status, options) TEST_LACKS("fork")
#define WIFEXITED(status)               TEST_LACKS("fork")
#define WEXITSTATUS(status)             TEST_LACKS("fork")
#define symlink(target, path)           TEST_LACKS("symlink")
#define S_ISLNK(mode)                   TEST_LACKS("symlink")
#define mkfifo(path, mode)              TEST_LACKS("mkfifo")
#define SIGXFSZ                         TEST_LACKS("limit on a file's size")
#define getrlimit(kind, limit)          TEST_LACKS("setrlimit")
#define setrlimit(kind, limit)          TEST_LACKS("setrlimit")

#define SIGTRAP        TEST_LACKS("signals")
#define sigaction(...) TEST_LACKS("signals")
#define setitimer(...) TEST_LACKS("signals")

#define RLIM_INFINITY SIZE_MAX
typedef size_t rlim_t;
struct rlimit {
    rlim_t rlim_cur, rlim_max;
};

#ifdef __cplusplus
}
#endif

#endif
