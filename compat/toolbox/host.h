/* The host's files and clocks. Only system/ makes a system call; each file there is compiled on
 * every host, and is empty on those that it is not for. Paths are absolute, in UTF-8 with '/'
 * between their names. Results are the File Manager's. */
#ifndef OCTT_HOST_H
#define OCTT_HOST_H

#include "toolbox.h"

enum {
    PATH_SIZE = 4096,
    MILLION = 1000000
};

typedef char host_path[PATH_SIZE];

/* After a file's path, this names its real resource fork, on a host that has them. */
#define REAL_FORK "/..namedfork/rsrc"

typedef int host_file;
#define NO_FILE (-1)

enum host_kind {
    HOST_NOTHING,
    HOST_FILE,
    HOST_DIRECTORY,
    HOST_OTHER /* a device, a pipe or a broken link */
};

/* Joins two paths or names. Returns false if the result is too long. */
bool octt_join(host_path result, const char *directory, const char *name);

/* From and to a path as the host's own calls take it. An imported one may still be relative.
 * These return false if the result is too long, or there is no such form. */
bool octt_host_import(const char *native, host_path result);
bool octt_host_export(const char *path, char *native, size_t size);

/* The length of the start of `path` that names the highest directory that can hold a file, with the
 * '/' after it. */
size_t octt_host_root_length(const char *path);

enum host_kind octt_host_kind(const char *path);

/* Whether the file may not be written; and whether, besides, no other can be put in its place. */
bool octt_host_is_locked(const char *path);
bool octt_host_can_replace(const char *path);

/* The one path of an existing file, without links. `path` may be relative. */
OSErr octt_host_resolve(const char *path, host_path result);

typedef void name_visitor(const char *name, void *context);

/* Calls `visit` with each name in a directory. */
OSErr octt_host_list(const char *directory, name_visitor *visit, void *context);

/* On a host that may ignore case, calls it with the last name of `path` as that is stored. */
void octt_host_spell(const char *path, name_visitor *visit, void *context);

OSErr octt_host_make_directory(const char *path);
OSErr octt_host_remove(const char *path);

/* The Finder information that the host itself keeps, if it does. */
bool octt_host_finder_info(const char *path, uint8_t info[32]);

/* Folders. The temporary one is new and private; it goes at exit if it is empty. */
OSErr octt_host_temporary_folder(host_path result);
OSErr octt_host_preferences_folder(host_path result);

/* The file whose resources are open from the start, as a native path. Returns whether the user
 * named it. */
bool octt_host_application(host_path result);

/* Open files. Only a regular file opens. */
OSErr octt_host_open(const char *path, bool writing, host_file *file);
OSErr octt_host_create(const char *path, host_file *file);
OSErr octt_host_close(host_file file);
int64_t octt_host_length(host_file file);
OSErr octt_host_set_length(host_file file, int64_t length);

/* These store the bytes moved in *count, on an error too. A short read gives eofErr. */
OSErr octt_host_read(host_file file, int64_t offset, void *buffer, size_t *count);
OSErr octt_host_write(host_file file, int64_t offset, const void *buffer, size_t *count);

/* Keeps other writers out, in this process and others, until the file is closed. Gives opWrErr if
 * there is one, or if `path` no longer names this file. */
OSErr octt_host_exclude(host_file file, const char *path, bool is_shared);

/* A new file that is to take an old one's place in one step. */
struct draft {
    host_path path;
    host_file file;
};

OSErr octt_host_begin_draft(const char *target, struct draft *draft);

/* If `result` is noErr, puts the draft on the disk and then in the target's place, and leaves
 * draft->file open and excluding other writers. Otherwise, or on failure, removes it. */
OSErr octt_host_end_draft(const char *target, struct draft *draft, OSErr result);

static inline OSErr read_exactly(host_file file, int64_t offset, void *buffer, size_t count)
{
    return octt_host_read(file, offset, buffer, &count);
}

static inline OSErr write_exactly(host_file file, int64_t offset, const void *buffer, size_t count)
{
    return octt_host_write(file, offset, buffer, &count);
}

OSErr octt_host_copy(host_file source, int64_t from, host_file target, int64_t to, int64_t count);

/* A clock that never goes back. A sleep may end early. */
uint64_t octt_host_microseconds(void);
void octt_host_sleep(uint64_t microseconds);

/* The seconds from the start of 1970 to what a clock on the wall shows. */
int64_t octt_host_local_time(void);

#endif
