/* Messages, and what follows an error. */
#include "report.h"

#include "base/check_hooks.h"
#include "options.h"
#include "output.h"

#include <stdarg.h>
#include <stdlib.h>

#define LONGEST_LINE 1024

static _Atomic(oct_error_handler *) error_handler;

void oct_say(const char *format, ...)
{
    char line[LONGEST_LINE];
    va_list arguments;

    va_start(arguments, format);
    int wanted = vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);

    size_t length = min_size(wanted < 0 ? 0 : (size_t)wanted, sizeof line - 1);
    if (OCT_CHECKING && load_relaxed(oct_options.format) == FORMAT_JSON) {
        oct_checked_say_as_json(line);
        return;
    }
    line[length] = '\n';
    oct_os_write(line, length + 1);
}

const char *oct_error_name(enum oct_error error)
{
    static const char names[][16] = {"overrun",      "underrun",       "double-free",
                                     "invalid-free", "use-after-free", "mismatch",
                                     "corrupt",      "leak",           "overlap"};

    return names[(size_t)error < LENGTH_OF(names) ? error : OCT_ERROR_CORRUPT];
}

oct_error_handler *oct_set_error_handler(oct_error_handler *handler)
{
    return atomic_exchange(&error_handler, handler);
}

bool oct_error_is_handled(enum oct_error error, const void *address)
{
    oct_error_handler *handler = atomic_load(&error_handler);

    return handler && handler(error, address);
}

void oct_error_conclude(void)
{
    if (load_relaxed(oct_options.on_error) == ON_ERROR_ABORT)
        abort();
}

void oct_fault(enum oct_error error, const void *address, const char *message)
{
    oct_options_load();
    if (oct_error_is_handled(error, address))
        return;
    if (OCT_CHECKING) {
        oct_checked_report(error, address, message);
        return;
    }
    oct_say("octavo: %s at %p: %s", oct_error_name(error), address, message);
    oct_error_conclude();
}
