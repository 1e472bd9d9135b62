/* The formats in which a host file holds forks. Each is told by its content. */
#ifndef OCTT_CONTAINER_H
#define OCTT_CONTAINER_H

#include "host.h"

enum format {
    PLAIN, /* no container: just bytes */
    BARE_FORK,
    BARE_INFO, /* Finder information alone; told by its place */
    APPLE_DOUBLE,
    APPLE_SINGLE,
    MACBINARY,
    BINHEX
};

enum part {
    DATA_FORK,
    RESOURCE_FORK,
    FINDER_INFO,
    PARTS
};

enum {
    FINFO_SIZE = 16,        /* an FInfo, which starts the Finder information */
    FORK_HEADER_SIZE = 256, /* a resource fork's header, with its reserved bytes */
    MAP_HEADER_SIZE = 28,
    EMPTY_FORK_SIZE = FORK_HEADER_SIZE + MAP_HEADER_SIZE + 2,
    EMPTY_DOUBLE_SIZE = 82
};

/* Where a part lies in the file. For BinHex, `start` is where the encoded text does. */
struct extent {
    int64_t start, length;
};

/* Unless it is damaged, every extent lies within the file. */
struct container {
    host_file file;
    int64_t length;
    enum format format;
    bool is_damaged;
    bool is_writable; /* the format can be written back, and so can this file's layout */
    struct extent parts[PARTS];
    uint8_t info[FINFO_SIZE]; /* zeros if there is none */
};

/* Opens a file and finds its format. `presumed` is the format that its place implies, or PLAIN. */
OSErr octt_open_container(const char *path, enum format presumed, struct container *container);

static inline bool holds_data_fork(const struct container *container)
{
    return container->format >= APPLE_SINGLE && !container->is_damaged;
}

/* Writes a copy of the container to `target`, in which `bytes` stand for one fork or the FInfo. */
OSErr octt_rewrite_container(const struct container *container, enum part part,
                             const uint8_t *bytes, size_t count, host_file target);

/* The CRC of MacBinary and BinHex: polynomial 0x1021, high bit first. */
static inline uint16_t crc_more(uint16_t crc, uint8_t byte)
{
    unsigned top = (crc >> 8) ^ byte;
    top ^= top >> 4;
    return (uint16_t)((unsigned)crc << 8 ^ top << 12 ^ top << 5 ^ top);
}

/* The formats. Each test is given the file's first HEAD_SIZE bytes, padded with zeros, and fills in
 * the container only if it is of that format. */
enum {
    HEAD_SIZE = 128
};

/* apple.c */
bool octt_is_apple(struct container *container, const uint8_t *head);
OSErr octt_rewrite_apple(const struct container *container, enum part part, const uint8_t *bytes,
                         size_t count, host_file target);
void octt_empty_apple_double(uint8_t bytes[EMPTY_DOUBLE_SIZE], const uint8_t info[FINFO_SIZE]);

/* macbinary.c */
bool octt_is_macbinary_2(struct container *container, const uint8_t *head);
bool octt_is_macbinary_1(struct container *container, const uint8_t *head);

/* binhex.c. Decoding gives ioErr for damage, and otherwise a block that the caller frees. */
bool octt_is_binhex(struct container *container, const uint8_t *head);
OSErr octt_decode_binhex(const struct container *container, enum part part, uint8_t **bytes);

#endif
