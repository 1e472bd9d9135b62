/* Resources and their handles. */
#include "resource.h"

enum {
    RES_EXTENDED = 1, /* the attribute of a compressed resource */
};

#define COMPRESSED_MAGIC 0xA89F6572

static void forget_handle(Handle handle, void *word);
static int save_before_purge(Handle handle, void *word);

static const struct oct_mac_owner owner = {forget_handle, save_before_purge};

struct resource *octt_resource_of(Handle handle)
{
    void *word;
    return oct_mac_get_owner(handle, &word) == &owner ? word : NULL;
}

/* A handle ends with no notice when its zone does. */
Handle octt_handle_of(struct resource *resource)
{
    if (resource->handle && octt_resource_of(resource->handle) != resource)
        resource->handle = NULL;
    return resource->handle;
}

OSErr octt_attach(struct resource *resource, Handle handle)
{
    OSErr result = oct_mac_set_owner(handle, &owner, resource);
    if (result == noErr)
        resource->handle = handle;
    return result;
}

Handle octt_detach(struct resource *resource)
{
    Handle handle = octt_handle_of(resource);
    if (handle)
        oct_mac_set_owner(handle, NULL, NULL);
    if (handle && *handle)
        HClrRBit(handle);
    resource->handle = NULL;
    return handle;
}

/* SetResAttrs can clear the mark of a resource that has just been added. */
bool octt_is_unsaved(const struct resource *resource)
{
    return resource->attributes & resChanged || resource->is_new;
}

static OSErr keep_copy(struct resource *resource, const char *data, size_t size)
{
    uint8_t *bytes = oct_malloc(size);
    if (!bytes)
        return memFullErr;
    oct_free(resource->pending);
    resource->pending = memcpy(bytes, data, size);
    resource->size = (uint32_t)size;
    return noErr;
}

/* An empty handle has nothing new to save, unless the resource has no bytes at all. */
static OSErr save_from(struct resource *resource, Handle handle)
{
    SInt8 state;
    if (!octt_is_unsaved(resource))
        return noErr;
    if (handle && hold_still(handle, &state)) {
        OSErr result = keep_copy(resource, *handle, (size_t)GetHandleSize(handle));
        HSetState(handle, state);
        return result;
    }
    if (has_stored_bytes(resource))
        return noErr;
    return keep_copy(resource, "", 0);
}

OSErr octt_save(struct resource *resource)
{
    return save_from(resource, octt_handle_of(resource));
}

OSErr octt_write_resource(struct resource *resource)
{
    if (!octt_is_unsaved(resource))
        return noErr;
    OSErr result = octt_save(resource);
    if (result == noErr) {
        mark_saved(resource);
        resource->map->attributes |= mapChanged;
    }
    return result;
}

/* The block stays put meanwhile. Its state is left alone, as another thread may be locking it, and
 * one that has been locked is in use again. */
static int save_before_purge(Handle handle, void *word)
{
    (void)word;
    octt_lock();
    struct resource *resource = octt_resource_of(handle);
    bool must_stay = resource && octt_is_unsaved(resource) &&
                     (HGetState(handle) & kHandleLockedMask ||
                      keep_copy(resource, *handle, (size_t)GetHandleSize(handle)) != noErr);
    octt_unlock();
    return must_stay;
}

/* DisposeHandle on a resource acts as WriteResource and ReleaseResource would. */
static void forget_handle(Handle handle, void *word)
{
    struct resource *resource = word;
    octt_lock();
    save_from(resource, handle);
    if (has_stored_bytes(resource))
        mark_saved(resource);
    if (resource->handle == handle)
        resource->handle = NULL;
    octt_unlock();
}

OSErr octt_ensure_stored(struct resource *resource)
{
    OSErr result = noErr;
    if (!has_stored_bytes(resource))
        result = octt_save(resource);
    if (result == noErr)
        result = octt_measure(resource);
    return result;
}

