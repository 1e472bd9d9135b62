/* Open forks, and their reference numbers. */
#include "fork.h"

#include "index.h"

#include <stdio.h>

enum {
    READ_AHEAD_SIZE = 4096,
    SMALL_READ = READ_AHEAD_SIZE / 4,
    FIRST_NUMBER = 2 /* to the Resource Manager, 0 is the System file and 1 the ROM */
};

static struct list forks; /* by number, with NULL for a free one */

/* Goes up with every change to any fork, as a file may be open under several numbers and names. */
static uint64_t version = 1;

struct fork *octt_fork(short number)
{
    size_t slot = (size_t)(number - FIRST_NUMBER);
    return slot < forks.count ? forks.items[slot] : NULL;
}

bool octt_is_open(const char *path)
{
    for (size_t i = 0; i < forks.count; i++) {
        const struct fork *fork = forks.items[i];
        if (fork && (strcmp(fork->path, path) == 0 ||
                     (fork->claim && strcmp(fork->claim->path, path) == 0)))
            return true;
    }
    return false;
}

static OSErr give_number(struct fork *fork)
{
    size_t slot = 0;
    while (slot < forks.count && forks.items[slot])
        slot++;
    if (slot + FIRST_NUMBER > INT16_MAX)
        return tmfoErr;
    if (!octt_reserve_item(&forks))
        return memFullErr;
    forks.count += slot == forks.count;
    forks.items[slot] = fork;
    fork->number = (short)(slot + FIRST_NUMBER);
    return noErr;
}

static void discard(struct fork *fork)
{
    if (fork->number)
        forks.items[fork->number - FIRST_NUMBER] = NULL;
    if (fork->claim)
        octt_release(fork->claim, fork->part);
    octt_host_close(fork->file);
    oct_free(fork->bytes);
    oct_free(fork->ahead.bytes);
    oct_free(fork);
}

/* A file that is only a sidecar has an empty data fork, which a writer makes real. */
static OSErr open_plain(struct fork *fork)
{
    host_file file;
    OSErr result = octt_host_open(fork->path, fork->is_writable, &file);
    if (result == fnfErr && !fork->is_writable)
        return noErr;
    if (result == fnfErr)
        result = octt_host_create(fork->path, &file);
    if (result == noErr && fork->is_writable)
        result = octt_host_exclude(file, fork->path, fork->is_shared);
    octt_host_close(result == noErr ? fork->file : file);
    if (result == noErr)
        fork->file = file;
    return result;
}

/* Reads from the container as it is now. */
static OSErr follow_claim(struct fork *fork)
{
    struct container container;
    OSErr result = octt_open_container(fork->claim->path, fork->claim->presumed, &container);
    if (result != noErr)
        return result;
    octt_host_close(fork->file);
    oct_free(fork->bytes);
    fork->file = container.file;
    fork->extent = container.parts[fork->part];
    fork->bytes = NULL;
    fork->capacity = 0;
    fork->is_changed = false;
    return noErr;
}

/* The host's lock would tell too, if it has locks. Emscripten has none. */
static bool has_rival_writer(const struct fork *fork)
{
    for (size_t i = 0; i < forks.count; i++) {
        const struct fork *other = forks.items[i];
        if (other && other->is_plain && other->is_writable &&
            !(other->is_shared && fork->is_shared) && strcmp(other->path, fork->path) == 0)
            return true;
    }
    return false;
}

static OSErr open_for_writing(struct fork *fork, struct holder *holder)
{
    static const uint8_t no_info[FINFO_SIZE];
    if (!fork->is_plain && holder->path[0] && !holder->container.is_writable)
        return wrPermErr;
    if (octt_host_is_locked(fork->path))
        return permErr;
    if (fork->is_plain && has_rival_writer(fork))
        return opWrErr;
    if (fork->is_plain)
        return open_plain(fork);

    OSErr result = noErr;
    if (!holder->path[0])
        result = octt_make_holder(fork->path, no_info, holder);
    if (result == noErr)
        result = octt_claim(holder, fork->part, &fork->claim);
    /* Another process may have replaced it before the claim. */
    if (result == noErr)
        result = follow_claim(fork);
    return result;
}

