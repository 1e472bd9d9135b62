/* The calls of libc that are checked. libc_calls.c includes this table to define the calls
 * and to list their names, and libc_checks.h has the checks.
 *
 *     CALL(type, name, parameters, arguments, check before, check after)   passes the call on
 *     OWN(type, name, parameters, expression)                              does its work too
 *     PRINT(name, va_list form, parameters, arguments, check before)       `list` has the rest
 *     OPEN(name, parameters, arguments)                                    may take a mode
 *
 * A check sees `call`, and afterwards `result`. A call is charged only with the bytes that it
 * really touches, so many are checked afterwards. The names are those of the symbols,
 * whatever the headers make of them, as for long double on ppc64le. */

/* clang-format off */

/* Lengths and searches. */
CALL(size_t, strlen, (const char *s), (s), 0, READ(s, result + 1))
CALL(size_t, strnlen, (const char *s, size_t n), (s, n), 0, READ(s, min_size(result + 1, n)))
CALL(char *, strchr, (const char *s, int c), (s, c), 0, SEARCHED_STRING(s, result, 1))
CALL(char *, strchrnul, (const char *s, int c), (s, c), 0, SEARCHED_STRING(s, result, 1))
CALL(char *, strrchr, (const char *s, int c), (s, c), STRING(s), 0)
CALL(char *, strpbrk, (const char *s, const char *set), (s, set), 0, SEARCHED_STRING(s, result, 1))
CALL(size_t, strspn, (const char *s, const char *set), (s, set), 0, READ(s, result + (*set != 0)))
CALL(size_t, strcspn, (const char *s, const char *set), (s, set), 0, READ(s, result + 1))
CALL(char *, strstr, (const char *s, const char *t), (s, t), 0, SEARCHED_FOR(s, t, result))
CALL(char *, strcasestr, (const char *s, const char *t), (s, t), 0, SEARCHED_FOR(s, t, result))
CALL(void *, memchr, (const void *p, int c, size_t n), (p, c, n), 0, SEARCHED(p, n, result, 1))
CALL(void *, memrchr, (const void *p, int c, size_t n), (p, c, n), 0,
     READ(result ? result : p, n - (result ? distance(p, result) : 0)))
CALL(void *, memmem, (const void *p, size_t n, const void *q, size_t m), (p, n, q, m), 0,
     SEARCHED(p, m > n ? 0 : n, result, m))

/* Comparisons. */
OWN(int, strcmp, (const char *s, const char *t), compare_strings(s, t, SIZE_MAX, false, call))
OWN(int, strncmp, (const char *s, const char *t, size_t n), compare_strings(s, t, n, false, call))
OWN(int, strcasecmp, (const char *s, const char *t), compare_strings(s, t, SIZE_MAX, true, call))
OWN(int, strncasecmp, (const char *s, const char *t, size_t n), compare_strings(s, t, n, true, call))
CALL(int, strcoll, (const char *s, const char *t), (s, t), (STRING(s), STRING(t)), 0)
OWN(int, memcmp, (const void *p, const void *q, size_t n), compare_bytes(p, q, n, call))
OWN(int, bcmp, (const void *p, const void *q, size_t n), compare_bytes(p, q, n, call))

/* Copies. */
OWN(void *, memcpy, (void *p, const void *q, size_t n), copy_apart(p, q, n, call))
OWN(void *, mempcpy, (void *p, const void *q, size_t n), (char *)copy_apart(p, q, n, call) + n)
OWN(void *, memmove, (void *p, const void *q, size_t n), copy(p, q, n, call))
OWN(void *, bcopy, (const void *q, void *p, size_t n), copy(p, q, n, call))
OWN(void *, memset, (void *p, int c, size_t n), fill(p, c, n, call))
OWN(void *, bzero, (void *p, size_t n), fill(p, 0, n, call))
OWN(char *, strcpy, (char *s, const char *t), (copy_string(s, t, SIZE_MAX, SIZE_MAX, call), s))
OWN(char *, stpcpy, (char *s, const char *t), copy_string(s, t, SIZE_MAX, SIZE_MAX, call))
OWN(char *, strncpy, (char *s, const char *t, size_t n), (copy_and_pad(s, t, n, call), s))
OWN(char *, stpncpy, (char *s, const char *t, size_t n), copy_and_pad(s, t, n, call))
OWN(char *, strcat, (char *s, const char *t), append(s, t, SIZE_MAX, SIZE_MAX, call))
OWN(char *, strncat, (char *s, const char *t, size_t n), append(s, t, n, SIZE_MAX, call))
OWN(char *, strdup, (const char *s), duplicate(s, SIZE_MAX, call))
OWN(char *, strndup, (const char *s, size_t n), duplicate(s, n, call))

