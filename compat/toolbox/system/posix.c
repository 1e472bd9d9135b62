/* The host, on every system but Windows. */
#ifndef _WIN32
#include "posix.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static OSErr last_error(void)
{
    switch (errno) {
    case ENOENT:
    case ENOTDIR:
    case EISDIR:
    case ELOOP:
        return fnfErr;
    case EEXIST:
        return dupFNErr;
    case EACCES:
    case EPERM:
    case ETXTBSY:
        return permErr;
    case EROFS:
        return vLckdErr;
    case ENOSPC:
    case EDQUOT:
    case EFBIG:
        return dskFulErr;
    case EMFILE:
    case ENFILE:
        return tmfoErr;
    case ENAMETOOLONG:
    case EILSEQ:
        return bdNamErr;
    case ENOTEMPTY:
    case EBUSY:
        return fBsyErr;
    case ENOMEM:
        return memFullErr;
    default:
        return ioErr;
    }
}

static OSErr result_of(int status)
{
    if (status < 0)
        return last_error();
    return noErr;
}

/* ---- Names ---- */

bool octt_host_import(const char *native, host_path result)
{
    return snprintf(result, PATH_SIZE, "%s", native) < PATH_SIZE - 1;
}

bool octt_host_export(const char *path, char *native, size_t size)
{
    if (strlen(path) >= size)
        return false;
    memcpy(native, path, strlen(path) + 1);
    return true;
}

size_t octt_host_root_length(const char *path)
{
    (void)path;
    return 1;
}

/* The file itself, if `path` names its real fork. Returns whether it does. */
static bool strip_real_fork(const char *path, host_path file)
{
    size_t length = strlen(path), suffix = strlen(REAL_FORK);
    bool is_fork = length > suffix && strcmp(path + length - suffix, REAL_FORK) == 0;
    snprintf(file, PATH_SIZE, "%.*s", (int)(is_fork ? length - suffix : length), path);
    return is_fork;
}

static void parent_of(const char *path, host_path parent)
{
    strip_real_fork(path, parent);
    strrchr(parent, '/')[1] = '\0';
}

enum host_kind octt_host_kind(const char *path)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return HOST_NOTHING;
    if (S_ISLNK(status.st_mode) && stat(path, &status) != 0)
        return HOST_OTHER;
    if (S_ISREG(status.st_mode))
        return HOST_FILE;
    return S_ISDIR(status.st_mode) ? HOST_DIRECTORY : HOST_OTHER;
}

/* A file that nobody may write is locked for root too. */
bool octt_host_is_locked(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && (!(status.st_mode & 0222) || access(path, W_OK) != 0);
}

bool octt_host_can_replace(const char *path)
{
    host_path parent;
    parent_of(path, parent);
    return !octt_host_is_locked(path) && !octt_host_is_locked(parent);
}

OSErr octt_host_resolve(const char *path, host_path result)
{
    host_path file;
    bool is_fork = strip_real_fork(path, file);
    if (!realpath(file, result))
        return last_error();
    return !is_fork || octt_join(result, result, &REAL_FORK[1]) ? noErr : bdNamErr;
}

OSErr octt_host_list(const char *directory, name_visitor *visit, void *context)
{
    DIR *stream = opendir(directory);
    if (!stream)
        return last_error();
    for (const struct dirent *entry; (entry = readdir(stream));)
        visit(entry->d_name, context);
    closedir(stream);
    return noErr;
}

OSErr octt_host_make_directory(const char *path)
{
    return result_of(mkdir(path, 0777));
}

OSErr octt_host_remove(const char *path)
{
    return result_of(remove(path));
}

/* ---- Folders ---- */

/* A set-id program does not let its caller choose its files. */
static const char *setting(const char *name)
{
    const char *value = getuid() == geteuid() && getgid() == getegid() ? getenv(name) : NULL;
    return value && *value ? value : NULL;
}

