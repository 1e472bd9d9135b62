/* The checks that libc_table.h names. Only libc_calls.c includes this, after it has declared the
 * pointers to libc's own definitions. */
#ifndef OCT_CHECK_LIBC_CHECKS_H
#define OCT_CHECK_LIBC_CHECKS_H

#define READ(address, size)                   access_check(address, size, ACCESS_READ, call)
#define WILL_READ(address, size)              access_check(address, size, ACCESS_WOULD_READ, call)
#define WRITE(address, size)                  access_check(address, size, ACCESS_WOULD_WRITE, call)
#define COPY(to, from, size)                  (WILL_READ(from, size) && WRITE(to, size))
#define WROTE_STRING(string)                  access_check(string, NEXT(strlen)(string) + 1, ACCESS_WROTE, call)
#define STRING(string)                        access_check_string(string, SIZE_MAX, ACCESS_WOULD_READ, call)
#define WIDE_STRING(string, most)             wide_length(string, most, call)
#define FORMAT(format)                        oct_format_check_strings(format, list, call)
#define PRINT_TO(to, most, format)            check_print(to, most, format, list, call)
#define FITS(to, size)                        fortify(to, size, room, call)
#define COMPARE_WIDE(a, b, most, are_strings) compare_wide(a, b, most, are_strings, call)

/* A search stops behind the `match` bytes that it has `found`, or else reads all. */
#define SEARCHED(start, size, found, match)                                                        \
    READ(start, (found) ? distance(start, found) + (match) : (size))
#define SEARCHED_STRING(string, found, match)                                                      \
    ((found) ? READ(string, distance(string, found) + (match))                                     \
             : access_check_string(string, SIZE_MAX, ACCESS_READ, call))
#define SEARCHED_FOR(string, wanted, found)                                                        \
    (access_check_string(wanted, SIZE_MAX, ACCESS_READ, call) &&                                   \
     SEARCHED_STRING(string, found, NEXT(strlen)(wanted)))
#define SEARCHED_WIDE(string, found, match)                                                        \
    ((found) ? READ(string, distance(string, found) + wide(match)) : WIDE_STRING(string, SIZE_MAX))

/* The kernel is lent a buffer, and has then moved `count` bytes, or failed. */
#define ONE_BUFFER(start, size) &(struct iovec){(void *)(uintptr_t)(start), size}, 1
#define LEND(start, size)       oct_access_lend(ONE_BUFFER(start, size))
#define RECEIVED(start, size, count)                                                               \
    oct_access_moved(ONE_BUFFER(start, size), count, ACCESS_WROTE, call)
#define SENT(start, size, count)    oct_access_moved(ONE_BUFFER(start, size), count, ACCESS_READ, call)
#define FILLED(start, size, result) RECEIVED(start, size, (result) == 0 ? (ssize_t)(size) : -1)

/* A program may pass a wild pointer, and expect EFAULT. */
static void lend_message(const struct msghdr *message)
{
    if (load_relaxed(oct_options.guard) == GUARD_PAGE && is_readable(message, sizeof *message))
        oct_access_lend(message->msg_iov, (size_t)message->msg_iovlen);
}

static void moved_message(const struct msghdr *message, ssize_t count, enum access access,
                          struct call call)
{
    if (count >= 0 || is_readable(message, sizeof *message))
        oct_access_moved(message->msg_iov, (size_t)message->msg_iovlen, count, access, call);
}

/* strnlen, after a report if the string runs out of its block first. */
ALWAYS_INLINE size_t checked_length(const char *string, size_t limit, struct call call)
{
    size_t room = access_room(string), most = min_size(room, limit);
    size_t length = most > PTRDIFF_MAX ? NEXT(strlen)(string) : NEXT(strnlen)(string, most);

    if (LIKELY(length < room || room >= limit))
        return length;
    oct_access_examine(NULL, string, room + 1, ACCESS_WOULD_READ, call);
    return NEXT(strnlen)(string, min_size(limit, PTRDIFF_MAX));
}

/* The bytes of so many wide characters, or nearly SIZE_MAX. */
static size_t wide(size_t count)
{
    return min_size(count, SIZE_MAX / sizeof(wchar_t)) * sizeof(wchar_t);
}

static size_t wide_length(const wchar_t *string, size_t limit, struct call call)
{
    size_t room = access_room(string), most = min_size(room, wide(limit)) / sizeof *string;
    size_t length = 0;

    while (length < most && string[length] != 0)
        length++;
    if (length == most && most < limit)
        WILL_READ(string, wide(most + 1));
    return length;
}

/* The first `same` bytes are equal, and a comparison needs `unit` more of each. */
NO_INLINE static void compare_further(const void *a, const void *b, size_t same, size_t unit,
                                      struct call call)
{
    if (WILL_READ(a, same + unit))
        WILL_READ(b, same + unit);
}

/* A comparison within the smaller room usually settles it, so libc is called once. */
ALWAYS_INLINE int compare_strings(const char *a, const char *b, size_t limit, bool any_case,
                                  struct call call)
{
    size_t room = min_size(access_room(a), access_room(b));

    if (room < limit) {
        int order = any_case ? NEXT(strncasecmp)(a, b, room) : NEXT(strncmp)(a, b, room);

        if (LIKELY(order != 0 || NEXT(strnlen)(a, room) < room))
            return order;
        compare_further(a, b, room, 1, call);
    }
    if (limit == SIZE_MAX)
        return any_case ? NEXT(strcasecmp)(a, b) : NEXT(strcmp)(a, b);
    return any_case ? NEXT(strncasecmp)(a, b, limit) : NEXT(strncmp)(a, b, limit);
}