/* Wide characters. */
CALL(size_t, wcslen, (const wchar_t *s), (s), 0, READ(s, wide(result + 1)))
CALL(size_t, wcsnlen, (const wchar_t *s, size_t n), (s, n), 0, READ(s, wide(min_size(result + 1, n))))
CALL(wchar_t *, wcschr, (const wchar_t *s, wchar_t c), (s, c), 0, SEARCHED_WIDE(s, result, 1))
CALL(wchar_t *, wcsrchr, (const wchar_t *s, wchar_t c), (s, c), WIDE_STRING(s, SIZE_MAX), 0)
CALL(wchar_t *, wcsstr, (const wchar_t *s, const wchar_t *t), (s, t), 0,
     SEARCHED_WIDE(s, result, WIDE_STRING(t, SIZE_MAX)))
CALL(wchar_t *, wmemchr, (const wchar_t *p, wchar_t c, size_t n), (p, c, n), 0,
     SEARCHED(p, wide(n), result, wide(1)))
CALL(int, wcscmp, (const wchar_t *s, const wchar_t *t), (s, t), COMPARE_WIDE(s, t, SIZE_MAX, true), 0)
CALL(int, wcsncmp, (const wchar_t *s, const wchar_t *t, size_t n), (s, t, n), COMPARE_WIDE(s, t, n, true), 0)
CALL(int, wmemcmp, (const wchar_t *p, const wchar_t *q, size_t n), (p, q, n), COMPARE_WIDE(p, q, n, false), 0)
CALL(wchar_t *, wcscpy, (wchar_t *s, const wchar_t *t), (s, t), WRITE(s, wide(WIDE_STRING(t, SIZE_MAX) + 1)), 0)
CALL(wchar_t *, wcsncpy, (wchar_t *s, const wchar_t *t, size_t n), (s, t, n), (WIDE_STRING(t, n), WRITE(s, wide(n))), 0)
CALL(wchar_t *, wcscat, (wchar_t *s, const wchar_t *t), (s, t),
     WRITE(s + WIDE_STRING(s, SIZE_MAX), wide(WIDE_STRING(t, SIZE_MAX) + 1)), 0)
CALL(wchar_t *, wmemcpy, (wchar_t *p, const wchar_t *q, size_t n), (p, q, n), COPY(p, q, wide(n)), 0)
CALL(wchar_t *, wmemmove, (wchar_t *p, const wchar_t *q, size_t n), (p, q, n), COPY(p, q, wide(n)), 0)
CALL(wchar_t *, wmemset, (wchar_t *p, wchar_t c, size_t n), (p, c, n), WRITE(p, wide(n)), 0)

/* Streams. */
PRINT(snprintf, vsnprintf, (char *s, size_t n, const char *f), (s, n, f), PRINT_TO(s, n, f))
PRINT(sprintf, vsprintf, (char *s, const char *f), (s, f), PRINT_TO(s, SIZE_MAX, f))
PRINT(printf, vprintf, (const char *f), (f), FORMAT(f))
PRINT(fprintf, vfprintf, (FILE *file, const char *f), (file, f), FORMAT(f))
PRINT(dprintf, vdprintf, (int file, const char *f), (file, f), FORMAT(f))
PRINT(asprintf, vasprintf, (char **s, const char *f), (s, f), FORMAT(f))
CALL(int, fclose, (FILE *file), (file), WILL_READ(file, 1), 0)
CALL(int, puts, (const char *s), (s), STRING(s), 0)
CALL(int, fputs, (const char *s, FILE *file), (s, file), STRING(s), 0)
CALL(size_t, fwrite, (const void *p, size_t m, size_t n, FILE *file), (p, m, n, file), WILL_READ(p, m * n), 0)
CALL(size_t, fread, (void *p, size_t m, size_t n, FILE *file), (p, m, n, file), LEND(p, m * n),
     RECEIVED(p, m * n, result == 0 && ferror_unlocked(file) ? -1 : (ssize_t)(m * result)))
CALL(char *, fgets, (char *s, int n, FILE *file), (s, n, file), 0, result && WROTE_STRING(s))

