/* pprof's profile.proto, uncompressed. The enumerations are its field numbers. */
#include "profile.h"

#include <stdlib.h>
#include <string.h>

enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE,
    PROFILE_MAPPING,
    PROFILE_LOCATION,
    PROFILE_FUNCTION,
    PROFILE_STRING,
    PROFILE_PERIOD_TYPE = 11,
    PROFILE_PERIOD,
    PROFILE_DEFAULT_TYPE = 14
};
enum {
    VALUE_TYPE = 1,
    VALUE_UNIT
};
enum {
    SAMPLE_LOCATION = 1,
    SAMPLE_VALUE,
    SAMPLE_LABEL
};
enum {
    LABEL_KEY = 1,
    LABEL_TEXT
};
enum {
    MAPPING_ID = 1,
    MAPPING_FILE = 5,
    MAPPING_HAS_FUNCTIONS = 7,
    MAPPING_HAS_FILES,
    MAPPING_HAS_LINES
};
enum {
    LOCATION_ID = 1,
    LOCATION_MAPPING,
    LOCATION_LINE = 4
};
enum {
    LINE_FUNCTION = 1,
    LINE_NUMBER
};
enum {
    FUNCTION_ID = 1,
    FUNCTION_NAME,
    FUNCTION_FILE = 4
};

enum {
    WIRE_VARINT = 0,
    WIRE_LENGTH = 2
};

struct message {
    LIST(uint8_t) bytes;
};

struct string {
    const char *text;
    uint64_t index;
};

static struct message whole;

static void put_varint(struct message *message, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *APPEND(message->bytes) = (uint8_t)(value | 0x80);
    *APPEND(message->bytes) = (uint8_t)value;
}

static void put_number(struct message *message, unsigned field, uint64_t value)
{
    put_varint(message, field << 3 | WIRE_VARINT);
    put_varint(message, value);
}

static void put_bytes(struct message *message, unsigned field, const void *bytes, size_t size)
{
    put_varint(message, field << 3 | WIRE_LENGTH);
    put_varint(message, size);
    for (size_t i = 0; i < size; i++)
        *APPEND(message->bytes) = ((const uint8_t *)bytes)[i];
}

/* Empties `part`. */
static void put_message(struct message *message, unsigned field, struct message *part)
{
    put_bytes(message, field, part->bytes.items, part->bytes.count);
    free(part->bytes.items);
    *part = (struct message){0};
}

static int by_text(const void *a, const void *b)
{
    return strcmp(((const struct string *)a)->text, ((const struct string *)b)->text);
}

/* A string's place in the table, which it joins on first use. */
static uint64_t string_index(const char *text)
{
    static void *tree;
    static uint64_t count;
    struct string key = {text, count};
    const struct string *string = intern(&tree, &key, sizeof key, by_text);

    if (string->index == count) {
        put_bytes(&whole, PROFILE_STRING, text, strlen(text));
        count++;
    }
    return string->index;
}

static void put_value_type(unsigned field, const char *type, const char *unit)
{
    struct message message = {0};

    put_number(&message, VALUE_TYPE, string_index(type));
    put_number(&message, VALUE_UNIT, string_index(unit));
    put_message(&whole, field, &message);
}

/* The wrappers are left out, so that pprof's "flat" column names the holders. */
static void put_sample(const struct site *site, enum moment live)
{
    const struct amount *total = &site->amounts[IN_TOTAL], *in_use = &site->amounts[live];
    const int64_t values[] = {total->blocks, total->bytes, in_use->blocks, in_use->bytes};
    struct message sample = {0}, part = {0};

    for (size_t i = site->holder + 1; i-- > 0;)
        put_varint(&part, site->frames[i]->number + 1);
    put_message(&sample, SAMPLE_LOCATION, &part);
    for (size_t i = 0; i < LENGTH_OF(values); i++)
        put_varint(&part, (uint64_t)values[i]);
    put_message(&sample, SAMPLE_VALUE, &part);
    put_number(&part, LABEL_KEY, string_index("zone"));
    put_number(&part, LABEL_TEXT, string_index(site->zone));
    put_message(&sample, SAMPLE_LABEL, &part);
    put_message(&whole, PROFILE_SAMPLE, &sample);
}

static void put_frame(const struct frame *frame)
{
    struct message message = {0}, line = {0};

    put_number(&message, FUNCTION_ID, frame->number + 1);
    put_number(&message, FUNCTION_NAME, string_index(frame->function));
    put_number(&message, FUNCTION_FILE, string_index(frame->file ? frame->file : ""));
    put_message(&whole, PROFILE_FUNCTION, &message);

    put_number(&line, LINE_FUNCTION, frame->number + 1);
    put_number(&line, LINE_NUMBER, frame->line);
    put_number(&message, LOCATION_ID, frame->number + 1);
    put_number(&message, LOCATION_MAPPING, 1);
    put_message(&message, LOCATION_LINE, &line);
    put_message(&whole, PROFILE_LOCATION, &message);
}

/* One mapping, which says that the names are complete, so that pprof looks for no others. */
static void put_mapping(const char *program)
{
    struct message mapping = {0};

    put_number(&mapping, MAPPING_ID, 1);
    put_number(&mapping, MAPPING_FILE, string_index(program));
    for (unsigned field = MAPPING_HAS_FUNCTIONS; field <= MAPPING_HAS_LINES; field++)
        put_number(&mapping, field, true);
    put_message(&whole, PROFILE_MAPPING, &mapping);
}

void write_pprof(FILE *out, const struct profile *profile, enum moment moment)
{
    string_index("");
    put_value_type(PROFILE_SAMPLE_TYPE, "alloc_objects", "count");
    put_value_type(PROFILE_SAMPLE_TYPE, "alloc_space", "bytes");
    put_value_type(PROFILE_SAMPLE_TYPE, "inuse_objects", "count");
    put_value_type(PROFILE_SAMPLE_TYPE, "inuse_space", "bytes");
    put_number(&whole, PROFILE_DEFAULT_TYPE,
               string_index(moment == IN_TOTAL ? "alloc_space" : "inuse_space"));
    put_value_type(PROFILE_PERIOD_TYPE, "space", "bytes");
    put_number(&whole, PROFILE_PERIOD, (uint64_t)profile->rate);
    put_mapping(profile->program);
    for (size_t i = 0; i < profile->sites.count; i++)
        put_sample(&profile->sites.items[i], moment == AT_PEAK ? AT_PEAK : AT_END);
    for (size_t i = 0; i < frame_count(); i++)
        put_frame(frame_numbered(i));
    fwrite(whole.bytes.items, 1, whole.bytes.count, out);
}