NO_INLINE static int compare_bytes_slow(const void *a, const void *b, size_t size, struct call call)
{
    size_t room = min_size(min_size(access_room(a), access_room(b)), size);
    int order = plain_memcmp(a, b, room);

    if (order != 0 || room == size)
        return order;
    compare_further(a, b, room, 1, call);
    return plain_memcmp(a, b, size);
}

ALWAYS_INLINE int compare_bytes(const void *a, const void *b, size_t size, struct call call)
{
    if (access_is_plain(a, size) && access_is_plain(b, size))
        return plain_memcmp(a, b, size);
    return compare_bytes_slow(a, b, size, call);
}

static void compare_wide(const wchar_t *a, const wchar_t *b, size_t limit, bool are_strings,
                         struct call call)
{
    size_t room = min_size(access_room(a), access_room(b)), same = 0;

    if (room >= wide(limit))
        return;
    for (; same < room / sizeof *a; same++)
        if (a[same] != b[same] || (are_strings && a[same] == 0))
            return;
    compare_further(a, b, wide(same), sizeof *a, call);
}

/* The slow halves are apart so that the common case needs no stack frame. */
NO_INLINE static void *copy_slow(void *to, const void *from, size_t size, struct call call)
{
    (void)COPY(to, from, size);
    return plain_memmove(to, from, size);
}

NO_INLINE static void *copy_overlapping(void *to, const void *from, size_t size, struct call call)
{
    /* Compilers copy a structure to itself with memcpy. */
    if (COPY(to, from, size) && to != from)
        oct_access_overlaps(to, from, size, call);
    return plain_memmove(to, from, size);
}

NO_INLINE static void *fill_slow(void *to, int byte, size_t size, struct call call)
{
    WRITE(to, size);
    return plain_memset(to, byte, size);
}

ALWAYS_INLINE void *copy(void *to, const void *from, size_t size, struct call call)
{
    if (access_is_plain(to, size) && access_is_plain(from, size))
        return plain_memmove(to, from, size);
    return copy_slow(to, from, size, call);
}

ALWAYS_INLINE void *copy_apart(void *to, const void *from, size_t size, struct call call)
{
    if (UNLIKELY(distance(to, from) < size || distance(from, to) < size))
        return copy_overlapping(to, from, size, call);
    return copy(to, from, size, call);
}

ALWAYS_INLINE void *fill(void *to, int byte, size_t size, struct call call)
{
    if (access_is_plain(to, size))
        return plain_memset(to, byte, size);
    return fill_slow(to, byte, size, call);
}

#ifdef __GLIBC__
_Noreturn void __chk_fail(void);
#else
#define __chk_fail abort
#endif

/* `room` is what _FORTIFY_SOURCE allows, or SIZE_MAX. */
ALWAYS_INLINE void fortify(const void *to, size_t size, size_t room, struct call call)
{
    if (UNLIKELY(size > room)) {
        WRITE(to, size);
        __chk_fail();
    }
}

/* These two return the address of the terminator, as stpcpy does. */
static char *copy_string(char *to, const char *from, size_t limit, size_t room, struct call call)
{
    size_t length = checked_length(from, limit, call);

    FITS(to, length + 1);
    WRITE(to, length + 1);
    plain_memmove(to, from, length);
    to[length] = '\0';
    return to + length;
}

static char *copy_and_pad(char *to, const char *from, size_t size, struct call call)
{
    size_t length = checked_length(from, size, call);

    WRITE(to, size);
    plain_memmove(to, from, length);
    return plain_memset(to + length, 0, size - length);
}

static char *append(char *to, const char *from, size_t limit, size_t room, struct call call)
{
    size_t kept = checked_length(to, SIZE_MAX, call);

    copy_string(to + kept, from, limit, excess(room, kept), call);
    return to;
}

/* libc's own would be the innermost frame of every copy. */
static char *duplicate(const char *from, size_t limit, struct call call)
{
    size_t length = checked_length(from, limit, call);
    char *to = other_malloc ? other_malloc(length + 1)
                            : oct_checked_malloc_as(length + 1, MAKER_MALLOC, call.caller,
                                                    RECORDED_STACK(call.caller));

    if (!to)
        return NULL;
    to[length] = '\0';
    return plain_memmove(to, from, length);
}

/* Checks a print of at most `limit` bytes, the terminator included, by measuring it first. */
static void check_print(const char *to, size_t limit, const char *format, va_list list,
                        struct call call)
{
    va_list arguments;

    FORMAT(format);
    if (access_room(to) >= limit)
        return;
    va_copy(arguments, list);
    int length = NEXT(vsnprintf)(NULL, 0, format, arguments);
    va_end(arguments);
    if (length >= 0)
        WRITE(to, min_size((size_t)length + 1, limit));
}

static sighandler_t set_handler(int number, sighandler_t handler,
                                sighandler_t (*plain)(int, sighandler_t), unsigned flags)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = (int)flags}, earlier;

    if (!is_crash_signal(number) || handler == SIG_ERR)
        return plain(number, handler);
    return oct_crash_sigaction(number, &action, &earlier) == 0 ? earlier.sa_handler : SIG_ERR;
}

#endif
