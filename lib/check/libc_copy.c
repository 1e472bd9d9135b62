/* libc's memory and string copying calls, checked before they do harm. */
#include "interpose.h"

#include <stdlib.h>
#include <strings.h>

#ifdef PIC

/* dlsym may allocate, so the allocator's own copies cannot wait for it. These serve until the
 * constructor has run. */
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

static void *(*plain_memmove)(void *, const void *, size_t) = early_memmove;
static void *(*plain_memset)(void *, int, size_t) = early_memset;

__attribute__((constructor(101))) static void find_plain_calls(void)
{
    plain_memmove = NEXT(memmove);
    plain_memset = NEXT(memset);
}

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

/* The slow halves are apart so that the common case needs no stack frame. */
NO_INLINE static void *copy_slow(void *to, const void *from, size_t size, struct call call)
{
    if (access_check(from, size, ACCESS_WOULD_READ, call))
        access_check(to, size, ACCESS_WOULD_WRITE, call);
    return plain_memmove(to, from, size);
}

NO_INLINE static void *fill_slow(void *to, int byte, size_t size, struct call call)
{
    access_check(to, size, ACCESS_WOULD_WRITE, call);
    return plain_memset(to, byte, size);
}

ALWAYS_INLINE void *copy(void *to, const void *from, size_t size, struct call call)
{
    if (access_is_plain(to, size) && access_is_plain(from, size))
        return plain_memmove(to, from, size);
    return copy_slow(to, from, size, call);
}

ALWAYS_INLINE void *fill(void *to, int byte, size_t size, struct call call)
{
    if (access_is_plain(to, size))
        return plain_memset(to, byte, size);
    return fill_slow(to, byte, size, call);
}

/* The string functions return the address of the terminator, as stpcpy does. */
static char *copy_string(char *to, const char *from, size_t limit, struct call call)
{
    size_t length = checked_length(from, limit, call);
    access_check(to, length + 1, ACCESS_WOULD_WRITE, call);
    plain_memmove(to, from, length);
    to[length] = '\0';
    return to + length;
}

static char *copy_padded(char *to, const char *from, size_t size, struct call call)
{
    size_t length = checked_length(from, size, call);
    access_check(to, size, ACCESS_WOULD_WRITE, call);
    plain_memmove(to, from, length);
    return plain_memset(to + length, 0, size - length);
}

static char *append_string(char *to, const char *from, size_t limit, struct call call)
{
    return copy_string(to + checked_length(to, SIZE_MAX, call), from, limit, call);
}

/* Allocates for `caller`, by way of the program's own malloc if it has one. The linker binds
 * `malloc` here to ours. */
static void *malloc_for(size_t size, const void *caller)
{
    static _Atomic(void *) known;

    if (!load_relaxed(known))
        store_relaxed(known, dlsym(RTLD_DEFAULT, "malloc"));

    __typeof__(malloc) *first = load_relaxed(known);
    return first == malloc ? oct_checked_malloc(size, caller) : first(size);
}

/* libc's own would name itself as the call site of every copy. */
static char *duplicate(const char *from, size_t limit, struct call call)
{
    size_t length = checked_length(from, limit, call);
    char *to = malloc_for(length + 1, call.caller);
    if (!to)
        return NULL;
    to[length] = '\0';
    return plain_memmove(to, from, length);
}

OCT_API void *memcpy(void *to, const void *from, size_t size)
{
    return copy(to, from, size, THIS_CALL("memcpy"));
}

OCT_API void *mempcpy(void *to, const void *from, size_t size)
{
    return (char *)copy(to, from, size, THIS_CALL("mempcpy")) + size;
}

OCT_API void *memmove(void *to, const void *from, size_t size)
{
    return copy(to, from, size, THIS_CALL("memmove"));
}

OCT_API void bcopy(const void *from, void *to, size_t size)
{
    copy(to, from, size, THIS_CALL("bcopy"));
}

OCT_API void *memset(void *to, int byte, size_t size)
{
    return fill(to, byte, size, THIS_CALL("memset"));
}

OCT_API void bzero(void *to, size_t size)
{
    fill(to, 0, size, THIS_CALL("bzero"));
}

OCT_API char *strcpy(char *to, const char *from)
{
    copy_string(to, from, SIZE_MAX, THIS_CALL("strcpy"));
    return to;
}

