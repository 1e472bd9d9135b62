/* Which host file holds each part of a Mac file. */
#include "sidecar.h"

#include <stdio.h>

/* The places to look, in order. */
enum place {
    IN_REAL_FORK,
    DOT_UNDERSCORE,
    DOT_RSRC,
    PERCENT,
    NETATALK,
    BASILISK_FORK,
    BASILISK_INFO,
    IN_ZIP, /* once for each ancestor */
    ITSELF,
    NOWHERE
};

static const struct {
    const char *prefix, *suffix;
    enum format presumed;
} places[NOWHERE] = {
    [IN_REAL_FORK] = {"", REAL_FORK, BARE_FORK},
    [DOT_UNDERSCORE] = {"._", "", PLAIN},
    [DOT_RSRC] = {"", ".rsrc", PLAIN},
    [PERCENT] = {"%", "", PLAIN},
    [NETATALK] = {".AppleDouble/", "", PLAIN},
    [BASILISK_FORK] = {".rsrc/", "", BARE_FORK},
    [BASILISK_INFO] = {".finf/", "", BARE_INFO},
    [IN_ZIP] = {"._", "", PLAIN},
    [ITSELF] = {"", "", PLAIN},
};

struct search {
    const char *path, *leaf;
    const char *below_top; /* the part of the path that __MACOSX would mirror */
    enum place place;
    OSErr trouble; /* a sidecar is there but would not open */
};

static struct search begin_search(const char *path, enum place first)
{
    const char *leaf = strrchr(path, '/') + 1;
    return (struct search){path, leaf, leaf, first, noErr};
}

static bool name_candidate(const struct search *search, host_path path)
{
    bool is_in_zip = search->place == IN_ZIP;
    const char *split = is_in_zip ? search->below_top : search->leaf;
    return snprintf(path, PATH_SIZE, "%.*s%s%.*s%s%s%s", (int)(split - search->path), search->path,
                    is_in_zip ? "__MACOSX/" : "", (int)(search->leaf - split), split,
                    places[search->place].prefix, search->leaf,
                    places[search->place].suffix) < PATH_SIZE;
}

static void advance(struct search *search)
{
    if (search->place != IN_ZIP ||
        search->below_top <= search->path + octt_host_root_length(search->path)) {
        search->place++;
        return;
    }
    do
        search->below_top--;
    while (search->below_top[-1] != '/');
}

/* Apart from "._name", such a file may well be one in its own right, and must prove itself. */
static bool belongs(enum place place, struct container *container)
{
    switch (place) {
    case IN_REAL_FORK:
        return container->length > 0;
    case DOT_UNDERSCORE:
        if (container->format != APPLE_DOUBLE)
            *container = (struct container){.file = container->file,
                                            .length = container->length,
                                            .format = APPLE_DOUBLE,
                                            .is_damaged = true};
        return container->length > 0;
    case DOT_RSRC:
        return container->format != PLAIN && container->parts[DATA_FORK].length == 0;
    case PERCENT:
    case NETATALK:
    case IN_ZIP:
        return container->format == APPLE_DOUBLE;
    default:
        return container->format != PLAIN;
    }
}

/* Opens the next container before the place `end`. Returns its place, or NOWHERE. */
static enum place next_holder(struct search *search, enum place end, struct holder *holder)
{
    while (search->place < end) {
        enum place place = search->place;
        bool is_named = name_candidate(search, holder->path);
        advance(search);
        if (!is_named)
            continue;
        holder->presumed = places[place].presumed;
        OSErr result = octt_open_container(holder->path, holder->presumed, &holder->container);
        if (result == noErr && belongs(place, &holder->container))
            return place;
        octt_host_close(holder->container.file);
        if (result != noErr && result != fnfErr && result != bdNamErr)
            search->trouble = result;
    }
    return NOWHERE;
}

/* macOS fills a sidecar that it makes for other reasons with a fork that says so. */
static bool is_filler(const struct container *container)
{
    static const char notice[] = "This resource fork intentionally left blank";
    char text[sizeof notice - 1];
    struct extent fork = container->parts[RESOURCE_FORK];
    return fork.length == EMPTY_FORK_SIZE &&
           read_exactly(container->file, fork.start + 16, text, sizeof text) == noErr &&
           memcmp(text, notice, sizeof text) == 0;
}

enum merit {
    CANNOT_HOLD,
    COULD_HOLD,
    HOLDS_FILLER,
    HOLDS
};