static OSErr open_for_reading(struct fork *fork, struct holder *holder)
{
    if (fork->is_plain)
        return open_plain(fork);
    fork->extent = holder->container.parts[fork->part];
    if (holder->container.format == BINHEX)
        return octt_decode_binhex(&holder->container, fork->part, &fork->bytes);
    fork->file = holder->container.file;
    holder->container.file = NO_FILE;
    return noErr;
}

static OSErr open_as_permitted(struct fork *fork, struct holder *holder, int permission)
{
    if (permission < fsCurPerm || permission > fsRdWrShPerm)
        return paramErr;
    if (holder->container.is_damaged)
        return ioErr;
    if (permission != fsRdPerm) {
        fork->is_writable = true;
        OSErr result = open_for_writing(fork, holder);
        bool is_refused = result == permErr || result == vLckdErr || result == opWrErr;
        if (result != wrPermErr && !(is_refused && permission == fsCurPerm))
            return result;
        fork->is_writable = false;
    }
    return open_for_reading(fork, holder);
}

OSErr octt_open_fork(const char *path, struct holder *holder, enum part part, int permission,
                     struct fork **fork)
{
    size_t size = strlen(path) + 1;
    struct fork *opened = oct_malloc(sizeof *opened + size);
    OSErr result = memFullErr;
    if (opened) {
        *opened = (struct fork){.part = part,
                                .is_plain = part == DATA_FORK && !holder->path[0],
                                .is_shared = permission == fsRdWrShPerm,
                                .file = NO_FILE};
        memcpy(opened->path, path, size);
        result = open_as_permitted(opened, holder, permission);
        if (result == noErr)
            result = give_number(opened);
        if (result == noErr)
            *fork = opened;
        else
            discard(opened);
    }
    octt_host_close(holder->container.file);
    return result;
}

int64_t octt_fork_length(const struct fork *fork)
{
    return fork->is_plain ? octt_host_length(fork->file) : fork->extent.length;
}

OSErr octt_read_fork(const struct fork *fork, int64_t offset, void *buffer, size_t *count)
{
    if (fork->is_plain && fork->file != NO_FILE)
        return octt_host_read(fork->file, offset, buffer, count);
    size_t wanted = *count;
    *count = offset < fork->extent.length ? at_most(fork->extent.length - offset, wanted) : 0;
    OSErr result = noErr;
    if (!fork->bytes)
        result = octt_host_read(fork->file, fork->extent.start + offset, buffer, count);
    else if (*count > 0)
        memcpy(buffer, fork->bytes + offset, *count);
    if (result == noErr && *count < wanted)
        return eofErr;
    return result;
}

/* Only a second small read in a row fills the buffer, so that scattered reads cost no more. */
static bool is_read_ahead(struct fork *fork, size_t count)
{
    struct read_ahead *ahead = &fork->ahead;
    int64_t offset = fork->mark - ahead->extent.start;
    if (ahead->version != version || count > SMALL_READ || fork->bytes || fork->is_shared)
        return false;
    if (is_within(offset, (int64_t)count, ahead->extent.length))
        return true;

    size_t filled = READ_AHEAD_SIZE;
    if (!ahead->bytes && !(ahead->bytes = oct_malloc(READ_AHEAD_SIZE)))
        return false;
    octt_read_fork(fork, fork->mark, ahead->bytes, &filled);
    ahead->extent = (struct extent){fork->mark, (int64_t)filled};
    return count <= filled;
}

/* An error, or the end of the fork, is always met by a read of its own. */
OSErr octt_read_at_mark(struct fork *fork, void *buffer, size_t *count)
{
    struct read_ahead *ahead = &fork->ahead;
    if (is_read_ahead(fork, *count)) {
        memcpy(buffer, ahead->bytes + (fork->mark - ahead->extent.start), *count);
        return noErr;
    }
    ahead->extent.length = 0;
    ahead->version = *count <= SMALL_READ ? version : 0;
    return octt_read_fork(fork, fork->mark, buffer, count);
}