OCT_API char *stpcpy(char *to, const char *from)
{
    return copy_string(to, from, SIZE_MAX, THIS_CALL("stpcpy"));
}

OCT_API char *strncpy(char *to, const char *from, size_t size)
{
    copy_padded(to, from, size, THIS_CALL("strncpy"));
    return to;
}

OCT_API char *stpncpy(char *to, const char *from, size_t size)
{
    return copy_padded(to, from, size, THIS_CALL("stpncpy"));
}

OCT_API char *strcat(char *to, const char *from)
{
    append_string(to, from, SIZE_MAX, THIS_CALL("strcat"));
    return to;
}

OCT_API char *strncat(char *to, const char *from, size_t limit)
{
    append_string(to, from, limit, THIS_CALL("strncat"));
    return to;
}

OCT_API char *strdup(const char *from)
{
    return duplicate(from, SIZE_MAX, THIS_CALL("strdup"));
}

OCT_API char *strndup(const char *from, size_t limit)
{
    return duplicate(from, limit, THIS_CALL("strndup"));
}

#ifdef __GLIBC__

/* _FORTIFY_SOURCE calls these, with the `room` that the compiler sees at the target. Our report
 * says more, so it comes first; then glibc's check still protects what is not in the heap. */
_Noreturn void __chk_fail(void);

static void fortify(const void *to, size_t size, size_t room, struct call call)
{
    if (size > room) {
        access_check(to, size, ACCESS_WOULD_WRITE, call);
        __chk_fail();
    }
}

static void fortify_string(char *to, size_t kept, const char *from, size_t limit, size_t room,
                           struct call call)
{
    fortify(to + kept, checked_length(from, limit, call) + 1, kept < room ? room - kept : 0, call);
}

#define FORTIFIED(type, name, ...)                                                                 \
    OCT_API type __##name##_chk(__VA_ARGS__, size_t room);                                         \
    type __##name##_chk(__VA_ARGS__, size_t room)

FORTIFIED(void *, memcpy, void *to, const void *from, size_t size)
{
    fortify(to, size, room, THIS_CALL("memcpy"));
    return copy(to, from, size, THIS_CALL("memcpy"));
}

FORTIFIED(void *, mempcpy, void *to, const void *from, size_t size)
{
    fortify(to, size, room, THIS_CALL("mempcpy"));
    return (char *)copy(to, from, size, THIS_CALL("mempcpy")) + size;
}

FORTIFIED(void *, memmove, void *to, const void *from, size_t size)
{
    fortify(to, size, room, THIS_CALL("memmove"));
    return copy(to, from, size, THIS_CALL("memmove"));
}

FORTIFIED(void *, memset, void *to, int byte, size_t size)
{
    fortify(to, size, room, THIS_CALL("memset"));
    return fill(to, byte, size, THIS_CALL("memset"));
}

FORTIFIED(char *, strcpy, char *to, const char *from)
{
    fortify_string(to, 0, from, SIZE_MAX, room, THIS_CALL("strcpy"));
    copy_string(to, from, SIZE_MAX, THIS_CALL("strcpy"));
    return to;
}

FORTIFIED(char *, stpcpy, char *to, const char *from)
{
    fortify_string(to, 0, from, SIZE_MAX, room, THIS_CALL("stpcpy"));
    return copy_string(to, from, SIZE_MAX, THIS_CALL("stpcpy"));
}

FORTIFIED(char *, strncpy, char *to, const char *from, size_t size)
{
    fortify(to, size, room, THIS_CALL("strncpy"));
    copy_padded(to, from, size, THIS_CALL("strncpy"));
    return to;
}

FORTIFIED(char *, stpncpy, char *to, const char *from, size_t size)
{
    fortify(to, size, room, THIS_CALL("stpncpy"));
    return copy_padded(to, from, size, THIS_CALL("stpncpy"));
}

FORTIFIED(char *, strcat, char *to, const char *from)
{
    fortify_string(to, strnlen(to, room), from, SIZE_MAX, room, THIS_CALL("strcat"));
    append_string(to, from, SIZE_MAX, THIS_CALL("strcat"));
    return to;
}

FORTIFIED(char *, strncat, char *to, const char *from, size_t limit)
{
    fortify_string(to, strnlen(to, room), from, limit, room, THIS_CALL("strncat"));
    append_string(to, from, limit, THIS_CALL("strncat"));
    return to;
}

#endif /* __GLIBC__ */
#endif /* PIC */
