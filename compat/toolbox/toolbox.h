/* What every file of the Toolbox library shares. The layers, lowest first:
 *
 *   roman, index, host, system/            MacRoman, a hash table, the host's files
 *   container, apple, macbinary, binhex    the formats that hold forks
 *   volume, sidecar, claim, fork, file     from a Mac name to an open fork
 *   map, map_format, resource, chain       resources
 *   *_calls                                the Mac's calls
 *
 * Records come from oct_malloc, as a program's malloc may stand on NewPtr and so move handles. */
#ifndef OCTT_TOOLBOX_H
#define OCTT_TOOLBOX_H

#pragma GCC visibility push(default)
#include <Carbon.h>
#pragma GCC visibility pop

#include <octavo-system.h>

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* Marks a Mac call. A program's own version wins, so the library itself never calls one. */
#define CALL OCT_WEAK

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* One lock guards all of the library's state. It nests, as a purge may call back into it. */
void octt_lock(void);
void octt_unlock(void);

static inline OSErr unlock_with(OSErr result)
{
    octt_unlock();
    return result;
}

static inline size_t at_most(int64_t count, size_t limit)
{
    return (uint64_t)count < limit ? (size_t)count : limit;
}

/* Whether `count` bytes from `offset` lie within `length`. */
static inline bool is_within(int64_t offset, int64_t count, int64_t length)
{
    return offset >= 0 && count >= 0 && offset <= length && count <= length - offset;
}

/* Locks a block, which another thread's allocation could move or purge, and stores the state to
 * restore. Returns false if the handle is empty. */
static inline bool hold_still(Handle handle, SInt8 *state)
{
    *state = HGetState(handle);
    HLock(handle);
    return *handle != NULL;
}

/* Big-endian numbers, at any alignment. */
static inline uint16_t get16(const uint8_t *bytes)
{
    return (uint16_t)(bytes[0] << 8 | bytes[1]);
}

static inline uint32_t get32(const uint8_t *bytes)
{
    return (uint32_t)get16(bytes) << 16 | get16(bytes + 2);
}

static inline void put16(uint8_t *bytes, size_t value)
{
    bytes[0] = (uint8_t)(value >> 8);
    bytes[1] = (uint8_t)value;
}

static inline void put32(uint8_t *bytes, size_t value)
{
    put16(bytes, value >> 16);
    put16(bytes + 2, value);
}

/* Pascal strings. NULL stands for the empty one. */
static inline size_t length_of(ConstStringPtr string)
{
    return string ? string[0] : 0;
}

static inline void set_string(StringPtr target, const void *text, size_t length)
{
    memmove(target + 1, text, length);
    target[0] = (uint8_t)length;
}

static inline void copy_string(StringPtr target, ConstStringPtr source)
{
    if (source)
        set_string(target, source + 1, source[0]);
    else
        target[0] = 0;
}

#endif
