/* The Resource Manager's calls on one resource. */
#include "chain.h"

CALL void SetResLoad(Boolean load)
{
    enter();
    octt_chain.is_loading = load;
    leave(noErr);
}

CALL void LoadResource(Handle resource)
{
    struct resource *found = octt_enter_with(resource);
    if (found)
        leave(octt_fetch(found, true, &resource));
}

/* A resource that was added, and whose mark was then cleared, still needs its bytes. */
CALL void ReleaseResource(Handle resource)
{
    struct resource *found = octt_enter_with(resource);
    if (!found)
        return;
    OSErr result = noErr;
    if (!(found->attributes & resChanged) && (result = octt_write_resource(found)) == noErr)
        DisposeHandle(octt_detach(found));
    leave(result);
}

CALL void DetachResource(Handle resource)
{
    struct resource *found = octt_enter_with(resource);
    if (!found)
        return;
    OSErr result = resAttrErr;
    if (!(found->attributes & resChanged) && (result = octt_write_resource(found)) == noErr)
        octt_detach(found);
    leave(result);
}

CALL void GetResInfo(Handle resource, short *theID, ResType *type, StringPtr name)
{
    static const struct resource none = {.id = -1};
    const struct resource *found = octt_enter_with(resource), *shown = found ? found : &none;
    if (theID)
        *theID = shown->id;
    if (type)
        *type = shown->type;
    if (name)
        copy_string(name, shown->name);
    if (found)
        leave(noErr);
}

CALL short GetResAttrs(Handle resource)
{
    const struct resource *found = octt_enter_with(resource);
    if (!found)
        return 0;
    short attributes = found->attributes;
    leave(noErr);
    return attributes;
}

static size_t size_of(Handle handle)
{
    return *handle ? (size_t)GetHandleSize(handle) : 0;
}

static long stored_size(Handle handle)
{
    struct resource *found = octt_enter_with(handle);
    if (!found)
        return -1;
    OSErr result = noErr;
    long size = -1;
    if (!has_stored_bytes(found))
        size = (long)size_of(handle);
    else if ((result = octt_measure(found)) == noErr)
        size = (long)found->size;
    leave(result);
    return size;
}

CALL long GetResourceSizeOnDisk(Handle resource)
{
    return stored_size(resource);
}

CALL long GetMaxResourceSize(Handle resource)
{
    return stored_size(resource);
}

CALL long SizeResource(Handle resource)
{
    return stored_size(resource);
}

CALL long MaxSizeRsrc(Handle resource)
{
    return stored_size(resource);
}

static OSErr check_range(struct resource *resource, long offset, const void *buffer, long count)
{
    OSErr result = octt_ensure_stored(resource);
    if (result != noErr)
        return result;
    if (!is_within(offset, count, resource->size))
        return inputOutOfBounds;
    return buffer || count == 0 ? noErr : paramErr;
}

CALL void ReadPartialResource(Handle resource, long offset, void *buffer, long count)
{
    struct resource *found = octt_enter_with(resource);
    if (!found)
        return;
    OSErr result = check_range(found, offset, buffer, count);
    if (result == noErr)
        result = octt_read_stored(found, (size_t)offset, buffer, (size_t)count);
    leave(result);
}

/* Fails now if an update could not write the resource at that size. */
static OSErr prepare_change(struct resource *resource, size_t size)
{
    struct map *map = resource->map;
    if (resource->attributes & resProtected)
        return resAttrErr;
    if (!(map->attributes & mapReadOnly) && !(map->fork && map->fork->is_writable))
        return wrPermErr;
    OSErr result = octt_reserve_bytes(resource, size);
    if (result == noErr)
        map->attributes |= mapChanged;
    return result;
}

/* The handle of a changed resource is written first, or the update would undo this change. */
static OSErr edit_stored_bytes(struct resource *resource, size_t size)
{
    OSErr result = prepare_change(resource, size);
    if (result == noErr)
        result = octt_write_resource(resource);
    if (result == noErr)
        result = octt_make_pending(resource, size);
    return result;
}

CALL void WritePartialResource(Handle resource, long offset, const void *buffer, long count)
{
    struct resource *found = octt_enter_with(resource);
    if (!found)
        return;
    OSErr result = octt_save(found);
    if (result == noErr)
        result = check_range(found, offset, buffer, count);
    if (result == noErr && (result = edit_stored_bytes(found, found->size)) == noErr && count > 0)
        memcpy(found->pending + offset, buffer, (size_t)count);
    leave(result);
}