static enum merit merit_of(const struct container *container, enum part part)
{
    static const uint8_t no_info[FINFO_SIZE];
    if (container->format == (part == FINDER_INFO ? BARE_FORK : BARE_INFO))
        return CANNOT_HOLD;
    if (part == FINDER_INFO)
        return memcmp(container->info, no_info, FINFO_SIZE) != 0 ? HOLDS : COULD_HOLD;
    if (container->is_damaged)
        return HOLDS;
    if (container->parts[part].length == 0)
        return COULD_HOLD;
    return is_filler(container) ? HOLDS_FILLER : HOLDS;
}

static void set_to_none(struct holder *holder)
{
    holder->path[0] = '\0';
    holder->presumed = PLAIN;
    holder->container = (struct container){.file = NO_FILE, .format = PLAIN};
}

static enum merit find_best(struct search *search, enum place end, enum part part,
                            struct holder *best)
{
    enum merit best_merit = CANNOT_HOLD;
    struct holder holder;
    set_to_none(best);
    while (best_merit != HOLDS && next_holder(search, end, &holder) != NOWHERE) {
        enum merit merit = merit_of(&holder.container, part);
        octt_host_close(merit > best_merit ? best->container.file : holder.container.file);
        if (merit > best_merit) {
            *best = holder;
            best_merit = merit;
        }
    }
    return best_merit;
}

static bool sidecar_holds(const char *path, enum part part)
{
    struct search search = begin_search(path, IN_REAL_FORK);
    struct holder holder;
    enum merit merit = find_best(&search, ITSELF, part, &holder);
    octt_host_close(holder.container.file);
    return merit == HOLDS;
}

/* A file with a sidecar is a Mac file whose data happen to be an archive, such as one that the
 * program has just written, and its bytes are left as they are. */
static void find_data_holder(const char *path, struct holder *holder)
{
    struct search search = begin_search(path, ITSELF);
    if (next_holder(&search, NOWHERE, holder) == ITSELF) {
        if (holds_data_fork(&holder->container) && !sidecar_holds(path, FINDER_INFO) &&
            !sidecar_holds(path, RESOURCE_FORK))
            return;
        octt_host_close(holder->container.file);
    }
    set_to_none(holder);
}

OSErr octt_find_holder(const char *path, enum part part, struct holder *holder)
{
    if (part == DATA_FORK) {
        find_data_holder(path, holder);
        return noErr;
    }
    struct search search = begin_search(path, IN_REAL_FORK);
    if (find_best(&search, NOWHERE, part, holder) != HOLDS && search.trouble != noErr) {
        octt_host_close(holder->container.file);
        set_to_none(holder);
        return search.trouble;
    }
    return noErr;
}

OSErr octt_find(const FSSpec *spec, struct location *location)
{
    OSErr result = octt_locate(spec, location);
    if (result != noErr || location->kind != HOST_NOTHING ||
        sidecar_holds(location->path, RESOURCE_FORK))
        return result;
    if (!location->alternative[0] || !sidecar_holds(location->alternative, RESOURCE_FORK))
        return fnfErr;
    memcpy(location->path, location->alternative, PATH_SIZE);
    return noErr;
}

OSErr octt_find_file(const FSSpec *spec, struct location *location)
{
    OSErr result = octt_find(spec, location);
    if (result == noErr && location->kind > HOST_FILE)
        return fnfErr;
    return result;
}

OSErr octt_make_holder(const char *path, const uint8_t info[FINFO_SIZE], struct holder *holder)
{
    uint8_t bytes[EMPTY_DOUBLE_SIZE];
    struct search search = begin_search(path, DOT_UNDERSCORE);
    host_file file;
    set_to_none(holder);
    if (!name_candidate(&search, holder->path))
        return bdNamErr;

    /* A crash between creating and writing leaves an empty file. */
    if (octt_host_open(holder->path, false, &file) == noErr && octt_host_length(file) == 0)
        octt_host_remove(holder->path);
    octt_host_close(file);

    OSErr result = octt_host_create(holder->path, &file);
    if (result != noErr)
        return result;
    octt_empty_apple_double(bytes, info);
    result = write_exactly(file, 0, bytes, sizeof bytes);
    octt_host_close(file);
    if (result == noErr)
        result = octt_open_container(holder->path, PLAIN, &holder->container);
    if (result != noErr)
        octt_host_remove(holder->path);
    return result;
}

OSErr octt_remove_sidecars(const char *path)
{
    struct search search = begin_search(path, DOT_UNDERSCORE);
    struct holder holder;
    OSErr result = noErr;
    while (result == noErr && next_holder(&search, ITSELF, &holder) != NOWHERE) {
        octt_host_close(holder.container.file);
        result = octt_host_remove(holder.path);
    }
    return result;
}