/* System calls that move data. */
CALL(ssize_t, read, (int file, void *p, size_t n), (file, p, n), LEND(p, n), RECEIVED(p, n, result))
CALL(ssize_t, write, (int file, const void *p, size_t n), (file, p, n), LEND(p, n), SENT(p, n, result))
CALL(ssize_t, recv, (int file, void *p, size_t n, int how), (file, p, n, how), LEND(p, n), RECEIVED(p, n, result))
CALL(ssize_t, send, (int file, const void *p, size_t n, int how), (file, p, n, how), LEND(p, n), SENT(p, n, result))
CALL(ssize_t, recvfrom, (int file, void *p, size_t n, int how, void *peer, socklen_t *size),
     (file, p, n, how, peer, size), LEND(p, n), RECEIVED(p, n, result))
CALL(ssize_t, sendto, (int file, const void *p, size_t n, int how, const void *peer, socklen_t size),
     (file, p, n, how, peer, size), LEND(p, n), SENT(p, n, result))
CALL(ssize_t, readv, (int file, const struct iovec *v, int n), (file, v, n),
     oct_access_lend(v, (size_t)n), oct_access_moved(v, (size_t)n, result, ACCESS_WROTE, call))
CALL(ssize_t, writev, (int file, const struct iovec *v, int n), (file, v, n),
     oct_access_lend(v, (size_t)n), oct_access_moved(v, (size_t)n, result, ACCESS_READ, call))
CALL(ssize_t, recvmsg, (int file, struct msghdr *m, int how), (file, m, how),
     lend_message(m), moved_message(m, result, ACCESS_WROTE, call))
CALL(ssize_t, sendmsg, (int file, const struct msghdr *m, int how), (file, m, how),
     lend_message(m), moved_message(m, result, ACCESS_READ, call))
CALL(ssize_t, readlink, (const char *s, char *p, size_t n), (s, p, n), (STRING(s), LEND(p, n)), RECEIVED(p, n, result))
CALL(char *, getcwd, (char *p, size_t n), (p, n), LEND(p, n), RECEIVED(p, n, result ? (ssize_t)strlen(result) + 1 : -1))
CALL(int, pipe, (int *p), (p), 0, FILLED(p, 2 * sizeof *p, result))

/* Paths. */
OPEN(open, (const char *s, int flags), (s, flags))
OPEN(openat, (int directory, const char *s, int flags), (directory, s, flags))
CALL(FILE *, fopen, (const char *s, const char *mode), (s, mode), STRING(s), 0)
CALL(void *, opendir, (const char *s), (s), STRING(s), 0)
CALL(int, access, (const char *s, int mode), (s, mode), STRING(s), 0)
CALL(int, chdir, (const char *s), (s), STRING(s), 0)
CALL(int, mkdir, (const char *s, mode_t mode), (s, mode), STRING(s), 0)
CALL(int, rmdir, (const char *s), (s), STRING(s), 0)
CALL(int, unlink, (const char *s), (s), STRING(s), 0)
CALL(int, remove, (const char *s), (s), STRING(s), 0)
CALL(int, rename, (const char *s, const char *t), (s, t), (STRING(s), STRING(t)), 0)

/* With 32 bits, these symbols' types depend on how the program was built. */
#if __SIZEOF_LONG__ == 8
CALL(ssize_t, pread, (int file, void *p, size_t n, long at), (file, p, n, at), LEND(p, n), RECEIVED(p, n, result))
CALL(ssize_t, pwrite, (int file, const void *p, size_t n, long at), (file, p, n, at), LEND(p, n), SENT(p, n, result))
#endif
#if __SIZEOF_LONG__ == 8 && HAS_STAT_SYMBOLS
CALL(int, stat, (const char *s, struct stat *p), (s, p), STRING(s), FILLED(p, sizeof *p, result))
CALL(int, lstat, (const char *s, struct stat *p), (s, p), STRING(s), FILLED(p, sizeof *p, result))
CALL(int, fstat, (int file, struct stat *p), (file, p), 0, FILLED(p, sizeof *p, result))
CALL(int, fstatat, (int directory, const char *s, struct stat *p, int how), (directory, s, p, how),
     STRING(s), FILLED(p, sizeof *p, result))
#endif

/* The program does not see the handler that explains crashes. */
OWN(int, sigaction, (int number, const struct sigaction *action, struct sigaction *earlier),
    ((void)NEXT(sigaction), oct_crash_sigaction(number, action, earlier)))
OWN(sighandler_t, signal, (int number, sighandler_t handler), set_handler(number, handler, NEXT(signal), SA_RESTART))

#ifdef __GLIBC__

OWN(sighandler_t, __sysv_signal, (int number, sighandler_t handler),
    set_handler(number, handler, NEXT(__sysv_signal), SA_RESETHAND | SA_NODEFER))
