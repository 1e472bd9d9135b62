/* libc's printing and reading into memory, checked. A call is charged with the bytes that it
 * really touches, so printing is measured first and reading is checked when it returns. */
#include "interpose.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#ifdef PIC

/* A conversion of a printf format, as far as it bears on the arguments. */
struct conversion {
    char letter;
    char modifier; /* the last length modifier, with 'q' for "ll" */
    size_t precision;
};

static const char *skip_number(const char *format, va_list *arguments, size_t *value)
{
    if (*format == '*') {
        if (format[1] >= '0' && format[1] <= '9')
            return format; /* a numbered argument */
        int given = va_arg(*arguments, int);
        *value = given < 0 ? SIZE_MAX : (size_t)given;
        return format + 1;
    }
    for (*value = 0; *format >= '0' && *format <= '9'; format++)
        *value = *value * 10 + (size_t)(*format - '0');
    return format;
}

/* `format` is just past a '%'. Returns the address of the conversion's letter. */
static const char *parse(const char *format, va_list *arguments, struct conversion *conversion)
{
    *conversion = (struct conversion){.precision = SIZE_MAX};
    size_t width = 0;
    format = skip_number(format + strspn(format, "#0- +'I"), arguments, &width);
    if (*format == '.')
        format = skip_number(format + 1, arguments, &conversion->precision);
    for (; *format && strchr("hlqLjzt", *format); format++)
        conversion->modifier = (char)(conversion->modifier == 'l' ? 'q' : *format);
    conversion->letter = *format;
    return format;
}

/* NOLINTBEGIN(bugprone-branch-clone): the branches differ in their types. */
static void skip_integer(char modifier, va_list *arguments)
{
    if (modifier == 'q' || modifier == 'L' || modifier == 'j')
        (void)va_arg(*arguments, long long);
    else if (modifier == 'l' || modifier == 'z' || modifier == 't')
        (void)va_arg(*arguments, long);
    else
        (void)va_arg(*arguments, int);
}

/* Returns false for a conversion whose argument is unknown, such as a numbered one. */
static bool check_argument(const struct conversion *conversion, va_list *arguments,
                           struct call call)
{
    char letter = conversion->letter;
    if (letter == '\0')
        return false;
    if (letter == 's' && conversion->modifier == '\0') {
        const char *string = va_arg(*arguments, const char *);
        if (access_room(string) != SIZE_MAX)
            checked_length(string, conversion->precision, call);
    } else if (strchr("diouxXc", letter)) {
        skip_integer(conversion->modifier, arguments);
    } else if (strchr("spn", letter)) {
        (void)va_arg(*arguments, void *);
    } else if (!strchr("eEfFgGaA", letter)) {
        return letter == '%' || letter == 'm';
    } else if (conversion->modifier == 'L' || conversion->modifier == 'q') {
        (void)va_arg(*arguments, long double);
    } else {
        (void)va_arg(*arguments, double);
    }
    return true;
}
/* NOLINTEND(bugprone-branch-clone) */

static void check_strings(const char *format, va_list given, struct call call)
{
    checked_length(format, SIZE_MAX, call);
    if (!strchr(format, 's'))
        return;
    va_list arguments;
    va_copy(arguments, given);
    for (; (format = strchr(format, '%')); format++) {
        struct conversion conversion;
        format = parse(format + 1, &arguments, &conversion);
        if (!check_argument(&conversion, &arguments, call))
            break;
    }
    va_end(arguments);
}

/* Checks a print of at most `limit` bytes, the terminator included. */
static void check_print(const char *to, size_t limit, const char *format, va_list given,
                        struct call call)
{
    check_strings(format, given, call);
    if (access_room(to) >= limit)
        return;
    va_list arguments;
    va_copy(arguments, given);
    int length = NEXT(vsnprintf)(NULL, 0, format, arguments);
    va_end(arguments);
    if (length >= 0)
        access_check(to, (size_t)length < limit ? (size_t)length + 1 : limit, ACCESS_WOULD_WRITE,
                     call);
}

