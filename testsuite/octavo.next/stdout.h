/* For the calls that print on standard output. */
#ifndef STDOUT_H
#define STDOUT_H

#include "test.h"

#include <stdio.h>
#include <unistd.h>

static void (*printing_function)(void);

static void print_to_stderr(void)
{
    int saved = dup(STDOUT_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    printing_function();
    fflush(stdout);
    dup2(saved, STDOUT_FILENO);
    close(saved);
}

/* Calls `function` and returns what it wrote, valid until the next call. */
static const char *output_of(void (*function)(void))
{
    printing_function = function;
    return test_stderr_of(print_to_stderr);
}

#endif