CALL void SetResourceSize(Handle resource, long size)
{
    struct resource *found = octt_enter_with(resource);
    if (found && (size < 0 || size > maxSize))
        leave(inputOutOfBounds);
    else if (found)
        leave(edit_stored_bytes(found, (size_t)size));
}

static bool is_live(Handle handle)
{
    HGetState(handle);
    return handle && (MemError() == noErr || MemError() == nilHandleErr);
}

static OSErr add(struct map *map, Handle data, ResType type, short id, ConstStringPtr name)
{
    if (!is_live(data) || oct_mac_get_owner(data, NULL) || !octt_has_room_for(map, type) ||
        !octt_has_room_for_name(map, name, NULL))
        return addResFailed;
    struct resource *resource = octt_add_resource(map, type, id, name);
    if (!resource)
        return memFullErr;
    OSErr result = octt_attach(resource, data);
    if (result == noErr)
        result = prepare_change(resource, size_of(data));
    if (result != noErr) {
        oct_mac_set_owner(data, NULL, NULL);
        octt_remove_resource(resource);
        return (OSErr)(result == dskFulErr ? addResFailed : result);
    }
    resource->attributes = resChanged;
    resource->is_new = true;
    if (*data)
        HSetRBit(data);
    return noErr;
}

CALL void AddResource(Handle data, ResType type, short theID, ConstStr255Param name)
{
    enter();
    leave(add(octt_chain.current, data, type, theID, name));
}

/* An empty handle has nothing new, and the stored bytes stay. */
CALL void ChangedResource(Handle resource)
{
    struct resource *found = octt_enter_with(resource);
    if (!found)
        return;
    OSErr result = noErr;
    size_t size = size_of(resource);
    if (!*resource && has_stored_bytes(found) && (result = octt_measure(found)) == noErr)
        size = found->size;
    if (result == noErr && (result = prepare_change(found, size)) == noErr)
        found->attributes |= resChanged;
    leave(result);
}

static void write_resource(Handle handle)
{
    struct resource *found = octt_enter_with(handle);
    if (!found)
        return;
    OSErr result = noErr;
    if (!(found->attributes & resProtected) && !(found->map->attributes & mapReadOnly) &&
        octt_is_unsaved(found)) {
        if (*handle)
            result = prepare_change(found, size_of(handle));
        if (result == noErr)
            result = octt_write_resource(found);
    }
    leave(result);
}

CALL void WriteResource(Handle resource)
{
    write_resource(resource);
}

/* A purge is none of the program's calls, so ResError stays. */
static void write_before_purge(Handle handle)
{
    OSErr kept = OCT_OWN(octt_resource_error);
    write_resource(handle);
    OCT_OWN(octt_resource_error) = kept;
}

CALL void SetResPurge(Boolean install)
{
    enter();
    THz zone = ApplicationZone();
    if (zone && (install || zone->purgeProc == write_before_purge))
        zone->purgeProc = install ? write_before_purge : NULL;
    leave(noErr);
}

static void remove_resource(Handle handle)
{
    struct resource *found = octt_enter_with(handle);
    if (!found) {
        OCT_OWN(octt_resource_error) = rmvResFailed;
        return;
    }
    if (found->map != octt_chain.current || found->attributes & resProtected) {
        leave(rmvResFailed);
        return;
    }
    found->map->attributes |= mapChanged;
    octt_detach(found);
    octt_remove_resource(found);
    leave(noErr);
}

CALL void RemoveResource(Handle resource)
{
    remove_resource(resource);
}

CALL void RmveResource(Handle resource)
{
    remove_resource(resource);
}

static OSErr set_info(struct resource *resource, short id, ConstStringPtr name)
{
    if (resource->attributes & resProtected)
        return resAttrErr;
    if (!octt_has_room_for_name(resource->map, name, resource->name))
        return dskFulErr;
    if (!octt_rename_resource(resource, id, name ? name : resource->name))
        return memFullErr;
    resource->map->attributes |= mapChanged;
    return noErr;
}

CALL void SetResInfo(Handle resource, short theID, ConstStr255Param name)
{
    struct resource *found = octt_enter_with(resource);
    if (found)
        leave(set_info(found, theID, name));
}

CALL void SetResAttrs(Handle resource, short attributes)
{
    struct resource *found = octt_enter_with(resource);
    if (!found)
        return;
    found->attributes = (uint8_t)attributes;
    found->map->attributes |= mapChanged;
    leave(noErr);
}
