/* See system.h. */
#include "system.h"

#include <fcntl.h>
#include <octavo-system.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

struct ending system_run_case(void (*function)(void), unsigned number, int errors)
{
    (void)number;
    pid_t child = fork();
    CHECK(child >= 0);
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        dup2(errors, STDERR_FILENO);
        alarm(SECONDS_PER_CASE);
        function();
        exit(EXIT_SUCCESS);
    }
    int status = 0;
    CHECK(waitpid(child, &status, 0) == child);
    if (WIFEXITED(status))
        return (struct ending){WEXITSTATUS(status), false};
    return (struct ending){-WTERMSIG(status), WTERMSIG(status) == SIGABRT};
}

int system_scratch_file(void)
{
    return memfd_create("output", 0);
}

static const char *contents_of(const char *path)
{
    static char text[2000];
    int file = open(path, O_RDONLY);
    ssize_t length = read(file, text, sizeof text - 1);
    CHECK(length > 0);
    text[length] = '\0';
    close(file);
    return text;
}

static size_t number_after(const char *label, const char *text)
{
    const char *found = strstr(text, label);
    CHECK(found);
    return strtoul(found + strlen(label), NULL, 10);
}

/* Pages that the POSIX back end has purged stay until the kernel needs them, at no cost to it. */
size_t system_resident_bytes(void)
{
    if (OCT_PURGE_ZEROES)
        return number_after(" ", contents_of("/proc/self/statm")) * (size_t)sysconf(_SC_PAGESIZE);
    const char *totals = contents_of("/proc/self/smaps_rollup");
    return (number_after("\nRss:", totals) - number_after("LazyFree:", totals)) * KIB;
}

/* Not by write(), which is checked. */
bool test_is_readable(const void *address)
{
    static int ends[2];
    char byte;
    CHECK(ends[1] || pipe(ends) == 0);
    return syscall(SYS_write, ends[1], address, 1) == 1 && read(ends[0], &byte, 1) == 1;
}
