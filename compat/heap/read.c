/* The reader of profile files; doc/profiling.md has their format. */
#include "profile.h"

#include <ctype.h>
#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#define MAGIC        "octavo-heap-profile"
#define VERSION_READ 1
#define BLANKS       " \t"
#define LONGEST_LINE (64 * KIB)
/* Of any number and of each column's sum, so that differences and sums cannot overflow. */
#define LARGEST_NUMBER ((int64_t)1 << 61)

struct reader {
    struct profile *profile;
    FILE *file;
    size_t line_number;
    int64_t records;
    char *rest; /* of the line */
    LIST(struct module *) modules;
    LIST(const char *) zones;
    void *calls; /* a tree */
    struct amount sums[MOMENT_COUNT];
};

__attribute__((format(printf, 2, 3))) static _Noreturn void reject(const struct reader *reader,
                                                                   const char *format, ...)
{
    char cause[300];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    errx(EXIT_FAILURE, "%s:%zu: %s", reader->profile->path, reader->line_number, printable(cause));
}

/* CR and CRLF come as LF. */
static int next_byte(FILE *file)
{
    int byte = getc_unlocked(file);

    if (byte == '\r' && (byte = getc_unlocked(file)) != '\n') {
        ungetc(byte, file);
        return '\n';
    }
    return byte;
}

