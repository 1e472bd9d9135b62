/* The File Manager's calls that take a name. */
#include "file.h"

static OSErr check_spec(OSErr result, FSSpec *spec)
{
    struct location location;
    if (result == noErr)
        result = octt_find(spec, &location);
    if (result != noErr && result != fnfErr)
        *spec = (FSSpec){0};
    return result;
}

CALL OSErr FSMakeFSSpec(short vRefNum, long dirID, ConstStr255Param path, FSSpec *spec)
{
    if (!spec)
        return paramErr;
    octt_lock();
    return unlock_with(check_spec(octt_parse_path(vRefNum, dirID, path, spec), spec));
}

OSErr oct_toolbox_spec(const char *path, FSSpec *spec)
{
    if (!path || !spec)
        return paramErr;
    octt_lock();
    return unlock_with(check_spec(octt_parse_host_path(path, spec), spec));
}

OSErr oct_toolbox_path(const FSSpec *spec, char *path, size_t size)
{
    struct location location;
    if (!path)
        return paramErr;
    octt_lock();
    OSErr result = unlock_with(octt_find(spec, &location));
    if (result != noErr && result != fnfErr)
        return result;
    return octt_host_export(location.path, path, size) ? noErr : bdNamErr;
}

CALL OSErr HGetVol(StringPtr volName, short *vRefNum, long *dirID)
{
    if (volName)
        copy_string(volName, octt_volume_name);
    if (vRefNum)
        *vRefNum = VOLUME;
    if (!dirID)
        return noErr;
    octt_lock();
    return unlock_with(octt_choose_directory(0, 0, dirID));
}

CALL OSErr HSetVol(ConstStr255Param volName, short vRefNum, long dirID)
{
    FSSpec spec;
    struct location location;
    octt_lock();
    OSErr result = octt_parse_path(vRefNum, dirID, volName, &spec);
    if (result == noErr)
        result = octt_locate(&spec, &location);
    if (result == noErr)
        result = octt_directory_id(location.path, &dirID);
    if (result == noErr)
        octt_set_default_directory(dirID);
    return unlock_with(result);
}

static OSErr find_folder(OSType type, bool create, long *id)
{
    host_path path;
    OSErr result = fnfErr;
    if (type == kTemporaryFolderType)
        result = octt_host_temporary_folder(path);
    if (type == kPreferencesFolderType)
        result = octt_host_preferences_folder(path);
    if (result == noErr && octt_host_kind(path) != HOST_DIRECTORY) {
        if (!create)
            return fnfErr;
        result = octt_host_make_directory(path);
    }
    if (result == noErr)
        result = octt_directory_id(path, id);
    return result;
}

/* Carbon's domains, such as kUserDomain, are numbers just above kOnSystemDisk. */
CALL OSErr FindFolder(short vRefNum, OSType type, Boolean create, short *foundVRefNum,
                      long *foundDirID)
{
    if (!foundVRefNum || !foundDirID)
        return paramErr;
    if (vRefNum != 0 && vRefNum != VOLUME && vRefNum > kOnSystemDisk + 8)
        return nsvErr;
    *foundVRefNum = VOLUME;
    octt_lock();
    return unlock_with(find_folder(type, create, foundDirID));
}

CALL OSErr FSpCreate(const FSSpec *spec, OSType creator, OSType type, ScriptCode script)
{
    (void)script;
    octt_lock();
    return unlock_with(octt_create_file(spec, creator, type));
}

CALL OSErr FSpDirCreate(const FSSpec *spec, ScriptCode script, long *dirID)
{
    (void)script;
    octt_lock();
    return unlock_with(octt_create_directory(spec, dirID));
}

CALL OSErr FSpDelete(const FSSpec *spec)
{
    octt_lock();
    return unlock_with(octt_delete(spec));
}

CALL OSErr FSpGetFInfo(const FSSpec *spec, FInfo *info)
{
    octt_lock();
    return unlock_with(octt_get_info(spec, info));
}

