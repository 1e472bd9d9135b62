/* Making and deleting Mac files, and their Finder information. */
#include "file.h"

static void encode_info(const FInfo *info, uint8_t bytes[FINFO_SIZE])
{
    put32(bytes, info->fdType);
    put32(bytes + 4, info->fdCreator);
    put16(bytes + 8, info->fdFlags);
    put16(bytes + 10, (uint16_t)info->fdLocation.v);
    put16(bytes + 12, (uint16_t)info->fdLocation.h);
    put16(bytes + 14, (uint16_t)info->fdFldr);
}

static FInfo decode_info(const uint8_t bytes[FINFO_SIZE])
{
    FInfo info = {get32(bytes),
                  get32(bytes + 4),
                  get16(bytes + 8),
                  {(short)get16(bytes + 10), (short)get16(bytes + 12)},
                  (short)get16(bytes + 14)};
    if (!info.fdType && !info.fdCreator)
        info.fdType = info.fdCreator = UNKNOWN_TYPE;
    return info;
}

static OSErr store_info(const char *path, const FInfo *info)
{
    uint8_t bytes[FINFO_SIZE];
    struct holder holder;
    struct claim *claim;
    encode_info(info, bytes);
    OSErr result = octt_find_holder(path, FINDER_INFO, &holder);
    if (result != noErr)
        return result;
    if (!holder.path[0]) {
        result = octt_make_holder(path, bytes, &holder);
    } else if (memcmp(bytes, holder.container.info, FINFO_SIZE) != 0 &&
               (result = octt_claim(&holder, FINDER_INFO, &claim)) == noErr) {
        result = octt_replace(claim, FINDER_INFO, bytes, FINFO_SIZE);
        octt_release(claim, FINDER_INFO);
    }
    octt_host_close(holder.container.file);
    return result;
}

OSErr octt_get_info(const FSSpec *spec, FInfo *info)
{
    struct location location;
    struct holder holder;
    uint8_t hosts_own[32];
    if (!info)
        return paramErr;
    OSErr result = octt_find_file(spec, &location);
    if (result != noErr)
        return result;
    /* This is the usual test for existence, so a file that cannot be read passes it too. */
    result = octt_find_holder(location.path, FINDER_INFO, &holder);
    if (result != noErr && result != permErr)
        return result;
    octt_host_close(holder.container.file);
    bool is_hosts =
        !get32(holder.container.info) && octt_host_finder_info(location.path, hosts_own);
    *info = decode_info(is_hosts ? hosts_own : holder.container.info);
    return noErr;
}

OSErr octt_set_info(const FSSpec *spec, const FInfo *info)
{
    struct location location;
    if (!info)
        return paramErr;
    OSErr result = octt_find_file(spec, &location);
    if (result != noErr)
        return result;
    if (octt_host_is_locked(location.path))
        return fLckdErr;
    result = store_info(location.path, info);
    if (result == wrPermErr)
        return fLckdErr;
    return result;
}

/* A new "._name" would be taken for the sidecar of another file. */
static OSErr find_free_place(const FSSpec *spec, struct location *location)
{
    OSErr result = octt_find(spec, location);
    if (result == noErr)
        return dupFNErr;
    if (result != fnfErr)
        return result;
    return strncmp(strrchr(location->path, '/'), "/._", 3) == 0 ? bdNamErr : noErr;
}

OSErr octt_create_file(const FSSpec *spec, OSType creator, OSType type)
{
    struct location location;
    host_file file;
    OSErr result = find_free_place(spec, &location);
    if (result == noErr)
        result = octt_host_create(location.path, &file);
    if (result != noErr)
        return result;
    octt_host_close(file);
    result = store_info(location.path, &(FInfo){.fdType = type, .fdCreator = creator});
    if (result != noErr)
        octt_host_remove(location.path);
    return result;
}

OSErr octt_create_directory(const FSSpec *spec, long *id)
{
    struct location location;
    OSErr result = find_free_place(spec, &location);
    if (result == noErr)
        result = octt_host_make_directory(location.path);
    if (result == noErr && id)
        result = octt_directory_id(location.path, id);
    return result;
}

static OSErr check_deletable(const char *path)
{
    if (octt_is_open(path))
        return fBsyErr;
    return octt_host_is_locked(path) ? fLckdErr : noErr;
}

OSErr octt_delete(const FSSpec *spec)
{
    struct location location;
    struct holder holder;
    OSErr result = octt_find(spec, &location);
    if (result != noErr)
        return result;
    /* The sidecar may be locked too, or open under its own name. */
    result = check_deletable(location.path);
    if (result == noErr && location.kind != HOST_DIRECTORY &&
        octt_find_holder(location.path, RESOURCE_FORK, &holder) == noErr) {
        octt_host_close(holder.container.file);
        result = check_deletable(holder.path);
    }
    if (result == noErr && location.kind != HOST_NOTHING)
        result = octt_host_remove(location.path);
    /* A file "name.rsrc" beside a folder "name" is a file in its own right. */
    if (result == noErr && location.kind != HOST_DIRECTORY)
        result = octt_remove_sidecars(location.path);
    return result;
}

OSErr octt_open(const FSSpec *spec, enum part part, int permission, struct fork **fork)
{
    struct location location;
    struct holder holder;
    OSErr result = octt_find_file(spec, &location);
    if (result == noErr)
        result = octt_find_holder(location.path, part, &holder);
    if (result == noErr)
        result = octt_open_fork(location.path, &holder, part, permission, fork);
    return result;
}
