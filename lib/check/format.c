/* Stepping through the arguments of a printf format. */
#include "format.h"

#include "access.h"

/* On PowerPC a program chooses among formats of long double, which are passed differently. */
#ifdef __powerpc__
#define HAS_ONE_LONG_DOUBLE false
#else
#define HAS_ONE_LONG_DOUBLE true
#endif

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
        access_check_string(va_arg(*arguments, const char *), conversion->precision,
                            ACCESS_WOULD_READ, call);
    } else if (strchr("diouxXc", letter)) {
        skip_integer(conversion->modifier, arguments);
    } else if (strchr("spn", letter)) {
        (void)va_arg(*arguments, void *);
    } else if (!strchr("eEfFgGaA", letter)) {
        return letter == '%' || letter == 'm';
    } else if (conversion->modifier == 'L' || conversion->modifier == 'q') {
        (void)va_arg(*arguments, long double);
        return HAS_ONE_LONG_DOUBLE;
    } else {
        (void)va_arg(*arguments, double);
    }
    return true;
}
/* NOLINTEND(bugprone-branch-clone) */

void oct_format_check_strings(const char *format, va_list given, struct call call)
{
    if (!format || !access_check_string(format, SIZE_MAX, ACCESS_WOULD_READ, call) ||
        !strchr(format, 's'))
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