static host_path temporary_folder;
static pid_t temporary_folder_maker;

OSErr octt_host_temporary_folder(host_path result)
{
    if (octt_host_kind(temporary_folder) != HOST_DIRECTORY) {
        const char *parent = setting("TMPDIR");
        if (!octt_join(result, parent ? parent : "/tmp", "octavo-XXXXXX"))
            return bdNamErr;
        if (!mkdtemp(result) || !realpath(result, temporary_folder))
            return last_error();
        temporary_folder_maker = getpid();
    }
    memcpy(result, temporary_folder, PATH_SIZE);
    return noErr;
}

static void remove_temporary_folder(void)
{
    if (temporary_folder_maker == getpid())
        rmdir(temporary_folder);
}
OCT_AT_EXIT(remove_temporary_folder, 200)

OSErr octt_host_preferences_folder(host_path result)
{
    const char *chosen = setting("XDG_CONFIG_HOME"), *home = setting("HOME");
    if (chosen)
        return snprintf(result, PATH_SIZE, "%s", chosen) < PATH_SIZE ? noErr : bdNamErr;
    return home && octt_join(result, home, octt_posix_preferences) ? noErr : fnfErr;
}

bool octt_host_application(host_path result)
{
    const char *chosen = setting("OCTAVO_RESOURCES");
    if (chosen)
        snprintf(result, PATH_SIZE, "%s", chosen);
    else
        octt_posix_program(result);
    return chosen;
}

/* ---- Open files ---- */