CALL(void *, rawmemchr, (const void *p, int c), (p, c), 0, SEARCHED(p, 0, result, 1))
CALL(int, fputs_unlocked, (const char *s, FILE *file), (s, file), STRING(s), 0)
CALL(size_t, fwrite_unlocked, (const void *p, size_t m, size_t n, FILE *file), (p, m, n, file), WILL_READ(p, m * n), 0)

/* For large files. */
OPEN(open64, (const char *s, int flags), (s, flags))
OPEN(openat64, (int directory, const char *s, int flags), (directory, s, flags))
CALL(FILE *, fopen64, (const char *s, const char *mode), (s, mode), STRING(s), 0)
CALL(ssize_t, pread64, (int file, void *p, size_t n, int64_t at), (file, p, n, at), LEND(p, n), RECEIVED(p, n, result))
CALL(ssize_t, pwrite64, (int file, const void *p, size_t n, int64_t at), (file, p, n, at), LEND(p, n), SENT(p, n, result))
#if __SIZEOF_LONG__ == 8 && HAS_STAT_SYMBOLS
CALL(int, stat64, (const char *s, struct stat *p), (s, p), STRING(s), FILLED(p, sizeof *p, result))
CALL(int, lstat64, (const char *s, struct stat *p), (s, p), STRING(s), FILLED(p, sizeof *p, result))
CALL(int, fstat64, (int file, struct stat *p), (file, p), 0, FILLED(p, sizeof *p, result))
CALL(int, fstatat64, (int directory, const char *s, struct stat *p, int how), (directory, s, p, how),
     STRING(s), FILLED(p, sizeof *p, result))
#endif

/* _FORTIFY_SOURCE calls these, with the `room` that the compiler sees at the target. Our report
 * says more, so it comes first; glibc's check still protects what is not in the heap. */
OWN(void *, __memcpy_chk, (void *p, const void *q, size_t n, size_t room), (FITS(p, n), copy_apart(p, q, n, call)))
OWN(void *, __mempcpy_chk, (void *p, const void *q, size_t n, size_t room), (FITS(p, n), (char *)copy_apart(p, q, n, call) + n))
OWN(void *, __memmove_chk, (void *p, const void *q, size_t n, size_t room), (FITS(p, n), copy(p, q, n, call)))
OWN(void *, __memset_chk, (void *p, int c, size_t n, size_t room), (FITS(p, n), fill(p, c, n, call)))
OWN(char *, __strcpy_chk, (char *s, const char *t, size_t room), (copy_string(s, t, SIZE_MAX, room, call), s))
OWN(char *, __stpcpy_chk, (char *s, const char *t, size_t room), copy_string(s, t, SIZE_MAX, room, call))
OWN(char *, __strncpy_chk, (char *s, const char *t, size_t n, size_t room), (FITS(s, n), copy_and_pad(s, t, n, call), s))
OWN(char *, __stpncpy_chk, (char *s, const char *t, size_t n, size_t room), (FITS(s, n), copy_and_pad(s, t, n, call)))
OWN(char *, __strcat_chk, (char *s, const char *t, size_t room), append(s, t, SIZE_MAX, room, call))
OWN(char *, __strncat_chk, (char *s, const char *t, size_t n, size_t room), append(s, t, n, room, call))
PRINT(__snprintf_chk, __vsnprintf_chk, (char *s, size_t n, int level, size_t room, const char *f),
      (s, n, level, room, f), PRINT_TO(s, n, f))
PRINT(__sprintf_chk, __vsprintf_chk, (char *s, int level, size_t room, const char *f), (s, level, room, f),
      PRINT_TO(s, SIZE_MAX, f))
PRINT(__printf_chk, __vprintf_chk, (int level, const char *f), (level, f), FORMAT(f))
PRINT(__fprintf_chk, __vfprintf_chk, (FILE *file, int level, const char *f), (file, level, f), FORMAT(f))
PRINT(__dprintf_chk, __vdprintf_chk, (int file, int level, const char *f), (file, level, f), FORMAT(f))
PRINT(__asprintf_chk, __vasprintf_chk, (char **s, int level, const char *f), (s, level, f), FORMAT(f))
CALL(ssize_t, __read_chk, (int file, void *p, size_t n, size_t room), (file, p, n, room), LEND(p, n), RECEIVED(p, n, result))
CALL(char *, __fgets_chk, (char *s, size_t room, int n, FILE *file), (s, room, n, file), 0, result && WROTE_STRING(s))
CALL(int, __open_2, (const char *s, int flags), (s, flags), STRING(s), 0)
CALL(int, __open64_2, (const char *s, int flags), (s, flags), STRING(s), 0)

#endif
/* clang-format on */
