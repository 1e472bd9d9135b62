/* The chain of open resource files. */
#include "chain.h"

#include "file.h"

#include <stdio.h>

static struct map system_file = {.number = kSystemResFile};

struct chain octt_chain = {&system_file, &system_file, true, false};
OCT_THREAD_LOCAL OSErr octt_resource_error;

/* The Memory Manager tells the checking build of a handle that has been disposed of. */
struct resource *octt_enter_with(Handle handle)
{
    enter();
    struct resource *resource = octt_resource_of(handle);
    if (!resource) {
        HGetState(handle);
        leave(resNotFound);
    }
    return resource;
}

struct map *octt_find_map(short number)
{
    struct map *map = octt_chain.newest;
    while (map && map->number != number)
        map = map->older;
    return map;
}

static struct map *writer_of(const struct holder *holder)
{
    const struct claim *claim = octt_claim_on(holder, RESOURCE_FORK);
    for (struct map *map = octt_chain.newest; claim && map->fork; map = map->older)
        if (map->fork->claim == claim)
            return map;
    return NULL;
}

/* Takes over the fork, or closes it. */
static OSErr add_map(struct fork *fork)
{
    struct map *map = oct_malloc(sizeof *map);
    OSErr result = memFullErr;
    if (map) {
        *map = (struct map){.older = octt_chain.newest, .fork = fork, .number = fork->number};
        /* GetZone would make every later allocation keep the zone's record up to date. */
        map->zone = oct_mac_swap_zone(NULL);
        oct_mac_swap_zone(map->zone);
        if ((result = octt_read_map(map)) != noErr)
            octt_free_map(map);
    }
    if (result != noErr) {
        octt_close_fork(fork);
        return result;
    }
    fork->is_resource_file = true;
    octt_chain.newest = octt_chain.current = map;
    return noErr;
}

/* What cannot be loaded now gives its error when it is asked for. Items that overlap could claim
 * more bytes than the fork has; those past that amount wait too. */
static void preload(short number)
{
    struct map *map = octt_find_map(number);
    int64_t allowance = map->data.length;
    struct cursor cursor = {0};
    for (struct resource *resource; map && (resource = octt_next_resource(map, &cursor));) {
        if (resource->attributes & resPreload && octt_measure(resource) == noErr &&
            (allowance -= resource->size) >= 0) {
            octt_fetch(resource, true, &(Handle){NULL});
            map = octt_find_map(number);
        }
    }
}

OSErr octt_open_map(const FSSpec *spec, int permission, short *number)
{
    struct location location;
    struct holder holder;
    struct fork *fork;
    OSErr result = octt_find_file(spec, &location);
    if (result == noErr)
        result = octt_find_holder(location.path, RESOURCE_FORK, &holder);
    if (result != noErr)
        return result;

    bool is_empty = !holder.container.is_damaged && !holder.container.parts[RESOURCE_FORK].length;
    struct map *writer = is_empty || permission == fsRdPerm ? NULL : writer_of(&holder);
    if (is_empty || writer) {
        octt_host_close(holder.container.file);
        if (!writer)
            return eofErr;
        octt_chain.current = writer;
        *number = writer->number;
        return noErr;
    }

    result = octt_open_fork(location.path, &holder, RESOURCE_FORK, permission, &fork);
    if (result == ioErr)
        return mapReadErr;
    if (result != noErr || (result = add_map(fork)) != noErr)
        return result;
    *number = octt_chain.newest->number;
    if (octt_chain.is_loading)
        preload(*number);
    return noErr;
}

static OSErr write_empty_map(struct fork *fork)
{
    if (octt_fork_length(fork) > 0)
        return dupFNErr;
    if (!fork->is_writable)
        return wrPermErr;
    return octt_write_map(&(struct map){.fork = fork});
}

OSErr octt_create_map(const FSSpec *spec, OSType creator, OSType type)
{
    struct fork *fork;
    OSErr result = octt_create_file(spec, creator, type);
    bool is_new = result == noErr;
    if (result == dupFNErr) {
        /* A fork that is there is a duplicate, even if it is damaged, locked or in use. */
        result = octt_open(spec, RESOURCE_FORK, fsRdPerm, &fork);
        if (result == fnfErr || result == ioErr)
            return dupFNErr;
        if (result != noErr)
            return result;
        bool is_there = octt_fork_length(fork) > 0;
        octt_close_fork(fork);
        if (is_there)
            return dupFNErr;
    }
    if (result == noErr && (result = octt_open(spec, RESOURCE_FORK, fsRdWrPerm, &fork)) == noErr) {
        result = write_empty_map(fork);
        octt_close_fork(fork);
    }
    if (result != noErr && is_new)
        octt_delete(spec);
    return result;
}

OSErr octt_update_map(struct map *map)
{
    struct resource *resource;
    if (!map->fork || !map->fork->is_writable ||
        (map->attributes & (mapChanged | mapReadOnly)) != mapChanged)
        return noErr;
    FOR_EACH_RESOURCE (resource, map)
        if (octt_save(resource) != noErr)
            return memFullErr;
    OSErr result = octt_write_map(map);
    if (result != noErr)
        return result;
    FOR_EACH_RESOURCE (resource, map)
        mark_saved(resource);
    map->attributes &= (uint16_t)~mapChanged;
    return noErr;
}

OSErr octt_close_map(struct map *map)
{
    struct resource *resource;
    OSErr result = octt_update_map(map);
    FOR_EACH_RESOURCE (resource, map)
        if (resource->handle)
            DisposeHandle(octt_detach(resource));

    struct map **place = &octt_chain.newest;
    while (*place != map)
        place = &(*place)->older;
    *place = map->older;
    if (octt_chain.current == map)
        octt_chain.current = map->older;
    octt_close_fork(map->fork);
    octt_free_map(map);
    return result;
}

/* Most programs have no fork of their own, but one that is there or was asked for should open. */
void octt_start_chain(void)
{
    host_path path;
    FSSpec spec;
    short number;
    octt_chain.is_started = true;
    bool is_chosen = octt_host_application(path);
    OSErr result = octt_parse_host_path(path, &spec);
    if (result == noErr)
        result = octt_open_map(&spec, fsCurPerm, &number);
    if (result == mapReadErr || (result != noErr && is_chosen))
        fprintf(stderr, "octavo: cannot open the resources of %s (error %d)\n", path, result);
}

/* This runs after the program's atexit functions, which may still use resources. */
static void update_at_exit(void)
{
    octt_lock();
    for (struct map *map = octt_chain.newest; map; map = map->older)
        octt_report_loss(map->fork, octt_update_map(map));
    octt_unlock();
}
OCT_AT_EXIT(update_at_exit, 202)
