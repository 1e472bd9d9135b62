/* What the Mac tests share. */
#ifndef HELPERS_H
#define HELPERS_H

#include "test.h"

#include <Carbon.h>
#include <octavo-system.h>
#include <string.h>

/* Makes a call, and checks the result code that it stores. */
#define CHECK_RESULT(call, code) (LMSetMemErr(1), (void)(call), CHECK_EQUAL(MemError(), code))

/* Makes a call, and checks that it leaves the result code alone. */
#define CHECK_KEEPS(call) CHECK_RESULT(call, 1)

static inline void set_option(const char *name, const char *value)
{
    CHECK_EQUAL(oct_set_option(name, value), 0);
}

static inline Handle filled_handle(Size size, size_t tag)
{
    Handle handle = NewHandle(size);
    CHECK(handle && *handle);
    test_fill(*handle, (size_t)size, tag);
    return handle;
}

static inline bool is_filled(Handle handle, Size size, size_t tag)
{
    return GetHandleSize(handle) == size && test_is_filled(*handle, (size_t)size, tag);
}

static inline Handle text_handle(const char *text)
{
    Handle handle;
    CHECK_EQUAL(PtrToHand(text, &handle, (long)strlen(text)), noErr);
    return handle;
}

static inline bool holds_text(Handle handle, const char *text)
{
    return GetHandleSize(handle) == (Size)strlen(text) && memcmp(*handle, text, strlen(text)) == 0;
}

/* Makes handles, each filled with its index, until the zone is full. Returns how many. */
static inline size_t fill_zone(Handle *handles, size_t room, Size size)
{
    size_t count = 0;
    while ((handles[count] = NewHandle(size))) {
        test_fill(*handles[count], (size_t)size, count);
        CHECK(++count < room);
    }
    CHECK_EQUAL(MemError(), memFullErr);
    return count;
}

static inline bool is_in_zone(THz zone, const char *start, Size size)
{
    return start >= (Ptr)&zone->heapData && start + size <= zone->bkLim;
}

/* Where memory only grows, a standard zone is made of parts. */
static inline void needs_one_range(const char *reason)
{
    if (!OCT_HAS_PAGING)
        test_unsupported(reason);
}

#endif
