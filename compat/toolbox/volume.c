/* The host's whole tree as one Mac volume. */
#include "volume.h"

#include "index.h"
#include "roman.h"

#include <stdio.h>

enum {
    FIRST_ID = 16 /* as on HFS */
};

const unsigned char octt_volume_name[] = "\4Host";

struct directory {
    struct link link; /* its rank is the id */
    char path[];
};

static struct list directories; /* by id, from FIRST_ID */
static struct index directories_by_path;
static long default_directory; /* 0 until it is set: the working directory */

static const char *path_of(long id)
{
    if (id == fsRtDirID)
        return "/";
    if (id < FIRST_ID || (size_t)(id - FIRST_ID) >= directories.count)
        return NULL;
    return ((const struct directory *)directories.items[id - FIRST_ID])->path;
}

/* `path` has no links. Its first `length` bytes count; the root may have 0. */
static OSErr intern(const char *path, size_t length, long *id)
{
    *id = fsRtDirID;
    if (length <= 1)
        return noErr;
    uint32_t hash = hash_bytes(path, length);
    for (struct link *link = chain_of(&directories_by_path, hash); link; link = link->next) {
        const char *known = RECORD_OF(link, struct directory, link)->path;
        *id = (long)link->rank;
        if (strncmp(known, path, length) == 0 && known[length] == '\0')
            return noErr;
    }

    struct directory *directory;
    if (!octt_reserve_item(&directories) ||
        !octt_reserve_index(&directories_by_path, directories.count + 1) ||
        !(directory = oct_calloc(1, sizeof *directory + length + 1)))
        return memFullErr;
    memcpy(directory->path, path, length);
    *id = FIRST_ID + (long)directories.count;
    directories.items[directories.count++] = directory;
    octt_link(&directories_by_path, &directory->link, hash, (uint32_t)*id);
    return noErr;
}

OSErr octt_directory_id(const char *path, long *id)
{
    host_path resolved;
    OSErr result = octt_host_resolve(path, resolved);
    if (result == fnfErr || (result == noErr && octt_host_kind(resolved) != HOST_DIRECTORY))
        return dirNFErr;
    if (result != noErr)
        return result;
    return intern(resolved, strlen(resolved), id);
}

OSErr octt_choose_directory(short volume, long id, long *chosen)
{
    if (volume != 0 && volume != VOLUME)
        return nsvErr;
    if (id == 0)
        id = volume == VOLUME ? fsRtDirID : default_directory;
    if (id == 0)
        return octt_directory_id(".", chosen);
    *chosen = id;
    return path_of(id) || id == fsRtParID ? noErr : dirNFErr;
}

void octt_set_default_directory(long id)
{
    default_directory = id;
}

struct scan {
    ConstStringPtr name;
    const char *directory;
    struct location *location;
    bool is_found;
};

static bool matches(const struct scan *scan, const char *host, size_t length)
{
    Str63 name;
    if (length < scan->name[0] && !memchr(scan->name + 1, '#', scan->name[0]))
        return false;
    octt_mac_name(host, length, name);
    return octt_is_same_name(name, scan->name);
}

/* Of several names that match, the least wins, whatever order the host lists them in. */
static void consider(const char *entry, void *context)
{
    struct scan *scan = context;
    struct location *location = scan->location;
    size_t length = strlen(entry);
    if (matches(scan, entry, length) &&
        (!scan->is_found || strcmp(entry, strrchr(location->path, '/') + 1) < 0))
        scan->is_found |= octt_join(location->path, scan->directory, entry);

    size_t prefix = strncmp(entry, "._", 2) == 0 ? 2 : entry[0] == '%';
    size_t suffix = !prefix && length > 5 && strcmp(entry + length - 5, ".rsrc") == 0 ? 5 : 0;
    if (prefix + suffix > 0 && matches(scan, entry + prefix, length - prefix - suffix) &&
        octt_join(location->alternative, scan->directory, entry + prefix))
        location->alternative[strlen(location->alternative) - suffix] = '\0';
}

