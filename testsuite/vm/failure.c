/* See failure.h. */
#include "failure.h"

#include "progress.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

struct place place = {.script = "octavo-vm"};
const char **cause_of_failure;

void fail(int status, const char *format, ...)
{
    if (cause_of_failure)
        *cause_of_failure = format;
    progress_clear();
    if (place.line)
        fprintf(stderr, "%s:%" PRIu64 ": ", place.script, place.line);
    else
        fprintf(stderr, "%s: at the end: ", place.script);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    _exit(status);
}
