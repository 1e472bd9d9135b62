/* Making and resizing handles, for the calls that build on that. `source` is as in a request. */
#ifndef OCTM_HANDLE_H
#define OCTM_HANDLE_H

#include "room.h"

OSErr octm_new_handle(struct heap *heap, Size size, bool clear, struct handle source,
                      struct handle *result);

/* Resizes a handle's block, or gives an empty handle one. */
OSErr octm_resize(struct handle target, size_t size, struct handle source);

/* The master pointer of a handle with a block, if it can be worked on the short way.
 * Follow success with leave_plainly. */
static inline struct master *plain_block(Handle address)
{
    if (UNLIKELY(!enter_plainly()))
        return NULL;
    struct master *master = plain_master(address);
    if (LIKELY(master && master->data && !is_stirring()))
        return master;
    leave_plainly();
    return NULL;
}

/* Leaves the short way, if plain_block had found it. */
static inline void give_up(const struct master *master)
{
    if (master)
        leave_plainly();
}

/* Such a block grows by taking all of its rounded size at once, so that most steps of growth fit in
 * what it has and need no call to the engine. */
static inline bool has_room_for(const struct master *master, size_t more)
{
    return (master->state & ROUNDED) && more <= rounded_size(master->size) - master->size;
}

/* Returns false if `more` is 0 or absurd, or the heap is short of room. */
bool octm_grow_plainly(struct master *master, size_t more);

#endif
