/* Checking a range that a call is about to read or write. Nothing here locks unless it reports. */
#ifndef OCT_CHECK_ACCESS_H
#define OCT_CHECK_ACCESS_H

#include "checked.h"
#include "os/os.h"
#include "view.h"

#include <string.h>

enum access {
    ACCESS_WOULD_READ,
    ACCESS_WOULD_WRITE,
    ACCESS_READ,
    ACCESS_WROTE
};

size_t oct_access_room_slow(const void *address);

/* The offset of `address` in its block of a class. */
ALWAYS_INLINE size_t offset_in_class(const void *address, unsigned shift)
{
    return offset_in(address, SEGMENT_SIZE) - (block_index(address, shift) << shift);
}

/* Serves the commonest sort of padded block: a plain one with no special alignment. A segment of
 * those has a hint in the map, which is the address of its shadow records plus its class. Any other
 * segment's hint is the start of a large block that was once found there, or 0. */
ALWAYS_INLINE ptrdiff_t room_in_plain_padded(const char *hint, const void *address)
{
    unsigned shift = (unsigned)offset_in(hint, GRANULE);
    const struct padded_shadow *padded =
        shift ? (const struct padded_shadow *)(const void *)(hint - shift) +
                    block_index(address, shift)
              : &span_at(hint)->padded;
    size_t offset = shift ? offset_in_class(address, shift) : distance(hint, address);

    if (UNLIKELY(live_size(load_relaxed(padded->shadow.bits)) != 0 || padded->front != MIN_SHIFT ||
                 (ptrdiff_t)offset < (ptrdiff_t)FRONT_RED_ZONE))
        return -1;
    return (ptrdiff_t)(padded->size + FRONT_RED_ZONE - offset);
}

/* The bytes that may be touched from `address` on, or PTRDIFF_MAX far from the heap. A negative
 * number proves nothing. */
ALWAYS_INLINE ptrdiff_t access_room_fast(const void *address)
{
    uintptr_t array = shadow_array_at(address);

    if (LIKELY(array))
        return live_size(load_relaxed(slot_shadow(array, address)->bits)) -
               (ptrdiff_t)offset_in_class(address, shadow_array_shift(array));
    if (!has_table(address))
        return PTRDIFF_MAX;

    const char *hint = load_relaxed(LEAF_ENTRY(padded_hints, address, SEGMENT_SIZE));
    return LIKELY(hint) ? room_in_plain_padded(hint, address) : -1;
}

/* True if the access is plainly good. False proves nothing. */
ALWAYS_INLINE bool access_is_plain(const void *address, size_t size)
{
    return LIKELY((ptrdiff_t)size >= 0) && LIKELY((ptrdiff_t)size <= access_room_fast(address));
}

/* The bytes that may be touched from `address` on; SIZE_MAX outside our blocks and their red zones.
 */
static inline size_t access_room(const void *address)
{
    ptrdiff_t room = access_room_fast(address);

    if (room < 0)
        return shadow_array_at(address) ? 0 : oct_access_room_slow(address);
    return room == PTRDIFF_MAX ? SIZE_MAX : (size_t)room;
}

/* Looks closely, and reports a bad access. Returns whether it is good.
 * `zone` is as for oct_block_lock. */
bool oct_access_examine(oct_zone *zone, const void *address, size_t size, enum access access,
                        struct call call);

ALWAYS_INLINE bool access_check(const void *address, size_t size, enum access access,
                                struct call call)
{
    return access_is_plain(address, size) || oct_access_examine(NULL, address, size, access, call);
}

/* The same for a string, of which at most `limit` bytes are read. One outside the heap is left
 * unread, since its address may be wild. */
static inline bool access_check_string(const char *string, size_t limit, enum access access,
                                       struct call call)
{
    size_t room = access_room(string);

    return room >= limit || LIKELY(strnlen(string, room) < room) ||
           oct_access_examine(NULL, string, room + 1, access, call);
}

/* Reports a memcpy whose ranges overlap, if they are in a block. */
void oct_access_overlaps(const void *to, const void *from, size_t size, struct call call);

#endif
