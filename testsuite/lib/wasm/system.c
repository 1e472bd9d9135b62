/* See system.h. The program runs under node, with its files in memory as in a browser. */
#include "system.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

/* In node.js. Returns the ending's status. */
int node_run_again(const char *variable, unsigned number, int errors, int seconds);

struct ending system_run_case(void (*function)(void), unsigned number, int errors)
{
    (void)function;
    int status = node_run_again(CASE_NUMBER_VARIABLE, number, errors, SECONDS_PER_CASE);
    return (struct ending){status, status == -SIGABRT};
}

int system_scratch_file(void)
{
    char path[] = "/tmp/output-XXXXXX";
    int file = mkstemp(path);
    unlink(path);
    return file;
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