CALL OSErr FSpSetFInfo(const FSSpec *spec, const FInfo *info)
{
    octt_lock();
    return unlock_with(octt_set_info(spec, info));
}

static OSErr open_spec(const FSSpec *spec, enum part part, int permission, short *number)
{
    struct fork *fork;
    if (!number)
        return paramErr;
    *number = 0;
    OSErr result = octt_open(spec, part, permission, &fork);
    if (result == noErr)
        *number = fork->number;
    return result;
}

CALL OSErr FSpOpenDF(const FSSpec *spec, SInt8 permission, short *refNum)
{
    octt_lock();
    return unlock_with(open_spec(spec, DATA_FORK, permission, refNum));
}

CALL OSErr FSpOpenRF(const FSSpec *spec, SInt8 permission, short *refNum)
{
    octt_lock();
    return unlock_with(open_spec(spec, RESOURCE_FORK, permission, refNum));
}

static OSErr create_path(short volume, long id, ConstStringPtr path, OSType creator, OSType type)
{
    FSSpec spec;
    octt_lock();
    OSErr result = octt_parse_path(volume, id, path, &spec);
    if (result == noErr)
        result = octt_create_file(&spec, creator, type);
    return unlock_with(result);
}

CALL OSErr HCreate(short vRefNum, long dirID, ConstStr255Param path, OSType creator, OSType type)
{
    return create_path(vRefNum, dirID, path, creator, type);
}

CALL OSErr Create(ConstStr255Param path, short vRefNum, OSType creator, OSType type)
{
    return create_path(vRefNum, 0, path, creator, type);
}

CALL OSErr HDelete(short vRefNum, long dirID, ConstStr255Param path)
{
    FSSpec spec;
    octt_lock();
    OSErr result = octt_parse_path(vRefNum, dirID, path, &spec);
    if (result == noErr)
        result = octt_delete(&spec);
    return unlock_with(result);
}

CALL OSErr HGetFInfo(short vRefNum, long dirID, ConstStr255Param path, FInfo *info)
{
    FSSpec spec;
    octt_lock();
    OSErr result = octt_parse_path(vRefNum, dirID, path, &spec);
    if (result == noErr)
        result = octt_get_info(&spec, info);
    return unlock_with(result);
}

CALL OSErr HSetFInfo(short vRefNum, long dirID, ConstStr255Param path, const FInfo *info)
{
    FSSpec spec;
    octt_lock();
    OSErr result = octt_parse_path(vRefNum, dirID, path, &spec);
    if (result == noErr)
        result = octt_set_info(&spec, info);
    return unlock_with(result);
}

static OSErr open_path(short volume, long id, ConstStringPtr path, enum part part, int permission,
                       short *number)
{
    FSSpec spec;
    octt_lock();
    OSErr result = octt_parse_path(volume, id, path, &spec);
    if (result == noErr)
        result = open_spec(&spec, part, permission, number);
    return unlock_with(result);
}

CALL OSErr HOpen(short vRefNum, long dirID, ConstStr255Param path, SInt8 permission, short *refNum)
{
    return open_path(vRefNum, dirID, path, DATA_FORK, permission, refNum);
}

CALL OSErr HOpenDF(short vRefNum, long dirID, ConstStr255Param path, SInt8 permission,
                   short *refNum)
{
    return open_path(vRefNum, dirID, path, DATA_FORK, permission, refNum);
}

CALL OSErr HOpenRF(short vRefNum, long dirID, ConstStr255Param path, SInt8 permission,
                   short *refNum)
{
    return open_path(vRefNum, dirID, path, RESOURCE_FORK, permission, refNum);
}

CALL OSErr FSOpen(ConstStr255Param path, short vRefNum, short *refNum)
{
    return open_path(vRefNum, 0, path, DATA_FORK, fsCurPerm, refNum);
}
