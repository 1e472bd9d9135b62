/* What all back ends but Linux's share: they do without its special calls, and reach files through
 * libc, which is safe where Octavo is not libc's malloc. */
#include "backend.h"
#include "output.h"

#include <fcntl.h>
#include <unistd.h>

#if OCT_OS_WINDOWS
#define OPEN_FLAGS (O_BINARY | O_NOINHERIT)
#else
#define OPEN_FLAGS (O_CLOEXEC | O_NOCTTY)
#endif

/* ---- What they lack ---- */

void oct_os_populate(void *start, size_t size)
{
    (void)start, (void)size;
}

bool oct_os_advise_huge(void *start, size_t size, bool huge)
{
    (void)start, (void)size, (void)huge;
    return false;
}

bool oct_os_word_is_set(const void *address)
{
    (void)address;
    return false;
}

bool oct_os_mark_guard(void *start, size_t size, bool closed)
{
    (void)start, (void)size, (void)closed;
    return false;
}

bool oct_os_is_locked(void)
{
    return !OCT_HAS_PAGING;
}

void oct_os_probe_locking(void *untouched)
{
    (void)untouched;
}

void oct_os_populate_if_locked(const void *start, size_t size)
{
    (void)start, (void)size;
}

void oct_os_forget_locking(void)
{
}

struct thread_id oct_os_thread_id(void)
{
    return (struct thread_id){0};
}

bool oct_os_thread_has_ended(struct thread_id id)
{
    (void)id;
    return false;
}

/* This is for a barrier that has worked and then fails, which only Linux's does. */
void oct_os_wait_for_ticks(void)
{
}

const struct oct_foreign_heap *oct_os_malloc_of(const void *address)
{
    (void)address;
    return NULL;
}

void oct_os_remember_stderr(void)
{
}

void oct_os_copy_stderr_at_exit(void)
{
}

/* ---- Files ---- */

long oct_os_process_id(void)
{
    return getpid();
}

bool oct_os_working_directory(char *to, size_t room)
{
    return KEEPING_ERRNO(getcwd(to, (uint16_t)room) != NULL);
}

static bool write_all(int file, const char *text, size_t length)
{
    while (length > 0) {
        ssize_t written = write(file, text, (unsigned)length);

        if (written <= 0 && (written == 0 || errno != EINTR))
            return false;
        text += written > 0 ? written : 0;
        length -= written > 0 ? (size_t)written : 0;
    }
    return true;
}

bool oct_os_append(const char *path, const char *text, size_t length)
{
    int saved_errno = errno, state = oct_os_hold_cancellation();
    int file = open(path, O_WRONLY | O_APPEND | O_CREAT | OPEN_FLAGS, 0666);

    if (file >= 0) {
        write_all(file, text, length);
        close(file);
    }
    oct_os_restore_cancellation(state);
    errno = saved_errno;
    return file >= 0;
}

void oct_os_write_stderr(const char *text, size_t length)
{
    int state = oct_os_hold_cancellation();
    bool is_written = KEEPING_ERRNO(write_all(STDERR_FILENO, text, length));

    if (OCT_OS_WINDOWS && !is_written)
        oct_os_tell_debugger(text, length);
    oct_os_restore_cancellation(state);
}

static int read_pieces(const char *path, text_taker *take)
{
    int file = open(path, O_RDONLY | OPEN_FLAGS);
    char piece[512];
    ssize_t got;

    if (file < 0)
        return errno;
    do
        got = read(file, piece, sizeof piece);
    while (got < 0 ? errno == EINTR : got > 0 && take(piece, (size_t)got));

    int error = got < 0 ? errno : 0;
    close(file);
    return error;
}

int oct_os_read_file(const char *path, text_taker *take)
{
    return KEEPING_ERRNO(read_pieces(path, take));
}
