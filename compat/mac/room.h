/* Finding room: the steps that a request goes through when its zone is full. All of these need the
 * lock, and may let go of it for a callback. */
#ifndef OCTM_ROOM_H
#define OCTM_ROOM_H

#include "compact.h"
#include "purge.h"
#include "standard.h"

struct request {
    struct heap *heap;
    size_t size;
    /* Does the job, if the heap has room for it as it is. */
    bool (*attempt)(struct request *request);
    bool clear;
    bool needs_master;    /* it is for a new handle */
    bool empty;           /* which is to have no block */
    Ptr pointer;          /* the pointer block that is to grow, or the new one */
    struct handle target; /* the handle that is to grow or get a block, if any */
    struct handle source; /* a handle that is to be copied from, if any */
};

/* Attempts the request, making room as need be. It fails if a callback disposes of, empties or
 * resizes one of its handles. */
OSErr octm_make_room(struct request *request);

static inline OSErr satisfy(struct request *request)
{
    if (!request->heap || request->size > maxSize)
        return memFullErr;
    if (LIKELY(request->attempt(request)))
        return noErr;
    return octm_make_room(request);
}

/* What GZSaveHnd returns. */
extern HIDDEN OCT_THREAD_LOCAL Handle octm_saved_handles;
#define octm_saved_handle OCT_OWN(octm_saved_handles)

#endif
