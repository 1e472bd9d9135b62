/* Reading a file of suppressions, however an editor has saved it. */
#include "os/os.h"
#include "os/output.h"
#include "os/report.h"
#include "suppress.h"

#include <errno.h>
#include <string.h>

#define LARGEST_FILE MIB

static char path[PATH_SIZE];
static struct scratch text, rules; /* the rules point into the text */

static bool take_piece(const char *piece, size_t length)
{
    for (size_t i = 0; i < length && oct_scratch_add(&text, 1); i++)
        ((char *)text.items)[text.count - 1] = piece[i];
    return text.count <= LARGEST_FILE && !text.failed;
}

/* Returns what is wrong, or NULL. */
static const char *read_text(void)
{
    int error = oct_os_read_file(path, take_piece);

    if (error != 0)
        return error == ENOENT   ? "there is no such file"
               : error == EISDIR ? "it is a directory"
                                 : "it cannot be read";
    if (text.count > LARGEST_FILE)
        return "it is larger than 1 MiB";
    return !oct_scratch_add(&text, 1) || text.failed ? "there is no memory" : NULL;
}

/* Windows tools write UTF-16. A character beyond ASCII becomes a wildcard. */
static size_t narrow(unsigned char *bytes, size_t length, bool is_big_endian)
{
    for (size_t i = 0; i < length / 2; i++) {
        unsigned code = bytes[2 * i + is_big_endian] | (unsigned)bytes[2 * i + !is_big_endian] << 8;

        bytes[i] = code == 0xFEFF || code == 0xA0 ? ' ' : code < 0x80 ? (unsigned char)code : '*';
    }
    return length / 2;
}

/* Leaves only spaces for blanks and newlines for line ends. Returns false if it is not text. */
static bool normalise(unsigned char *bytes, size_t length)
{
    size_t used = 0;

    if (length >= 2 && (bytes[0] == 0xFF || bytes[0] == 0xFE || !bytes[0] != !bytes[1]))
        length = narrow(bytes, length, bytes[0] == 0xFE || bytes[0] == 0);
    bytes[length] = '\0';
    for (size_t i = 0; i < length; i++) {
        const char *rest = (const char *)bytes + i;
        size_t wide_blank = strncmp(rest, "\xEF\xBB\xBF", 3) == 0 ? 3
                            : strncmp(rest, "\xC2\xA0", 2) == 0   ? 2
                                                                  : 0;

        if (*rest == '\0')
            return false;
        if (*rest == '\r' && rest[1] == '\n')
            continue;
        if (wide_blank > 0 || *rest == '\t' || *rest == '\f' || *rest == '\x1A')
            bytes[used++] = ' ';
        else
            bytes[used++] = *rest == '\r' ? '\n' : bytes[i];
        i += excess(wide_blank, 1);
    }
    bytes[used] = '\0';
    return true;
}

static char *skip_blanks(char *at)
{
    return at + strspn(at, " ");
}

/* Ends the text from `start` to `end` before its last blanks, and takes off any quotes. */
static const char *cut(char *start, char *end)
{
    while (end > start && end[-1] == ' ')
        end--;
    if (end - start >= 2 && (*start == '"' || *start == '\'') && end[-1] == *start)
        start++, end--;
    *end = '\0';
    return start;
}

/* The length of the "function=" or "module=" that `at` starts with, or 0. */
static size_t keyword_length(char *at)
{
    size_t word = strncmp(at, "function", 8) == 0 ? 8 : strncmp(at, "module", 6) == 0 ? 6 : 0;

    return word > 0 && *skip_blanks(at + word) == '=' ? distance(at, skip_blanks(at + word)) + 1
                                                      : 0;
}

static bool is_kind(const char *pattern)
{
    for (int error = 0; error <= OCT_ERROR_OVERLAP; error++)
        if (oct_pattern_matches(pattern, oct_error_name((enum oct_error)error), false))
            return true;
    return false;
}

/* A pattern may hold blanks, and ends at the next keyword. Returns what is wrong, or NULL. */
static const char *parse_rule(char *line, struct rule *rule)
{
    char *at = skip_blanks(line + strcspn(line, " "));

    *rule = (struct rule){.kind = cut(line, at)};
    if (!is_kind(rule->kind))
        return "it must start with a kind of report, such as leak, or with *";
    while (*at) {
        if (keyword_length(at) == 0)
            return "function= or module= must follow the kind";
        if (rule->count == MOST_CONDITIONS)
            return "it has more than 8 conditions";

        struct condition *condition = &rule->conditions[rule->count++];
        char *start = skip_blanks(at + keyword_length(at));

        condition->is_module = *at == 'm';
        for (at = start; *at && !(at[-1] == ' ' && keyword_length(at) > 0);)
            at++;
        if (at == start)
            return "a pattern must follow the =";
        condition->pattern = cut(start, at);
    }
    return NULL;
}

static void parse(char *rest)
{
    for (size_t number = 1; rest; number++) {
        char *line = skip_blanks(rest);
        struct rule rule, *kept;

        if ((rest = strchr(line, '\n')))
            *rest++ = '\0';

        char *comment = strstr(line, " #");
        if (comment)
            *comment = '\0';
        /* A report's whole line may have been pasted. */
        if (strncmp(line, "suppress:", strlen("suppress:")) == 0)
            line = skip_blanks(line + strlen("suppress:"));
        if (*line == '\0' || *line == '#')
            continue;

        const char *complaint = parse_rule(line, &rule);
        if (complaint)
            oct_say("octavo: %s:%zu: this suppression is ignored: %s", path, number, complaint);
        else if ((kept = oct_scratch_add(&rules, sizeof rule)))
            *kept = rule;
    }
}

const struct scratch *oct_rules_load(unsigned *edition)
{
    static char setting[PATH_SIZE];
    static unsigned loads;

    if (strcmp(setting, oct_option_paths[PATH_SUPPRESS]) != 0) {
        memcpy(setting, oct_option_paths[PATH_SUPPRESS], sizeof setting);
        oct_scratch_end(&text);
        oct_scratch_end(&rules);
        text = rules = (struct scratch){0};
        loads++;

        const char *complaint =
            *oct_os_expand_path(path, sizeof path, setting) ? read_text() : NULL;
        if (!complaint && *path && !normalise(text.items, text.count - 1))
            complaint = "it is not a text file";
        if (complaint)
            oct_say("octavo: nothing in %s is suppressed: %s", path, complaint);
        else
            parse(text.items);
    }
    *edition = loads;
    return &rules;
}
