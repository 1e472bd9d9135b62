/* The File Manager's calls that take a reference number. */
#include "fork.h"

#include <limits.h>

/* Takes the lock, and finds a fork. */
static OSErr enter(short number, bool writing, struct fork **fork)
{
    octt_lock();
    *fork = octt_fork(number);
    if (!*fork)
        return rfNumErr;
    return writing && (!(*fork)->is_writable || (*fork)->is_resource_file) ? wrPermErr : noErr;
}

static OSErr transfer(short number, long *count, void *target, const void *source, bool writing)
{
    struct fork *fork;
    if (!count)
        return paramErr;
    OSErr result = enter(number, writing, &fork);
    if (result == noErr && (*count < 0 || (*count > 0 && !target && !source)))
        result = paramErr;
    size_t size = result == noErr ? (size_t)*count : 0;
    if (size > 0) {
        if (writing)
            result = octt_write_fork(fork, fork->mark, source, &size);
        else
            result = octt_read_at_mark(fork, target, &size);
        fork->mark += (int64_t)size;
    }
    *count = (long)size;
    return unlock_with(result);
}

CALL OSErr FSRead(short refNum, long *count, void *buffer)
{
    return transfer(refNum, count, buffer, NULL, false);
}

CALL OSErr FSWrite(short refNum, long *count, const void *buffer)
{
    return transfer(refNum, count, NULL, buffer, true);
}

/* Where a long has 32 bits, a host file may be too large for it. */
static OSErr store_offset(int64_t offset, long *result)
{
    if (!result)
        return paramErr;
    *result = (long)at_most(offset, LONG_MAX);
    return *result == offset ? noErr : posErr;
}

CALL OSErr GetFPos(short refNum, long *position)
{
    struct fork *fork;
    OSErr result = enter(refNum, false, &fork);
    if (result == noErr)
        result = store_offset(fork->mark, position);
    return unlock_with(result);
}

CALL OSErr GetEOF(short refNum, long *length)
{
    struct fork *fork;
    OSErr result = enter(refNum, false, &fork);
    if (result == noErr)
        result = store_offset(octt_fork_length(fork), length);
    return unlock_with(result);
}

/* A mode's higher bits are hints about caching. */
static OSErr move_mark(struct fork *fork, int mode, int64_t offset)
{
    int64_t length = octt_fork_length(fork);
    const int64_t bases[] = {[fsFromStart] = 0, [fsFromLEOF] = length, [fsFromMark] = fork->mark};
    int64_t base = bases[mode & 3];
    if ((mode & 3) == fsAtMark)
        return noErr;
    if (offset < -base)
        return posErr;
    bool is_past_end = offset > length - base;
    octt_set_mark(fork, is_past_end ? length : base + offset);
    return is_past_end ? eofErr : noErr;
}

CALL OSErr SetFPos(short refNum, short mode, long offset)
{
    struct fork *fork;
    OSErr result = enter(refNum, false, &fork);
    if (result == noErr)
        result = move_mark(fork, mode, offset);
    return unlock_with(result);
}

CALL OSErr SetEOF(short refNum, long length)
{
    struct fork *fork;
    OSErr result = enter(refNum, true, &fork);
    if (result == noErr && length < 0)
        result = paramErr;
    if (result == noErr)
        result = octt_set_fork_length(fork, length);
    if (result == noErr && fork->mark > length)
        fork->mark = length;
    return unlock_with(result);
}

CALL OSErr FSClose(short refNum)
{
    struct fork *fork;
    OSErr result = enter(refNum, false, &fork);
    if (result == noErr && fork->is_resource_file)
        result = fBsyErr;
    if (result == noErr)
        result = octt_close_fork(fork);
    return unlock_with(result);
}

CALL OSErr FlushVol(ConstStr255Param volName, short vRefNum)
{
    if (length_of(volName) == 0 && vRefNum != 0 && vRefNum != VOLUME)
        return nsvErr;
    octt_lock();
    return unlock_with(octt_flush_forks());
}
