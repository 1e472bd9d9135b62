/* Checking a range that a call is about to read or write. Nothing here locks unless it reports. */
#ifndef OCT_CHECK_ACCESS_H
#define OCT_CHECK_ACCESS_H

#include "checked.h"
#include "view.h"

enum access {
    ACCESS_WOULD_READ,
    ACCESS_WOULD_WRITE,
    ACCESS_WROTE
};

size_t oct_access_room_slowly(const void *address);

/* Negative if the slot is not live, or `address` is past its block. */
ALWAYS_INLINE ptrdiff_t room_in_slot(uintptr_t sheet, const void *address)
{
    return live_size(PEEK(sheet_stamp(sheet, address)->bits)) -
           (ptrdiff_t)offset_in(address, class_size(sheet_shift(sheet)));
}

ALWAYS_INLINE bool is_far_from_heap(const void *address)
{
    return !PEEK(LEAF_ENTRY(tables, address, TABLE_SIZE));
}

/* The room in the commonest sort of frame: a plain one with no special alignment. 0 proves nothing.
 * A segment's hint is the start of a large block that was once found there. */
ALWAYS_INLINE size_t room_in_plain_frame(const void *address)
{
    unsigned kind = kind_at(address);
    const struct entry *entry;
    const char *base;

    if (is_class(kind)) {
        base = align_down(address, class_size(kind));
        entry = (const struct entry *)span_at(address)->checks + block_index(address, kind);
    } else {
        base = PEEK(LEAF_ENTRY(frame_hints, address, SEGMENT_SIZE));
        if (!base)
            return 0;
        entry = &span_at(base)->entry;
    }
    if (live_size(PEEK(entry->stamp.bits)) != 0 || entry->front != MIN_SHIFT)
        return 0;
    return excess((size_t)entry->size, distance(base + FRONT_GUARD, address));
}

/* True if the access is plainly good. False proves nothing. */
ALWAYS_INLINE bool access_is_plain(const void *address, size_t size)
{
    uintptr_t sheet = sheet_at(address);

    if (!sheet)
        return is_far_from_heap(address) || size <= room_in_plain_frame(address);

    ptrdiff_t room = room_in_slot(sheet, address);
    return room >= 0 && size <= (size_t)room;
}

/* The bytes that may be touched from `address` on; SIZE_MAX outside our blocks and their guards. */
static inline size_t access_room(const void *address)
{
    uintptr_t sheet = sheet_at(address);

    if (sheet)
        return room_in_slot(sheet, address) < 0 ? 0 : (size_t)room_in_slot(sheet, address);
    if (is_far_from_heap(address))
        return SIZE_MAX;

    size_t room = room_in_plain_frame(address);
    return room > 0 ? room : oct_access_room_slowly(address);
}

/* Looks closely, and reports a bad access once for each call site. Returns whether it is good.
 * `zone` is as for oct_block_lock. */
bool oct_access_examine(oct_zone *zone, const void *address, size_t size, enum access access,
                        struct call call);

ALWAYS_INLINE bool access_check(const void *address, size_t size, enum access access,
                                struct call call)
{
    return LIKELY(size <= access_room(address)) ||
           oct_access_examine(NULL, address, size, access, call);
}

#endif
