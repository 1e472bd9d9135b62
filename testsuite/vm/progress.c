/* See progress.h. */
#include "progress.h"

#include "clock.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

enum {
    FIRST_DELAY = 500 * 1000 * 1000,
    LATER_DELAY = 200 * 1000 * 1000
};

static bool enabled, shown;
static uint64_t due;

void progress_enable(void)
{
    enabled = isatty(STDERR_FILENO);
    due = clock_now() + FIRST_DELAY;
}

void progress_disable(void)
{
    enabled = shown = false;
}

void progress_show(const char *format, ...)
{
    if (!enabled || clock_now() < due)
        return;
    char text[80];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fprintf(stderr, "\r%s\033[K", text);
    shown = true;
    due = clock_now() + LATER_DELAY;
}

void progress_clear(void)
{
    if (shown)
        fputs("\r\033[K", stderr);
    shown = false;
}
