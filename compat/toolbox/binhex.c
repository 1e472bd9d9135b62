/* BinHex 4 (RFC 1741): a header and both forks, run-length coded, in six-bit characters. */
#include "container.h"

enum {
    MAX_PREAMBLE = 64 * 1024,     /* text before the banner, such as a mail's headers */
    MAX_FORK = 256 * 1024 * 1024, /* runs let a fork be 95 times as long as its text */
    RUN_MARK = 0x90,
    END = -1
};

static const char banner[] = "(Thisfilemustbeconverted"; /* less its spaces */
static const char alphabet[] = "!\"#$%&'()*+,-012345689@ABCDEFGHIJKLMNPQRSTUVXYZ[`abcdefhijklmpqr";

struct decoder {
    host_file file;
    int64_t offset; /* of the text after the buffer's */
    size_t next, filled;
    uint8_t buffer[4096];
    uint8_t values[256]; /* one more than a character's place in the alphabet */
    unsigned bits, bit_count;
    int last, repeats;
    uint16_t crc;
};

static int next_character(struct decoder *decoder)
{
    if (decoder->next == decoder->filled) {
        decoder->next = 0;
        decoder->filled = sizeof decoder->buffer;
        octt_host_read(decoder->file, decoder->offset, decoder->buffer, &decoder->filled);
        decoder->offset += (int64_t)decoder->filled;
    }
    return decoder->filled > 0 ? decoder->buffer[decoder->next++] : END;
}

static int64_t position(const struct decoder *decoder)
{
    return decoder->offset - (int64_t)(decoder->filled - decoder->next);
}

/* What is not ASCII is a byte-order mark or a web page's no-break space, or else fails the CRC. */
static bool is_space(int character)
{
    return character == ' ' || (character >= '\t' && character <= '\r') || character > 0x7F;
}

static int next_coded_byte(struct decoder *decoder)
{
    while (decoder->bit_count < 8) {
        int character = next_character(decoder);
        if (is_space(character))
            continue;
        if (character == END || !decoder->values[character])
            return END;
        decoder->bits = decoder->bits << 6 | (decoder->values[character] - 1U);
        decoder->bit_count += 6;
    }
    decoder->bit_count -= 8;
    return (uint8_t)(decoder->bits >> decoder->bit_count);
}

static int next_byte(struct decoder *decoder)
{
    while (decoder->repeats == 0) {
        int byte = next_coded_byte(decoder);
        int count = byte == RUN_MARK ? next_coded_byte(decoder) : 0;
        if (count == 0)
            return decoder->last = byte;
        if (count == END)
            return END;
        decoder->repeats = count - 1;
    }
    decoder->repeats--;
    return decoder->last;
}

/* With no `bytes`, skips them. */
static bool decode(struct decoder *decoder, uint8_t *bytes, int64_t count)
{
    for (int64_t i = 0; i < count; i++) {
        int byte = next_byte(decoder);
        if (byte == END)
            return false;
        decoder->crc = crc_more(decoder->crc, (uint8_t)byte);
        if (bytes)
            bytes[i] = (uint8_t)byte;
    }
    return true;
}

/* Bytes and their own CRC have a CRC of 0, which is also where the next one starts. */
static bool decode_checked(struct decoder *decoder, uint8_t *bytes, int64_t count)
{
    return decode(decoder, bytes, count) && decode(decoder, NULL, 2) && decoder->crc == 0;
}

static void start(struct decoder *decoder, host_file file, int64_t offset)
{
    *decoder = (struct decoder){.file = file, .offset = offset, .last = END};
    for (uint8_t i = 0; alphabet[i]; i++)
        decoder->values[(uint8_t)alphabet[i]] = i + 1;
}

/* The fields after the name: type, creator, flags, and the forks' lengths. */
static bool decode_header(struct decoder *decoder, uint8_t fields[18])
{
    uint8_t name_length;
    return decode(decoder, &name_length, 1) && decode(decoder, NULL, name_length + 1) &&
           decode_checked(decoder, fields, 18);
}

/* The banner starts a line of text. */
static bool find_banner(struct decoder *decoder)
{
    size_t matched = 0;
    bool may_match = true;
    while (banner[matched] && position(decoder) < MAX_PREAMBLE) {
        int character = next_character(decoder);
        if (character == END || character == '\0')
            return false;
        if (character == '\n' || character == '\r') {
            may_match = true;
            matched = 0;
        } else if (may_match && !is_space(character)) {
            may_match = character == banner[matched];
            matched += may_match;
        }
    }
    return !banner[matched];
}

bool octt_is_binhex(struct container *container, const uint8_t *head)
{
    struct decoder decoder;
    uint8_t fields[18];
    if (head[0] == '\0')
        return false;
    start(&decoder, container->file, 0);
    if (!find_banner(&decoder))
        return false;

    int character;
    do
        character = next_character(&decoder);
    while (character != ':' && character != END && position(&decoder) < 2 * MAX_PREAMBLE);
    int64_t text = position(&decoder);
    container->format = BINHEX;
    container->is_damaged = !decode_header(&decoder, fields);
    if (!container->is_damaged) {
        memcpy(container->info, fields, 10);
        container->parts[DATA_FORK] = (struct extent){text, get32(fields + 10)};
        container->parts[RESOURCE_FORK] = (struct extent){text, get32(fields + 14)};
    }
    return true;
}

static bool decode_fork(const struct container *container, enum part part, uint8_t *bytes)
{
    struct decoder decoder;
    uint8_t fields[18];
    start(&decoder, container->file, container->parts[part].start);
    return decode_header(&decoder, fields) &&
           (part == DATA_FORK ||
            decode_checked(&decoder, NULL, container->parts[DATA_FORK].length)) &&
           decode_checked(&decoder, bytes, container->parts[part].length);
}

/* The first pass proves that the fork is as long as it claims, before it gets any memory. */
OSErr octt_decode_binhex(const struct container *container, enum part part, uint8_t **bytes)
{
    if (container->parts[DATA_FORK].length > MAX_FORK || container->parts[part].length > MAX_FORK ||
        !decode_fork(container, part, NULL))
        return ioErr;
    *bytes = oct_malloc((size_t)container->parts[part].length);
    if (!*bytes)
        return memFullErr;
    if (decode_fork(container, part, *bytes))
        return noErr;
    oct_free(*bytes);
    *bytes = NULL;
    return ioErr;
}
