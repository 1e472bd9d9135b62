/* The trace's file. It is opened by name for each window and closed again, as the program may
 * close or reuse any descriptor. */
#include "record.h"
#include "recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    LEAST_GROWTH = 4096,
    MOST_GROWTH = 256 * 1024
};

static char path[PATH_MAX + 16];
static size_t first_path_length;
static long first_process;

/* How every file of this run begins. Version 1 has all that the recorder writes. */
static char heading[128];

bool trace_file_configure(void)
{
    const char *given = secure_getenv(RECORD_PATH_VARIABLE);
    const char *run = secure_getenv(RECORD_RUN_VARIABLE);
    if (!given || !run || strlen(given) >= PATH_MAX)
        return false;
    first_path_length = (size_t)(stpcpy(path, given) - path);
    first_process = strtol(run, NULL, 10);
    snprintf(heading, sizeof heading, "version 1\n# Recorded by octavo run, run %.60s\n", run);
    return true;
}

void trace_complain(const char *cause)
{
    const char *parts[] = {"octavo: recording to ", path, " has stopped: ", cause, "\n"};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        if (write(STDERR_FILENO, parts[i], strlen(parts[i])) < 0)
            return;
}

/* Returns a descriptor, or -1 if the file is not there or not of this run. */
static int reopen(void)
{
    char start[sizeof heading] = "";
    int descriptor = open(path, O_RDWR | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return -1;
    if (read(descriptor, start, strlen(heading)) >= 0 && strcmp(start, heading) == 0)
        return descriptor;
    close(descriptor);
    errno = ESTALE;
    return -1;
}

static bool append(int descriptor, const char *text, size_t length)
{
    for (ssize_t done = 0; length > 0; text += done, length -= (size_t)done)
        if ((done = write(descriptor, text, length)) < 0)
            return false;
    return true;
}

/* After an exec, the process goes on in the file that it had. The launcher has made the first
 * process's file; any other may be left from an earlier run, and still mapped. */
static int open_for_process(struct trace_file *file)
{
    static const char start[] = "trace\n";
    bool is_first = getpid() == first_process;
    path[first_path_length] = '\0';
    if (!is_first)
        snprintf(path + first_path_length, sizeof path - first_path_length, ".%d", getpid());

    int descriptor = reopen();
    bool is_new = descriptor < 0;
    if (is_new && !is_first)
        unlink(path);
    if (is_new)
        descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC | (is_first ? 0 : O_EXCL), 0666);
    if (descriptor < 0)
        return -1;
    bool is_taken = lseek(descriptor, 0, SEEK_END) > 0 && is_new;
    if (is_taken)
        errno = ESTALE;
    if (is_taken || (is_new && !append(descriptor, heading, strlen(heading))) ||
        !append(descriptor, start, sizeof start - 1)) {
        close(descriptor);
        return -1;
    }
    file->window_offset = lseek(descriptor, 0, SEEK_END);
    file->is_open = true;
    return descriptor;
}

/* Leaves `window_offset` at the first unwritten byte. */
static void drop_window(struct trace_file *file)
{
    if (!file->window)
        return;
    munmap(file->window, (size_t)(file->end - file->window));
    file->window_offset += file->next - file->window;
    file->window = file->next = file->end = NULL;
}

/* Writing the newlines also claims the disk space, whose lack would otherwise be a SIGBUS. */
static bool pad(int descriptor, off_t offset, size_t length)
{
    static char newlines[MOST_GROWTH];
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && (rlim_t)offset + length > limit.rlim_cur) {
        errno = EFBIG; /* in place of a SIGXFSZ */
        return false;
    }
    if (newlines[length - 1] != '\n')
        memset(newlines, '\n', length);
    return lseek(descriptor, offset, SEEK_SET) >= 0 && append(descriptor, newlines, length);
}

static bool map_window(struct trace_file *file, int descriptor)
{
    if (file->growth < MOST_GROWTH)
        file->growth = file->growth ? 2 * file->growth : LEAST_GROWTH;
    if (!pad(descriptor, file->window_offset, file->growth))
        return false;
    size_t lead = (size_t)(file->window_offset % getpagesize()), length = lead + file->growth;
    file->window_offset -= (off_t)lead;
    char *window =
        mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, file->window_offset);
    if (window == MAP_FAILED)
        return false;
    madvise(window, length, MADV_DONTFORK);
    file->window = window;
    file->next = window + lead;
    file->end = window + length;
    return true;
}

static void advance(struct trace_file *file)
{
    drop_window(file);
    int descriptor = file->is_open ? reopen() : open_for_process(file);
    file->is_given_up = descriptor < 0 || !map_window(file, descriptor);
    if (file->is_given_up)
        trace_complain(errno == ESTALE ? "the file has been replaced" : strerror(errno));
    if (descriptor >= 0)
        close(descriptor);
}

static void trim(struct trace_file *file)
{
    drop_window(file);
    file->growth = 0;
    int descriptor = file->is_open ? reopen() : -1;
    if (descriptor < 0)
        return;
    file->is_given_up = ftruncate(descriptor, file->window_offset) != 0;
    close(descriptor);
}

static void unnoticed(void (*work)(struct trace_file *), struct trace_file *file)
{
    int error = errno, cancellation = 0;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
    if (!file->is_given_up)
        work(file);
    pthread_setcancelstate(cancellation, NULL);
    errno = error;
}

bool trace_file_advance(struct trace_file *file)
{
    unnoticed(advance, file);
    return !file->is_given_up;
}

void trace_file_trim(struct trace_file *file)
{
    unnoticed(trim, file);
}
