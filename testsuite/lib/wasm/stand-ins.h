/* The POSIX calls that tests make, and that Emscripten declares but refuses or ignores. Every test
 * program is compiled with this first. Each of them ends the case as UNSUPPORTED. */
#ifndef STAND_INS_H
#define STAND_INS_H
#pragma GCC system_header

#include "test.h"

#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define fork()                            TEST_LACKS("fork")
#define pthread_create(...)               TEST_LACKS("threads")
#define mprotect(start, size, protection) TEST_LACKS("page protection")
#define signal(number, handler)           TEST_LACKS("signals")
#define mkfifo(path, mode)                TEST_LACKS("mkfifo")
#define setrlimit(kind, limit)            TEST_LACKS("setrlimit")

/* Memory grows by 64K, but has no pages. Octavo's are as doc/platforms.md says. */
#define sysconf(name) 4096L

/* The case's parent keeps the time. */
#define alarm(seconds) 0

#endif
