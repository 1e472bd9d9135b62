/* The Mac's calls, in the shape of malloc and free. */
#ifndef BENCH_MAC_CALLS_H
#define BENCH_MAC_CALLS_H

#include <MacMemory.h>
#include <stddef.h>

static inline void *make_pointer(size_t size)
{
    return NewPtr((Size)size);
}

static inline void drop_pointer(void *pointer)
{
    DisposePtr(pointer);
}

static inline void *make_handle(size_t size)
{
    return NewHandle((Size)size);
}

static inline void drop_handle(void *handle)
{
    DisposeHandle(handle);
}

#endif
