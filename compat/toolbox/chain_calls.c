/* The Resource Manager's calls on whole files. */
#include "chain.h"

#include "file.h"

CALL OSErr ResError(void)
{
    return OCT_OWN(octt_resource_error);
}

CALL short FSpOpenResFile(const FSSpec *spec, SignedByte permission)
{
    short number = kResFileNotOpened;
    enter();
    leave(octt_open_map(spec, permission, &number));
    return number;
}

static short open_path(short volume, long id, ConstStringPtr path, int permission)
{
    FSSpec spec;
    short number = kResFileNotOpened;
    enter();
    OSErr result = octt_parse_path(volume, id, path, &spec);
    if (result == noErr)
        result = octt_open_map(&spec, permission, &number);
    leave(result);
    return number;
}

CALL short HOpenResFile(short vRefNum, long dirID, ConstStr255Param path, SInt8 permission)
{
    return open_path(vRefNum, dirID, path, permission);
}

CALL short OpenResFile(ConstStr255Param path)
{
    return open_path(0, 0, path, fsCurPerm);
}

CALL void FSpCreateResFile(const FSSpec *spec, OSType creator, OSType type, ScriptCode script)
{
    (void)script;
    enter();
    leave(octt_create_map(spec, creator, type));
}

static void create_path(short volume, long id, ConstStringPtr path)
{
    FSSpec spec;
    enter();
    OSErr result = octt_parse_path(volume, id, path, &spec);
    if (result == noErr)
        result = octt_create_map(&spec, UNKNOWN_TYPE, UNKNOWN_TYPE);
    leave(result);
}

CALL void HCreateResFile(short vRefNum, long dirID, ConstStr255Param path)
{
    create_path(vRefNum, dirID, path);
}

CALL void CreateResFile(ConstStr255Param path)
{
    create_path(0, 0, path);
}

/* Enters, and finds an open file. If there is none, leaves with resFNotFound. */
static struct map *enter_with_file(short number)
{
    enter();
    struct map *map = octt_find_map(number);
    if (!map)
        leave(resFNotFound);
    return map;
}

CALL void CloseResFile(short refNum)
{
    struct map *map = enter_with_file(refNum);
    if (map && refNum == kSystemResFile)
        leave(noErr);
    else if (map)
        leave(octt_close_map(map));
}

CALL void UpdateResFile(short refNum)
{
    struct map *map = enter_with_file(refNum);
    if (map)
        leave(octt_update_map(map));
}

CALL void UseResFile(short refNum)
{
    struct map *map = enter_with_file(refNum);
    if (map) {
        octt_chain.current = map;
        leave(noErr);
    }
}

CALL short CurResFile(void)
{
    enter();
    short number = octt_chain.current->number;
    leave(noErr);
    return number;
}

CALL short HomeResFile(Handle resource)
{
    const struct resource *found = octt_enter_with(resource);
    if (!found)
        return kResFileNotOpened;
    short number = found->map->number;
    leave(noErr);
    return number;
}

CALL short GetResFileAttrs(short refNum)
{
    const struct map *map = enter_with_file(refNum);
    if (!map)
        return 0;
    short attributes = (short)map->attributes;
    leave(noErr);
    return attributes;
}

/* The mark stays: clearing it by the way, as SetResFileAttrs(file, mapCompact) would, loses data.
 */
CALL void SetResFileAttrs(short refNum, short attributes)
{
    enter();
    struct map *map = octt_find_map(refNum);
    if (map && map->fork)
        map->attributes = (uint16_t)attributes | (map->attributes & mapChanged);
    leave(noErr);
}
