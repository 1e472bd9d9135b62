/* MacBinary: a header of 128 bytes, then the forks, each padded to a multiple of 128. */
#include "container.h"

/* Offsets in the header. */
enum {
    NAME = 1,
    INFO = 65, /* an FInfo, but for the low byte of its flags */
    ZERO = 74,
    SECOND_ZERO = 82,
    DATA_LENGTH = 83,
    RESOURCE_LENGTH = 87,
    LOW_FLAGS = 101, /* from here on, version II */
    SECONDARY_LENGTH = 120,
    CRC = 124
};

static int64_t padded(int64_t length)
{
    return (length + HEAD_SIZE - 1) / HEAD_SIZE * HEAD_SIZE;
}

static bool has_header(const struct container *container, const uint8_t *head)
{
    return container->length >= HEAD_SIZE && head[0] == 0 && head[ZERO] == 0 && head[NAME] >= 1 &&
           head[NAME] <= 63;
}

static struct container parse(struct container container, const uint8_t *head, int64_t data_start)
{
    struct extent data = {data_start, get32(head + DATA_LENGTH)};
    struct extent resources = {data.start + padded(data.length), get32(head + RESOURCE_LENGTH)};
    if (resources.length == 0)
        resources.start = 0; /* the last padding may be missing */
    container.format = MACBINARY;
    container.parts[DATA_FORK] = data;
    container.parts[RESOURCE_FORK] = resources;
    container.is_damaged = !is_within(data.start, data.length, container.length) ||
                           !is_within(resources.start, resources.length, container.length);
    memcpy(container.info, head + INFO, FINFO_SIZE);
    return container;
}

bool octt_is_macbinary_2(struct container *container, const uint8_t *head)
{
    uint16_t crc = 0;
    if (!has_header(container, head))
        return false;
    for (size_t i = 0; i < CRC; i++)
        crc = crc_more(crc, head[i]);
    if (crc != get16(head + CRC))
        return false;
    *container = parse(*container, head, HEAD_SIZE + padded(get16(head + SECONDARY_LENGTH)));
    container->info[ZERO - INFO] = head[LOW_FLAGS];
    return true;
}

/* With no CRC, much binary data would pass. So the name must be one, and the forks must account for
 * the file, but for the kilobyte of padding that a modem transfer adds. */
bool octt_is_macbinary_1(struct container *container, const uint8_t *head)
{
    if (!has_header(container, head) || head[SECOND_ZERO] != 0 ||
        memchr(head + NAME + 1, 0, head[NAME]))
        return false;
    struct container parsed = parse(*container, head, HEAD_SIZE);
    int64_t forks =
        padded(parsed.parts[DATA_FORK].length) + padded(parsed.parts[RESOURCE_FORK].length);
    if (parsed.is_damaged || forks == 0 || container->length >= HEAD_SIZE + forks + 1024)
        return false;
    *container = parsed;
    return true;
}