void octt_set_mark(struct fork *fork, int64_t mark)
{
    fork->mark = mark;
    fork->ahead.version = 0;
}

static OSErr resize_in_memory(struct fork *fork, int64_t length)
{
    if (length > maxSize)
        return dskFulErr;
    size_t size = (size_t)length, kept = at_most(fork->extent.length, size);
    if (!fork->bytes || size > fork->capacity) {
        size_t capacity = size + size / 2 + 1;
        uint8_t *bytes = oct_realloc(fork->bytes, capacity);
        if (!bytes)
            return memFullErr;
        if (!fork->bytes && read_exactly(fork->file, fork->extent.start, bytes, kept) != noErr) {
            oct_free(bytes);
            return ioErr;
        }
        fork->bytes = bytes;
        fork->capacity = capacity;
    }
    memset(fork->bytes + kept, 0, size - kept);
    fork->extent.length = length;
    fork->is_changed = true;
    return noErr;
}

OSErr octt_set_fork_length(struct fork *fork, int64_t length)
{
    version++;
    if (fork->is_plain)
        return octt_host_set_length(fork->file, length);
    return resize_in_memory(fork, length);
}

OSErr octt_write_fork(struct fork *fork, int64_t offset, const void *buffer, size_t *count)
{
    version++;
    if (fork->is_plain)
        return octt_host_write(fork->file, offset, buffer, count);
    int64_t end = offset + (int64_t)at_most((int64_t)*count, (size_t)maxSize + 1);
    OSErr result = resize_in_memory(fork, end > fork->extent.length ? end : fork->extent.length);
    if (result == noErr)
        memcpy(fork->bytes + offset, buffer, *count);
    else
        *count = 0;
    return result;
}

/* A real fork is replaced together with its file, and the open data forks must go over to that. */
static OSErr follow_real_fork(const struct fork *replaced)
{
    OSErr result = noErr;
    for (size_t i = 0; i < forks.count && result == noErr; i++) {
        struct fork *fork = forks.items[i];
        if (fork && fork->is_plain && strcmp(fork->path, replaced->path) == 0)
            result = open_plain(fork);
    }
    return result;
}

OSErr octt_replace_fork(struct fork *fork, const uint8_t *bytes, size_t count)
{
    version++;
    OSErr result = octt_replace(fork->claim, fork->part, bytes, count);
    if (result == noErr && strstr(fork->claim->path, REAL_FORK))
        result = follow_real_fork(fork);
    if (result == noErr)
        result = follow_claim(fork);
    return result;
}

static OSErr flush(struct fork *fork)
{
    if (!fork || !fork->is_changed)
        return noErr;
    return octt_replace_fork(fork, fork->bytes, (size_t)fork->extent.length);
}

OSErr octt_flush_forks(void)
{
    OSErr first_error = noErr;
    for (size_t i = 0; i < forks.count; i++) {
        OSErr result = flush(forks.items[i]);
        if (first_error == noErr)
            first_error = result;
    }
    return first_error;
}

/* A network file system may report a failed write only on closing. */
OSErr octt_close_fork(struct fork *fork)
{
    OSErr result = flush(fork);
    if (fork->is_plain) {
        result = octt_host_close(fork->file);
        fork->file = NO_FILE;
    }
    discard(fork);
    return result;
}

void octt_report_loss(const struct fork *fork, OSErr result)
{
    host_path native;
    if (result != noErr)
        fprintf(stderr, "octavo: cannot save the changes to %s at exit (error %d)\n",
                octt_host_export(fork->path, native, sizeof native) ? native : fork->path, result);
}

static void flush_at_exit(void)
{
    octt_lock();
    for (size_t i = 0; i < forks.count; i++)
        octt_report_loss(forks.items[i], flush(forks.items[i]));
    octt_unlock();
}
OCT_AT_EXIT(flush_at_exit, 201)
