/* Checking the strings that a printf format has libc read. */
#ifndef OCT_CHECK_FORMAT_H
#define OCT_CHECK_FORMAT_H

#include "checked.h"

#include <stdarg.h>

/* Leaves `given` as it is. It stops at the first conversion whose argument it cannot find. */
void oct_format_check_strings(const char *format, va_list given, struct call call);

#endif