OSErr octt_make_pending(struct resource *resource, size_t size)
{
    OSErr result = octt_ensure_stored(resource);
    if (result != noErr || (resource->pending && size == resource->size))
        return result;
    size_t kept = at_most(resource->size, size);
    uint8_t *bytes = oct_realloc(resource->pending, size + 1);
    if (!bytes)
        return memFullErr;
    if (!resource->pending && (result = octt_read_stored(resource, 0, bytes, kept)) != noErr) {
        oct_free(bytes);
        return result;
    }
    memset(bytes + kept, 0, size - kept);
    resource->pending = bytes;
    resource->size = (uint32_t)size;
    return noErr;
}

static OSErr check_loadable(struct resource *resource)
{
    uint8_t magic[4];
    OSErr result = octt_ensure_stored(resource);
    if (result != noErr || !(resource->attributes & RES_EXTENDED) || resource->size < sizeof magic)
        return result;
    result = octt_read_stored(resource, 0, magic, sizeof magic);
    if (result == noErr && get32(magic) == COMPRESSED_MAGIC)
        return CantDecompress;
    return result;
}

/* Empties a handle whose block was never filled, and so must not be saved. */
static void drop_block(struct resource *resource)
{
    Handle handle = resource->handle;
    oct_mac_set_owner(handle, NULL, NULL);
    HUnlock(handle);
    EmptyHandle(handle);
    resource->handle = NULL;
    if (resource->map)
        octt_attach(resource, handle);
}

/* A size of -1 asks for an empty handle. */
static Handle new_handle_in(THz zone, Size size)
{
    THz current = oct_mac_swap_zone(zone);
    Handle handle = size < 0 ? NewEmptyHandle() : NewHandle(size);
    oct_mac_swap_zone(current);
    return handle;
}

/* Allocating may call back into the program, which may do anything to the resource. These two give
 * this result, which is no error code, if the resource must then be looked at afresh. */
enum {
    OVERTAKEN = 1
};

static OSErr give_handle(struct resource *resource, Size size)
{
    Handle handle = NULL;
    if (resource->attributes & resSysHeap)
        handle = new_handle_in(SystemZone(), size);
    if (!handle && resource->map)
        handle = new_handle_in(resource->map->zone, size);
    if (!handle)
        return memFullErr;
    OSErr result = OVERTAKEN;
    if (resource->map && !octt_handle_of(resource) && (size < 0 || (size_t)size == resource->size))
        result = octt_attach(resource, handle);
    if (result != noErr)
        DisposeHandle(handle);
    return result;
}

static OSErr give_block(struct resource *resource, Handle handle)
{
    uint32_t size = resource->size;
    ReallocateHandle(handle, (Size)size);
    OSErr result = MemError();
    if (octt_handle_of(resource) != handle || (result != noErr && *handle))
        return OVERTAKEN;
    if (result != noErr || size == resource->size)
        return result;
    drop_block(resource);
    return OVERTAKEN;
}

static OSErr fill(struct resource *resource, Handle handle)
{
    unsigned attributes = resource->attributes;
    HLock(handle);
    OSErr result = octt_read_stored(resource, 0, *handle, resource->size);
    HSetState(handle,
              (SInt8)(kHandleIsResourceMask | (attributes & resLocked ? kHandleLockedMask : 0) |
                      (attributes & resPurgeable ? kHandlePurgeableMask : 0)));
    if (result != noErr)
        drop_block(resource);
    return result;
}

static OSErr try_to_fetch(struct resource *resource, bool load)
{
    if (!resource->map)
        return resNotFound;
    Handle handle = octt_handle_of(resource);
    if (handle && (*handle || !load))
        return noErr;
    if (!load)
        return give_handle(resource, -1);

    OSErr result = check_loadable(resource);
    if (result == noErr && handle)
        result = give_block(resource, handle);
    else if (result == noErr)
        result = give_handle(resource, (Size)resource->size);
    if (result == noErr)
        result = fill(resource, resource->handle);
    return result;
}

OSErr octt_fetch(struct resource *resource, bool load, Handle *handle)
{
    OSErr result;
    resource->pins++;
    do
        result = try_to_fetch(resource, load);
    while (result == OVERTAKEN);
    *handle = result == noErr ? resource->handle : NULL;
    octt_unpin(resource);
    return result;
}
