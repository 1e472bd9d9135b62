/* The calls that copy into handles. All come down to replacing a range of a block. */
#include "handle.h"
#include "move.h"

/* Bytes to copy. If they are in a handle's block, they are followed wherever that moves. */
struct source {
    struct handle owner;
    uintptr_t place; /* an offset into the owner's block, or else an address */
    size_t count;
    bool overreads;
};

static const char *bytes_of(const struct source *source)
{
    const struct master *owner = source->owner.master;
    return (const char *)((owner ? (uintptr_t)owner->data : 0) + source->place);
}

static struct source contents_of(struct handle handle)
{
    return (struct source){.owner = handle, .count = handle.master->size};
}

static OSErr find_source(const void *address, long count, const char *call, struct source *source)
{
    *source = (struct source){.place = (uintptr_t)address, .count = (size_t)count};
    if (source->count > maxSize)
        return memFullErr;
    if (count == 0)
        return noErr;
    if (!address)
        return paramErr;
    source->overreads = !is_in_range(address, source->count, false, call);

    struct heap *heap = octm_heap_of(address);
    struct oct_block block;
    if (heap && oct_zone_block_at(heap->engine, address, &block) &&
        block.family == OCT_FAMILY_HANDLE && master_at(heap, block.tag)->data == block.start) {
        source->owner = (struct handle){heap, master_at(heap, block.tag)};
        source->place -= (uintptr_t)block.start;
    }
    return noErr;
}

/* Replaces `length` bytes at `start` with more bytes, in a block that has already grown. */
static void replace_with_longer(struct master *master, size_t start, size_t length,
                                const struct source *source)
{
    size_t end = start + length, growth = source->count - length;
    move(master->data + end + growth, master->data + end, master->size - growth - end, false);

    /* Source bytes that were in the tail have just moved up with it. */
    size_t unmoved = source->count;
    if (source->owner.master == master && source->place + source->count > end)
        unmoved = source->place < end ? end - source->place : 0;
    const char *bytes = bytes_of(source);
    move(master->data + start, bytes, unmoved, source->overreads);
    if (unmoved < source->count)
        move(master->data + start + unmoved, bytes + unmoved + growth, source->count - unmoved,
             source->overreads);
}

static OSErr replace(struct handle target, size_t start, size_t length, const struct source *source)
{
    struct master *master = target.master;
    size_t size = master->size - length + source->count, end = start + length;
    OSErr result;
    if (source->count > length) {
        result = octm_resize(target, size, source->owner);
        if (result == noErr)
            replace_with_longer(master, start, length, source);
    } else {
        move(master->data + start, bytes_of(source), source->count, source->overreads);
        move(master->data + start + source->count, master->data + end, master->size - end, false);
        result = octm_resize(target, size, NO_HANDLE);
    }
    stir(master, source->owner.master);
    return result;
}

static OSErr copy_to_new_handle(struct heap *heap, const struct source *source, Handle *result)
{
    struct handle copy;
    OSErr error = octm_new_handle(heap, (Size)source->count, false, source->owner, &copy);
    if (error == noErr) {
        move(copy.master->data, bytes_of(source), source->count, source->overreads);
        *result = &copy.master->data;
    }
    stir(copy.master, source->owner.master);
    return error;
}

OSErr HandToHand(Handle *handle)
{
    struct handle original;
    if (!handle)
        return MemErr = nilHandleErr;
    enter(CALLER);
    OSErr result = find_block(*handle, &original);
    if (result == noErr) {
        struct source source = contents_of(original);
        result = copy_to_new_handle(original.heap, &source, handle);
    }
    return leave(result);
}

OSErr PtrToHand(const void *source, Handle *result, long count)
{
    struct source bytes;
    Handle copy = NULL;
    if (!result)
        return MemErr = paramErr;
    enter(CALLER);
    OSErr error = find_source(source, count, "PtrToHand", &bytes);
    if (error == noErr)
        error = copy_to_new_handle(octm_heap(CURRENT_HEAP), &bytes, &copy);
    *result = copy;
    return leave(error);
}

static NOINLINE OSErr copy_into(const void *source, Handle target, long count, bool appending,
                                const void *caller)
{
    struct handle handle;
    struct source bytes;
    enter(caller);
    OSErr result = find_block(target, &handle);
    if (result == noErr)
        result = find_source(source, count, appending ? "PtrAndHand" : "PtrToXHand", &bytes);
    if (result == noErr) {
        size_t kept = appending ? handle.master->size : 0;
        result = replace(handle, kept, handle.master->size - kept, &bytes);
    }
    return leave(result);
}