OCT_API int vsprintf(char *to, const char *format, va_list arguments)
{
    check_print(to, SIZE_MAX, format, arguments, THIS_CALL("vsprintf"));
    return NEXT(vsprintf)(to, format, arguments);
}

OCT_API int vsnprintf(char *to, size_t limit, const char *format, va_list arguments)
{
    check_print(to, limit, format, arguments, THIS_CALL("vsnprintf"));
    return NEXT(vsnprintf)(to, limit, format, arguments);
}

OCT_API int sprintf(char *to, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    check_print(to, SIZE_MAX, format, arguments, THIS_CALL("sprintf"));
    int length = NEXT(vsprintf)(to, format, arguments);
    va_end(arguments);
    return length;
}

OCT_API int snprintf(char *to, size_t limit, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    check_print(to, limit, format, arguments, THIS_CALL("snprintf"));
    int length = NEXT(vsnprintf)(to, limit, format, arguments);
    va_end(arguments);
    return length;
}

static ssize_t check_read(void *to, ssize_t got, struct call call)
{
    if (got > 0)
        access_check(to, (size_t)got, ACCESS_WROTE, call);
    return got;
}

static char *check_line(char *line, struct call call)
{
    if (line)
        access_check(line, strlen(line) + 1, ACCESS_WROTE, call);
    return line;
}

OCT_API ssize_t read(int file, void *to, size_t size)
{
    return check_read(to, NEXT(read)(file, to, size), THIS_CALL("read"));
}

OCT_API char *fgets(char *to, int size, FILE *stream)
{
    return check_line(NEXT(fgets)(to, size, stream), THIS_CALL("fgets"));
}

#ifdef __GLIBC__

/* _FORTIFY_SOURCE calls these. glibc's own then make their checks too. */
OCT_API int __vsprintf_chk(char *to, int level, size_t room, const char *format, va_list arguments);
OCT_API int __vsnprintf_chk(char *to, size_t limit, int level, size_t room, const char *format,
                            va_list arguments);
OCT_API int __sprintf_chk(char *to, int level, size_t room, const char *format, ...);
OCT_API int __snprintf_chk(char *to, size_t limit, int level, size_t room, const char *format, ...);
OCT_API ssize_t __read_chk(int file, void *to, size_t size, size_t room);
OCT_API char *__fgets_chk(char *to, size_t room, int size, FILE *stream);

int __vsprintf_chk(char *to, int level, size_t room, const char *format, va_list arguments)
{
    check_print(to, SIZE_MAX, format, arguments, THIS_CALL("vsprintf"));
    return NEXT(__vsprintf_chk)(to, level, room, format, arguments);
}

int __vsnprintf_chk(char *to, size_t limit, int level, size_t room, const char *format,
                    va_list arguments)
{
    check_print(to, limit, format, arguments, THIS_CALL("vsnprintf"));
    return NEXT(__vsnprintf_chk)(to, limit, level, room, format, arguments);
}

int __sprintf_chk(char *to, int level, size_t room, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    check_print(to, SIZE_MAX, format, arguments, THIS_CALL("sprintf"));
    int length = NEXT(__vsprintf_chk)(to, level, room, format, arguments);
    va_end(arguments);
    return length;
}

int __snprintf_chk(char *to, size_t limit, int level, size_t room, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    check_print(to, limit, format, arguments, THIS_CALL("snprintf"));
    int length = NEXT(__vsnprintf_chk)(to, limit, level, room, format, arguments);
    va_end(arguments);
    return length;
}

ssize_t __read_chk(int file, void *to, size_t size, size_t room)
{
    return check_read(to, NEXT(__read_chk)(file, to, size, room), THIS_CALL("read"));
}

char *__fgets_chk(char *to, size_t room, int size, FILE *stream)
{
    return check_line(NEXT(__fgets_chk)(to, room, size, stream), THIS_CALL("fgets"));
}

#endif /* __GLIBC__ */
#endif /* PIC */