/* O_NONBLOCK keeps a pipe from holding up the open, and means nothing to a regular file. */
OSErr octt_host_open(const char *path, bool writing, host_file *file)
{
    struct stat status;
    *file = open(path, (writing ? O_RDWR : O_RDONLY) | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (*file < 0)
        return last_error();
    if (fstat(*file, &status) == 0 && S_ISREG(status.st_mode))
        return noErr;
    close(*file);
    *file = NO_FILE;
    return fnfErr;
}

OSErr octt_host_create(const char *path, host_file *file)
{
    *file = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    return result_of(*file);
}

OSErr octt_host_close(host_file file)
{
    return result_of(file == NO_FILE ? 0 : close(file));
}

int64_t octt_host_length(host_file file)
{
    struct stat status;
    return fstat(file, &status) == 0 ? status.st_size : 0;
}

OSErr octt_host_set_length(host_file file, int64_t length)
{
    return result_of(ftruncate(file, length));
}

OSErr octt_host_read(host_file file, int64_t offset, void *buffer, size_t *count)
{
    size_t wanted = *count;
    for (*count = 0; *count < wanted;) {
        ssize_t got =
            pread(file, (char *)buffer + *count, wanted - *count, offset + (int64_t)*count);
        if (got == 0)
            return eofErr;
        if (got > 0)
            *count += (size_t)got;
        else if (errno != EINTR)
            return last_error();
    }
    return noErr;
}

OSErr octt_host_write(host_file file, int64_t offset, const void *buffer, size_t *count)
{
    size_t wanted = *count;
    for (*count = 0; *count < wanted;) {
        ssize_t put =
            pwrite(file, (const char *)buffer + *count, wanted - *count, offset + (int64_t)*count);
        if (put >= 0)
            *count += (size_t)put;
        else if (errno != EINTR)
            return last_error();
    }
    return noErr;
}

/* On a file system without locks, nobody is kept out. */
OSErr octt_host_exclude(host_file file, const char *path, bool is_shared)
{
    struct stat opened, named;
    if (flock(file, (is_shared ? LOCK_SH : LOCK_EX) | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return opWrErr;
    if (fstat(file, &opened) != 0 || stat(path, &named) != 0)
        return last_error();
    return opened.st_dev == named.st_dev && opened.st_ino == named.st_ino ? noErr : opWrErr;
}

/* ---- Drafts ---- */

/* A real fork cannot be renamed, so its draft is the fork of a copy of the whole file. */
static OSErr draft_real_fork(const char *original, struct draft *draft)
{
    host_path fork;
    host_file source;
    OSErr result = octt_host_open(original, false, &source);
    if (result == noErr)
        result = octt_host_copy(source, 0, draft->file, 0, octt_host_length(source));
    octt_host_close(source);
    if (result == noErr)
        result = result_of(fsync(draft->file));
    if (result != noErr)
        return result;
    if (!octt_join(fork, draft->path, &REAL_FORK[1]))
        return bdNamErr;
    close(draft->file);
    draft->file = open(fork, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    return result_of(draft->file);
}

OSErr octt_host_begin_draft(const char *target, struct draft *draft)
{
    host_path original;
    struct stat status;
    bool is_fork = strip_real_fork(target, original);
    parent_of(target, draft->path);
    if (!octt_join(draft->path, draft->path, ".octavo-XXXXXX"))
        return bdNamErr;
    if (stat(original, &status) != 0 || (draft->file = mkostemp(draft->path, O_CLOEXEC)) < 0)
        return last_error();

    /* Only root may give a file away. A group that has to change gets no more than others do. */
    if (fchown(draft->file, status.st_uid, status.st_gid) != 0 &&
        fchown(draft->file, (uid_t)-1, status.st_gid) != 0)
        status.st_mode &= (mode_t)~S_IRWXG | (status.st_mode & S_IRWXO) << 3;
    fchmod(draft->file, status.st_mode & 0777);
    octt_posix_copy_attributes(original, draft->path);
    OSErr result = noErr;
    if (is_fork && (result = draft_real_fork(original, draft)) != noErr)
        octt_host_end_draft(target, draft, result);
    return result;
}

/* Emscripten 3.1 keeps a file that another is renamed over, and finds it again once that one is
 * removed. Its files are in memory, where nothing can come between two steps. */
static int rename_over(const char *from, const char *to)
{
    if (OCT_OS_WASM)
        unlink(to);
    return rename(from, to);
}

OSErr octt_host_end_draft(const char *target, struct draft *draft, OSErr result)
{
    host_path path;
    strip_real_fork(target, path);
    if (result == noErr)
        result = result_of(fsync(draft->file));
    if (result == noErr) {
        flock(draft->file, LOCK_EX | LOCK_NB);
        result = result_of(rename_over(draft->path, path));
    }
    if (result != noErr) {
        octt_host_close(draft->file);
        unlink(draft->path);
        return result;
    }

    /* The new name reaches the disk too, where directories can be synced. */
    parent_of(target, path);
    host_file directory = open(path, O_RDONLY | O_CLOEXEC);
    fsync(directory);
    octt_host_close(directory);
    return noErr;
}

/* ---- Time ---- */

uint64_t octt_host_microseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * MILLION + (uint64_t)now.tv_nsec / 1000;
}

void octt_host_sleep(uint64_t microseconds)
{
    nanosleep(&(struct timespec){.tv_sec = (time_t)(microseconds / MILLION),
                                 .tv_nsec = (long)(microseconds % MILLION * 1000)},
              NULL);
}

int64_t octt_host_local_time(void)
{
    time_t now = time(NULL);
    struct tm local;
    tzset();
    localtime_r(&now, &local);
    return (int64_t)now + local.tm_gmtoff;
}

/* ---- The library's lock ---- */

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local unsigned depth;

/* This lock comes before the Memory Manager's, so its handlers must be the later ones. A
 * constructor would run too early in a static link. */
static void hold_across_fork(void)
{
    static struct oct_fork_handlers handlers = {octt_lock, octt_unlock, octt_unlock, NULL};
    oct_at_fork(&handlers);
}

void octt_lock(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, hold_across_fork);
    if (depth++ == 0)
        pthread_mutex_lock(&mutex);
}

void octt_unlock(void)
{
    if (--depth == 0)
        pthread_mutex_unlock(&mutex);
}
#endif