OSErr PtrToXHand(const void *source, Handle target, long count)
{
    return copy_into(source, target, count, false, CALLER);
}

/* Copies 1 to 16 bytes with no branch on the count, which memcpy would often mispredict. Pieces
 * overlap as need be, and a count below 4 sends the wide ones to a scratch word. */
static inline void copy_short(char *target, const char *source, size_t count)
{
    char scratch[4] = {0};
    size_t mask = -(size_t)(count >= 4), last = (count - 4) & mask;
    size_t second = (size_t)(count >= 8) * 4;
    char *to = (char *)(((uintptr_t)target & mask) | ((uintptr_t)scratch & ~mask));
    const char *from = (char *)(((uintptr_t)source & mask) | ((uintptr_t)scratch & ~mask));
    target[0] = source[0];
    target[count / 2] = source[count / 2];
    target[count - 1] = source[count - 1];
    memmove(to, from, 4);
    memmove(to + second, from + second, 4);
    memmove(to + last - second, from + last - second, 4);
    memmove(to + last, from + last, 4);
}

static inline OSErr append_plainly(char *end, const void *source, size_t count)
{
    if (count - 1 < 16)
        copy_short(end, source, count);
    else
        memmove(end, source, count);
    leave_plainly();
    return MemErr = noErr;
}

static NOINLINE OSErr append(const void *source, Handle target, long count, const void *caller)
{
    /* When there is room, only the target can move, and the source matters only if it is in it. */
    struct master *master = plain_block(target);
    if (master && source && (uintptr_t)source - (uintptr_t)master->data >= master->size &&
        octm_grow_plainly(master, (size_t)count))
        return append_plainly(master->data + master->size - count, source, (size_t)count);
    give_up(master);
    return copy_into(source, target, count, true, caller);
}

OSErr PtrAndHand(const void *source, Handle target, long count)
{
    struct master *master = plain_block(target);
    if (UNLIKELY(!master || !source || !has_room_for(master, (size_t)count))) {
        give_up(master);
        return append(source, target, count, CALLER);
    }
    char *end = master->data + master->size;
    master->size += (uint32_t)count;
    return append_plainly(end, source, (size_t)count);
}

OSErr HandAndHand(Handle source, Handle target)
{
    struct handle from, to;
    enter(CALLER);
    OSErr result = find_block(source, &from);
    if (result == noErr)
        result = find_block(target, &to);
    if (result == noErr) {
        struct source bytes = contents_of(from);
        result = replace(to, to.master->size, 0, &bytes);
    }
    return leave(result);
}

struct range {
    size_t start, length;
};

/* Finds the bytes that Munger is to act on. */
static bool pick_range(const struct master *master, size_t offset, const void *pattern, long length,
                       struct range *range)
{
    const char *rest = master->data + offset;
    size_t left = master->size - offset;
    *range = (struct range){offset, (size_t)length < left ? (size_t)length : left};
    if (!pattern || length <= 0)
        return true;
    if (range->length == 0 || !is_in_range(pattern, range->length, false, "Munger"))
        return false;
    /* A pattern that the end of the block cuts short can match only at the offset itself. */
    const char *match = oct_system_find(rest, left, pattern, range->length);
    if (match)
        range->start += (size_t)(match - rest);
    return match;
}

static OSErr munge(struct handle handle, size_t offset, const void *pattern, long pattern_length,
                   const void *replacement, long replacement_length, long *place)
{
    struct range range;
    struct source source;
    bool found = pick_range(handle.master, offset, pattern, pattern_length, &range);
    if (!found || (!replacement && (pattern || replacement_length != 0))) {
        *place = found ? (long)range.start : -1;
        stir(NULL, handle.master);
        return noErr;
    }
    OSErr result = find_source(replacement, replacement_length, "Munger", &source);
    if (result != noErr)
        return result;
    *place = (long)(range.start + source.count);
    return replace(handle, range.start, range.length, &source);
}

long Munger(Handle handle, long offset, const void *pattern, long pattern_length,
            const void *replacement, long replacement_length)
{
    struct handle found;
    long place = -1;
    enter(CALLER);
    OSErr result = find_block(handle, &found);
    if (result == noErr && (size_t)offset > found.master->size)
        result = paramErr;
    if (result == noErr)
        result = munge(found, (size_t)offset, pattern, pattern_length, replacement,
                       replacement_length, &place);
    leave(result);
    return result == noErr ? place : result;
}
