/* Open forks, and their reference numbers. */
#ifndef OCTT_FORK_H
#define OCTT_FORK_H

#include "claim.h"

/* Bytes beyond the mark, for a program that reads a field at a time. They count only while
 * `version` is fork.c's. */
struct read_ahead {
    uint8_t *bytes;
    struct extent extent;
    uint64_t version;
};

/* A plain fork is a whole host file, and is written in place. Any other is read from its container
 * until it changes; from then on it is in memory, until a flush replaces the container. */
struct fork {
    short number;
    enum part part;
    bool is_plain, is_writable, is_shared, is_changed;
    bool is_resource_file; /* the Resource Manager alone writes and closes it */
    host_file file;
    struct extent extent; /* if not plain */
    uint8_t *bytes;       /* if in memory */
    size_t capacity;
    struct claim *claim; /* if writable and not plain */
    int64_t mark;
    struct read_ahead ahead;
    char path[]; /* the Mac file's */
};

/* Takes over the holder's file, or closes it. */
OSErr octt_open_fork(const char *path, struct holder *holder, enum part part, int permission,
                     struct fork **fork);

/* Closes it even if it cannot be flushed. */
OSErr octt_close_fork(struct fork *fork);

struct fork *octt_fork(short number);
bool octt_is_open(const char *path);

int64_t octt_fork_length(const struct fork *fork);
OSErr octt_set_fork_length(struct fork *fork, int64_t length);

/* These are as octt_host_read and octt_host_write. */
OSErr octt_read_fork(const struct fork *fork, int64_t offset, void *buffer, size_t *count);
OSErr octt_write_fork(struct fork *fork, int64_t offset, const void *buffer, size_t *count);

/* The same as octt_read_fork at the mark, which it leaves; but it may have read the bytes earlier.
 */
OSErr octt_read_at_mark(struct fork *fork, void *buffer, size_t *count);

/* Sets the mark, and forgets what has been read ahead. */
void octt_set_mark(struct fork *fork, int64_t mark);

/* Gives a writable fork in a container new contents. On failure it still reads as it did. */
OSErr octt_replace_fork(struct fork *fork, const uint8_t *bytes, size_t count);

OSErr octt_flush_forks(void);

/* At exit there is no caller to tell, so the user is told. */
void octt_report_loss(const struct fork *fork, OSErr result);

#endif
