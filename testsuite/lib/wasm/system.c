/* See system.h. The program runs under node, with its files in memory as in a browser. */
#include "system.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>

/* In node.js. Returns the ending's status. */
int node_run_again(const char *variable, unsigned number, int errors, int seconds);

struct ending system_run_case(void (*function)(void), unsigned number, int errors)
{
    (void)function;
    int status = node_run_again(CASE_NUMBER_VARIABLE, number, errors, SECONDS_PER_CASE);
    return (struct ending){status, status == -SIGABRT};
}

/* It keeps its name, by which Emscripten's dup2 opens it again. */
int system_scratch_file(void)
{
    static unsigned count;
    char path[32];
    snprintf(path, sizeof path, "/output-%u", count++);
    return open(path, O_RDWR | O_CREAT, 0600);
}

size_t system_resident_bytes(void)
{
    test_unsupported("WebAssembly's memory only grows");
}

bool test_is_readable(const void *address)
{
    (void)address;
    test_unsupported("WebAssembly has no page protection");
}