static OSErr look_up(long id, ConstStringPtr name, struct location *location)
{
    char host_name[HOST_NAME_SIZE];
    location->alternative[0] = '\0';
    if (id == fsRtParID) {
        memcpy(location->path, "/", 2);
        location->kind = HOST_DIRECTORY;
        return octt_is_same_name(name, octt_volume_name) ? noErr : nsvErr;
    }
    struct scan scan = {name, path_of(id), location, false};
    if (!octt_host_name(name, host_name) || !octt_join(location->path, scan.directory, host_name))
        return bdNamErr;
    location->kind = octt_host_kind(location->path);
    if (location->kind != HOST_NOTHING) {
        /* Open files are told apart by their paths. */
        octt_host_spell(location->path, consider, &scan);
        return noErr;
    }

    /* A directory that may be entered but not listed still has its exact names. */
    OSErr result = octt_host_list(scan.directory, consider, &scan);
    if (result == fnfErr)
        return dirNFErr;
    if (result != noErr && result != permErr)
        return result;
    if (scan.is_found)
        location->kind = octt_host_kind(location->path);
    return noErr;
}

OSErr octt_locate(const FSSpec *spec, struct location *location)
{
    long id;
    if (!spec)
        return paramErr;
    OSErr result = octt_choose_directory(spec->vRefNum, spec->parID, &id);
    if (result != noErr)
        return result;
    return look_up(id, spec->name, location);
}

/* The specification of a path whose directory has no links. */
static OSErr specify(const char *path, FSSpec *spec)
{
    const char *leaf = strrchr(path, '/') + 1;
    FSSpec made = {.vRefNum = VOLUME, .parID = fsRtParID};
    OSErr result = noErr;
    if (*leaf) {
        octt_mac_name(leaf, strlen(leaf), made.name);
        result = intern(path, (size_t)(leaf - 1 - path), &made.parID);
    } else {
        copy_string(made.name, octt_volume_name);
    }
    if (result == noErr)
        *spec = made;
    return result;
}

static OSErr go_up(long *id)
{
    const char *path = path_of(*id);
    if (!path || *id == fsRtDirID)
        return dirNFErr;
    return intern(path, (size_t)(strrchr(path, '/') - path), id);
}

static OSErr go_down(long *id, ConstStringPtr name)
{
    struct location location;
    OSErr result = look_up(*id, name, &location);
    if (result != noErr)
        return result;
    return octt_directory_id(location.path, id);
}

/* Follows all of a path but its last name, which it leaves in `name`: empty if there is none. */
static OSErr walk(const uint8_t *next, const uint8_t *end, long *id, Str255 name)
{
    OSErr result = noErr;
    name[0] = 0;
    while (next < end && result == noErr) {
        if (name[0] > 0 && (result = go_down(id, name)) != noErr)
            break;
        const uint8_t *colon = memchr(next, ':', (size_t)(end - next));
        set_string(name, next, (size_t)((colon ? colon : end) - next));
        next = colon ? colon + 1 : end;
        if (name[0] == 0)
            result = go_up(id);
    }
    return result;
}

OSErr octt_parse_path(short volume, long id, ConstStringPtr path, FSSpec *spec)
{
    if (!path)
        path = (ConstStringPtr) "";
    const uint8_t *start = path + 1, *colon = memchr(start, ':', path[0]);
    char host_name[HOST_NAME_SIZE];
    Str255 name;
    OSErr result = noErr;
    if (colon && colon > start)
        id = fsRtParID;
    else
        result = octt_choose_directory(volume, id, &id);
    if (result == noErr)
        result = walk(start + (colon == start), start + path[0], &id, name);
    if (result != noErr)
        return result;

    if (name[0] == 0 && id == fsRtParID)
        return dirNFErr;
    if (name[0] == 0)
        return specify(path_of(id), spec);
    if (id == fsRtParID && !octt_is_same_name(name, octt_volume_name))
        return nsvErr;
    if (!octt_host_name(name, host_name))
        return bdNamErr;
    *spec = (FSSpec){.vRefNum = VOLUME, .parID = id};
    copy_string(spec->name, name);
    return noErr;
}

OSErr octt_parse_host_path(const char *native, FSSpec *spec)
{
    host_path path, whole;
    if (!*native || !octt_host_import(native, path))
        return bdNamErr;
    const char *slash = strrchr(path, '/'), *leaf = slash ? slash + 1 : path;
    /* A file keeps its name even if it is a link, as its sidecar lies beside that name. */
    if (octt_host_kind(path) == HOST_DIRECTORY)
        leaf = "";
    snprintf(whole, sizeof whole, "%.*s%s", (int)(strlen(path) - strlen(leaf)), path,
             leaf == path ? "." : "");

    long id;
    OSErr result = octt_directory_id(whole, &id);
    if (result != noErr)
        return result;
    if (!*leaf)
        return specify(path_of(id), spec);
    if (!octt_join(whole, path_of(id), leaf))
        return bdNamErr;
    return specify(whole, spec);
}
