/* libc's printing and reading into memory, checked. A call is charged with the bytes that it
 * really touches, so printing is measured first and reading is checked when it returns. */
#include "interpose.h"

#include "format.h"

#include <stdio.h>
#include <unistd.h>

#ifdef PIC

/* Checks a print of at most `limit` bytes, the terminator included. */
static void check_print(const char *to, size_t limit, const char *format, va_list given,
                        struct call call)
{
    oct_format_check_strings(format, given, call);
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
