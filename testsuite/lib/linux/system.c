/* See system.h. */
#include "system.h"

#include <fcntl.h>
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

size_t system_resident_bytes(void)
{
    char text[200] = "";
    int statm = open("/proc/self/statm", O_RDONLY);
    CHECK(statm >= 0 && read(statm, text, sizeof text - 1) > 0);
    close(statm);
    const char *second_field = strchr(text, ' ');
    CHECK(second_field);
    return strtoul(second_field, NULL, 10) * (size_t)sysconf(_SC_PAGESIZE);
}

/* Not by write(), which is checked. */
bool test_is_readable(const void *address)
{
    static int ends[2];
    char byte;
    CHECK(ends[1] || pipe(ends) == 0);
    return syscall(SYS_write, ends[1], address, 1) == 1 && read(ends[0], &byte, 1) == 1;
}
