/* Tells the formats apart, and handles the bare ones. */
#include "container.h"

static void take_whole(struct container *container, enum format format)
{
    container->format = format;
    container->is_writable = true;
    container->parts[format == BARE_FORK ? RESOURCE_FORK : FINDER_INFO].length = container->length;
}

/* A fork has no magic number. Its header must be as the Mac wrote it, which tells a cut fork too,
 * or else must lead to something like a map. */
static bool is_bare_fork(struct container *container, const uint8_t *head)
{
    int64_t data = get32(head), map = get32(head + 4);
    int64_t data_length = get32(head + 8), map_length = get32(head + 12);
    uint8_t header[MAP_HEADER_SIZE];
    if (data < 16 || map < 16 || map_length < MAP_HEADER_SIZE + 2)
        return false;
    if (data != FORK_HEADER_SIZE || map != data + data_length) {
        if (!is_within(data, data_length, container->length) ||
            !is_within(map, map_length, container->length) ||
            read_exactly(container->file, map, header, sizeof header) != noErr ||
            get16(header + 24) < MAP_HEADER_SIZE || get16(header + 24) >= map_length)
            return false;
    }
    take_whole(container, BARE_FORK);
    return true;
}

OSErr octt_open_container(const char *path, enum format presumed, struct container *container)
{
    static bool (*const tests[])(struct container *, const uint8_t *) = {
        octt_is_apple, octt_is_macbinary_2, is_bare_fork, octt_is_binhex, octt_is_macbinary_1};
    uint8_t head[HEAD_SIZE] = {0};

    *container = (struct container){.format = PLAIN};
    OSErr result = octt_host_open(path, false, &container->file);
    if (result != noErr)
        return result;
    container->length = octt_host_length(container->file);
    result = read_exactly(container->file, 0, head, at_most(container->length, sizeof head));
    if (result != noErr) {
        octt_host_close(container->file);
        container->file = NO_FILE;
        return result;
    }

    if (presumed == BARE_INFO)
        memcpy(container->info, head, FINFO_SIZE);
    if (presumed == BARE_FORK || presumed == BARE_INFO) {
        take_whole(container, presumed);
        return noErr;
    }
    for (size_t i = 0; i < COUNT_OF(tests) && !tests[i](container, head);)
        i++;
    return noErr;
}

OSErr octt_rewrite_container(const struct container *container, enum part part,
                             const uint8_t *bytes, size_t count, host_file target)
{
    if (!container->is_writable)
        return wrPermErr;
    if (container->format == APPLE_DOUBLE || container->format == APPLE_SINGLE)
        return octt_rewrite_apple(container, part, bytes, count, target);
    OSErr result = write_exactly(target, 0, bytes, count);
    if (result == noErr && container->format == BARE_INFO)
        result = octt_host_copy(container->file, FINFO_SIZE, target, FINFO_SIZE,
                                container->length - FINFO_SIZE);
    return result;
}
