/* The calls that give a handle an owner, and ask for it. Neither changes MemError. */
#include "owner.h"

struct ownership octm_ownership(struct handle handle)
{
    if (!handle.master->owned)
        return (struct ownership){NULL, NULL};
    return handle.heap->ownerships[index_of(handle.heap, handle.master)];
}

OSErr octm_set_ownership(struct handle handle, struct ownership ownership)
{
    struct heap *heap = handle.heap;
    size_t index = index_of(handle.heap, handle.master);
    bool owned = ownership.owner || ownership.word;
    if (owned && index >= heap->ownership_room) {
        size_t room = 2 * (index + 1);
        struct ownership *grown = oct_reallocarray(heap->ownerships, room, sizeof *grown);
        if (!grown)
            return memFullErr;
        heap->ownerships = grown;
        heap->ownership_room = room;
    }
    if (index < heap->ownership_room)
        heap->ownerships[index] = ownership;
    handle.master->owned = owned;
    return noErr;
}

OSErr oct_mac_set_owner(Handle handle, const struct oct_mac_owner *owner, void *word)
{
    struct handle found;
    enter(CALLER);
    OSErr result = find_handle(handle, &found);
    if (result == noErr)
        result = octm_set_ownership(found, (struct ownership){owner, word});
    unlock();
    return result;
}

const struct oct_mac_owner *oct_mac_get_owner(Handle handle, void **word)
{
    struct ownership ownership = {NULL, NULL};
    lock();
    struct handle found = {APPLICATION, plain_master(handle)};
    if (!found.master)
        found = octm_look_up(handle);
    if (found.master)
        ownership = octm_ownership(found);
    unlock();
    if (word)
        *word = ownership.word;
    return ownership.owner;
}
