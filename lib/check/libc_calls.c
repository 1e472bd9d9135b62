/* The shared library's stand-ins for libc's calls, made from libc_table.h. */
#undef _FORTIFY_SOURCE

#include "buffers.h"
#include "format.h"
#include "interpose.h"
#include "os/output.h"
#include "signals.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <wchar.h>

#ifdef PIC

/* Before 2.33, glibc's stat was an inline function. */
#if defined __GLIBC__ && __GLIBC_MINOR__ < 33
#define HAS_STAT_SYMBOLS 0
#else
#define HAS_STAT_SYMBOLS 1
#endif

#define UNWRAP(...) __VA_ARGS__

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and lists. */

/* First, a pointer to libc's definition of each. */
#define CALL(type, name, parameters, ...)   static type(*next_##name) parameters;
#define OWN(type, name, parameters, ...)    static type(*next_##name) parameters;
#define PRINT(name, vname, parameters, ...) static int (*next_##vname)(UNWRAP parameters, va_list);
#define OPEN(name, parameters, arguments)   static int (*next_##name)(UNWRAP parameters, ...);
#include "libc_table.h"
#undef CALL
#undef OWN
#undef PRINT
#undef OPEN

/* Second, their names. */
#define CALL(type, name, ...)   {#name, &next_##name},
#define OWN(type, name, ...)    {#name, &next_##name},
#define PRINT(name, vname, ...) {#vname, &next_##vname},
#define OPEN(name, ...)         {#name, &next_##name},
static const struct {
    const char *name;
    void *pointer;
} definitions[] = {
#include "libc_table.h"
};
#undef CALL
#undef OWN
#undef PRINT
#undef OPEN

/* The loader allocates before any constructor runs, and cannot be asked for names then. */
static void *early_memmove(void *to, const void *from, size_t size)
{
    volatile char *target = to;
    const char *source = from;

    for (size_t i = 0; i < size; i++) {
        size_t at = (uintptr_t)to < (uintptr_t)from ? i : size - 1 - i;

        target[at] = source[at];
    }
    return to;
}

static void *early_memset(void *to, int byte, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((volatile char *)to)[i] = (char)byte;
    return to;
}

static int early_memcmp(const void *a, const void *b, size_t size)
{
    const volatile unsigned char *one = a, *other = b;

    for (size_t i = 0; i < size; i++)
        if (one[i] != other[i])
            return one[i] - other[i];
    return 0;
}

static int (*plain_memcmp)(const void *, const void *, size_t) = early_memcmp;
static void *(*plain_memmove)(void *, const void *, size_t) = early_memmove;
static void *(*plain_memset)(void *, int, size_t) = early_memset;
static void *(*other_malloc)(size_t); /* the program's own, or NULL */

/* The linker sends the library's own calls to these, which check nothing. */
void *__wrap_memcpy(void *to, const void *from, size_t size);
void *__wrap_memmove(void *to, const void *from, size_t size);
void *__wrap_memset(void *to, int byte, size_t size);
size_t __wrap_strlen(const char *string);
int __wrap_memcmp(const void *a, const void *b, size_t size);
int __wrap_bcmp(const void *a, const void *b, size_t size);

void *__wrap_memcpy(void *to, const void *from, size_t size)
{
    return plain_memmove(to, from, size);
}

void *__wrap_memmove(void *to, const void *from, size_t size)
{
    return plain_memmove(to, from, size);
}

void *__wrap_memset(void *to, int byte, size_t size)
{
    return plain_memset(to, byte, size);
}

size_t __wrap_strlen(const char *string)
{
    const volatile char *end = string;

    while (*end)
        end++;
    return (size_t)(end - string);
}

int __wrap_memcmp(const void *a, const void *b, size_t size)
{
    return plain_memcmp(a, b, size);
}

/* clang's memcmp, where only equality counts. */
int __wrap_bcmp(const void *a, const void *b, size_t size)
{
    return plain_memcmp(a, b, size);
}

bool oct_interpose_owns(const char *name)
{
    Dl_info ours, its;

    return dladdr(definitions, &ours) && dladdr(dlsym(RTLD_DEFAULT, name), &its) &&
           ours.dli_fbase == its.dli_fbase;
}

NO_INLINE static void find_definitions(void)
{
    if (next_strlen)
        return;
    for (size_t i = 0; i < LENGTH_OF(definitions); i++) {
        void *definition = dlsym(RTLD_NEXT, definitions[i].name);

        if (!definition) /* libc was loaded first */
            definition = dlsym(RTLD_DEFAULT, definitions[i].name);
        early_memmove(definitions[i].pointer, &definition, sizeof definition);
    }
    plain_memmove = next_memmove;
    plain_memset = next_memset;
    plain_memcmp = next_memcmp;
    oct_plain_sigaction = next_sigaction;
    if (!oct_interpose_owns("malloc"))
        other_malloc = (void *(*)(size_t))(uintptr_t)dlsym(RTLD_DEFAULT, "malloc");
}

void oct_interpose_start(void)
{
    find_definitions();
    oct_operators_start();
    if (oct_interpose_owns("sigaction"))
        oct_crash_catch(false);
    if (oct_interpose_owns("calloc"))
        oct_os_copy_stderr_at_exit();
    (void)dlerror();
}

/* Where the library cannot start first, as with musl, a call may come before it has. */
#define NEXT(name) (UNLIKELY(!next_##name) ? find_definitions() : (void)0, next_##name)

#include "libc_checks.h"

/* Third, the stand-ins. */
#define STAND_IN(type, name, parameters)                                                           \
    OCT_API type oct_libc_##name parameters __asm__(#name);                                        \
    type oct_libc_##name parameters

#define CALL(type, name, parameters, arguments, before, after)                                     \
    STAND_IN(type, name, parameters)                                                               \
    {                                                                                              \
        const struct call call = THIS_CALL(#name);                                                 \
        (void)(before);                                                                            \
        type result = NEXT(name) arguments;                                                        \
        (void)(after);                                                                             \
        return result;                                                                             \
    }

#define OWN(type, name, parameters, expression)                                                    \
    STAND_IN(type, name, parameters)                                                               \
    {                                                                                              \
        __attribute__((unused)) const struct call call = THIS_CALL(#name);                         \
        return expression;                                                                         \
    }

#define PRINT(name, vname, parameters, arguments, before)                                          \
    CALL(int, vname, (UNWRAP parameters, va_list list), (UNWRAP arguments, list), before, 0)       \
    STAND_IN(int, name, (UNWRAP parameters, ...))                                                  \
    {                                                                                              \
        const struct call call = THIS_CALL(#name);                                                 \
        va_list list;                                                                              \
        va_start(list, f);                                                                         \
        before;                                                                                    \
        int result = NEXT(vname)(UNWRAP arguments, list);                                          \
        va_end(list);                                                                              \
        return result;                                                                             \
    }

#define OPEN(name, parameters, arguments)                                                          \
    STAND_IN(int, name, (UNWRAP parameters, ...))                                                  \
    {                                                                                              \
        const struct call call = THIS_CALL(#name);                                                 \
        va_list list;                                                                              \
        va_start(list, flags);                                                                     \
        int mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(list, int) : 0;    \
        va_end(list);                                                                              \
        STRING(s);                                                                                 \
        return NEXT(name)(UNWRAP arguments, mode);                                                 \
    }

#include "libc_table.h"

/* NOLINTEND(bugprone-macro-parentheses) */

#endif