/* Moves to the next line that is not blank or a comment. Returns false at the end of the file. */
static bool next_line(struct reader *reader)
{
    static char line[LONGEST_LINE + 1];
    int byte;

    do {
        size_t length = 0;

        reader->line_number++;
        while ((byte = next_byte(reader->file)) != EOF && byte != '\n') {
            if (byte == '\0')
                reject(reader, "a zero byte: the file is damaged, compressed or in UTF-16");
            if (length == LONGEST_LINE)
                reject(reader, "the line is longer than %zu bytes", LONGEST_LINE);
            line[length++] = (char)byte;
        }
        if (ferror(reader->file))
            err(EXIT_FAILURE, "%s", reader->profile->path);
        while (length > 0 && strchr(BLANKS, line[length - 1]))
            length--;
        line[length] = '\0';
        reader->rest = line + (strncmp(line, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
        reader->rest += strspn(reader->rest, BLANKS);
        if (*reader->rest && *reader->rest != '#')
            return true;
    } while (byte != EOF);
    return false;
}

static char *word(struct reader *reader, const char *what)
{
    char *start = reader->rest, *end = start + strcspn(start, BLANKS);

    if (!*start)
        reject(reader, "%s is missing", what);
    reader->rest = end + strspn(end, BLANKS);
    *end = '\0';
    return start;
}

static int64_t parse_number(const struct reader *reader, const char *text, int base,
                            const char *what)
{
    size_t digits = strspn(text, base == 16 ? "0123456789abcdefABCDEF" : "0123456789");
    int64_t value = strtoll(text, NULL, base);

    if (digits == 0 || text[digits])
        reject(reader, "%s should be a number, not '%.40s'", what, text);
    if (value > LARGEST_NUMBER)
        reject(reader, "%s is too large: %.40s", what, text);
    return value;
}

static int64_t number(struct reader *reader, const char *what)
{
    return parse_number(reader, word(reader, what), 10, what);
}

/* The rest of the line, in which %XX stands for a byte. */
static char *text(struct reader *reader)
{
    char *start = reader->rest, *end = start;

    for (char *at = start; *at; reader->rest = ++at) {
        if (*at == '%') {
            if (!isxdigit((unsigned char)at[1]) || !isxdigit((unsigned char)at[2]))
                reject(reader,
                       "a %% should have two hexadecimal digits after it; %% itself is %%25");
            at[2] = (char)strtol((char[]){at[1], at[2], '\0'}, NULL, 16);
            at += 2;
        }
        *end++ = *at;
    }
    *end = '\0';
    return start;
}

static void expect_next_number(struct reader *reader, const char *what, size_t count)
{
    int64_t found = number(reader, "the record's number");

    if (found != (int64_t)count + 1)
        reject(reader, "%s %zu should be next, not %s %" PRId64, what, count + 1, what, found);
}

static void read_module(struct reader *reader)
{
    expect_next_number(reader, "module", reader->modules.count);

    const char *id = word(reader, "the build id"), *path = text(reader);
    struct module *module = allocate(1, sizeof *module + strlen(path) + 1);
    if (strlen(id) >= sizeof module->build_id)
        reject(reader, "the build id is too long");
    memcpy(module->build_id, id, strlen(id) + 1);
    module->path = memcpy(module + 1, path, strlen(path) + 1);
    *APPEND(reader->modules) = module;
}

int compare_calls(const void *a, const void *b)
{
    const struct call *one = a, *other = b;

    return one->module != other->module ? ORDER((uintptr_t)one->module, (uintptr_t)other->module)
                                        : ORDER(one->offset, other->offset);
}

static struct call *read_call(struct reader *reader)
{
    char *offset = word(reader, "a frame"), *module = strsep(&offset, "+");

    if (!offset)
        reject(reader, "a frame should be MODULE+OFFSET, not '%.40s'", module);

    int64_t number = parse_number(reader, module, 10, "a frame's module");
    if (number > (int64_t)reader->modules.count)
        reject(reader, "there is no module %" PRId64, number);

    struct call key = {.module = number ? reader->modules.items[number - 1] : NULL,
                       .offset = (uint64_t)parse_number(reader, offset, 16, "a frame's offset")};
    struct call *call = intern(&reader->calls, &key, sizeof key, compare_calls);
    if (call->frame_count == 0) {
        call->frame_count = 1;
        *APPEND(reader->profile->calls) = call;
    }
    return call;
}

static void read_site(struct reader *reader)
{
    struct site site = {0};
    LIST(struct call *) calls = {0};
    int64_t zone = number(reader, "the zone");

    if (zone < 1 || zone > (int64_t)reader->zones.count)
        reject(reader, "there is no zone %" PRId64, zone);
    site.zone = reader->zones.items[zone - 1];
    for (size_t i = 0; i < MOMENT_COUNT; i++) {
        site.amounts[i].bytes = number(reader, "a count of bytes");
        site.amounts[i].blocks = number(reader, "a count of blocks");
    }
    add_amounts(reader->sums, site.amounts);
    for (size_t i = 0; i < MOMENT_COUNT; i++)
        if (reader->sums[i].bytes > LARGEST_NUMBER || reader->sums[i].blocks > LARGEST_NUMBER)
            reject(reader, "the sites' sum is too large");
    while (*reader->rest)
        *APPEND(calls) = read_call(reader);
    site.calls = calls.items;
    site.call_count = calls.count;
    *APPEND(reader->profile->sites) = site;
}

static void read_point(struct reader *reader)
{
    struct profile *profile = reader->profile;
    int64_t milliseconds = number(reader, "the time");

    if (profile->points.count > 0 &&
        milliseconds < profile->points.items[profile->points.count - 1].milliseconds)
        reject(reader, "this point is earlier than the one before");
    *APPEND(profile->points) = (struct point){milliseconds, number(reader, "a count of bytes")};
}

static void read_end(struct reader *reader)
{
    int64_t written = number(reader, "the count of records");

    if (written != reader->records)
        reject(reader, "%" PRId64 " records were written, but the file has %" PRId64, written,
               reader->records);
}

/* Returns false after the last. */
static bool read_record(struct reader *reader)
{
    struct profile *profile = reader->profile;

    if (!next_line(reader))
        reject(reader, "the file is cut short: it has no 'end' line");

    const char *kind = word(reader, "the record's kind");
    bool is_last = strcmp(kind, "end") == 0;
    if (is_last) {
        read_end(reader);
    } else if (feof(reader->file)) {
        reject(reader, "the file is cut short in this line");
    } else if (strcmp(kind, "site") == 0) {
        read_site(reader);
    } else if (strcmp(kind, "point") == 0) {
        read_point(reader);
    } else if (strcmp(kind, "module") == 0) {
        read_module(reader);
    } else if (strcmp(kind, "zone") == 0) {
        expect_next_number(reader, "zone", reader->zones.count);
        *APPEND(reader->zones) = printable(text(reader));
    } else if (strcmp(kind, "process") == 0) {
        profile->pid = number(reader, "the process id");
        profile->program = printable(text(reader));
    } else if (strcmp(kind, "rate") == 0) {
        profile->rate = number(reader, "the rate");
    } else if (strcmp(kind, "peak") == 0) {
        profile->peak_milliseconds = number(reader, "the time");
    } else if (strcmp(kind, "written") == 0) {
        profile->milliseconds = number(reader, "the time");
        profile->reason = printable(word(reader, "the reason"));
    } else {
        reject(reader, "'%.40s' is no kind of record", kind);
    }
    if (*reader->rest)
        reject(reader, "'%.40s' should not follow the record", reader->rest);
    reader->records++;
    return !is_last;
}

struct profile *read_profile(const char *path)
{
    struct profile *profile = allocate(1, sizeof *profile);
    struct reader reader = {.profile = profile, .file = fopen(path, "r"), .records = 1};

    *profile = (struct profile){.path = path, .program = "", .reason = ""};
    if (!reader.file)
        err(EXIT_FAILURE, "%s", path);
    if (!next_line(&reader))
        reject(&reader, "the file is empty");
    if (strcmp(word(&reader, "the format's name"), MAGIC) != 0)
        reject(&reader, "this is no heap profile: it should start with '" MAGIC "'");

    int64_t version = number(&reader, "the version");
    if (version != VERSION_READ)
        reject(&reader, "the profile has version %" PRId64 ", and this octavo reads version %d",
               version, VERSION_READ);
    while (read_record(&reader))
        continue;
    if (next_line(&reader))
        reject(&reader, "there is more after the 'end' line");
    fclose(reader.file);
    free(reader.modules.items);
    free(reader.zones.items);
    return profile;
}
