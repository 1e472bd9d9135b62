/* Asks addr2line about code addresses. Reading debug information is slow, so the helper process
 * for a module stays until oct_symbols_close. */
#include "symbols.h"

#include "os/code.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    HELPER_COUNT = 8,
    MOST_INLINED = 64,
    LONGEST_LINE = 64 * 1024,
    LONGEST_NAME = 1024, /* of a function or a file */
    NAME_IN_REPORTS = 160
};

struct helper {
    const struct module *module; /* NULL in an unused entry */
    enum module_state state;
    struct helper_process process;
};

static struct helper helpers[HELPER_COUNT];

/* What the helper that is being asked has sent, and we have yet to read. */
static struct {
    char bytes[4096];
    size_t next, end;
} input;

static void dismiss(struct helper *helper)
{
    oct_os_helper_stop(&helper->process);
    helper->module = NULL;
}

static struct helper *helper_for(const struct module *module)
{
    static size_t turn;

    for (size_t i = 0; i < HELPER_COUNT; i++)
        if (helpers[i].module == module)
            return &helpers[i];

    struct helper *helper = &helpers[turn++ % HELPER_COUNT];
    dismiss(helper);
    helper->module = module;
    helper->state = oct_module_state(module);
    if (helper->state == MODULE_PRESENT)
        oct_os_helper_start(&helper->process, module->path);
    return helper;
}

enum module_state oct_symbols_state(const struct module *module)
{
    return helper_for(module)->state;
}

/* The helper's next line, cut if it is very long; or NULL, once the helper has gone. */
static char *read_line(struct helper *helper)
{
    static char line[LONGEST_LINE];

    for (size_t length = 0; helper->process.id != 0;) {
        if (input.next == input.end) {
            input.next = 0;
            input.end = oct_os_helper_read(&helper->process, input.bytes, sizeof input.bytes);
            if (input.end == 0)
                oct_os_helper_stop(&helper->process);
        } else if ((line[length] = input.bytes[input.next++]) == '\n') {
            line[length - (length > 0 && line[length - 1] == '\r')] = '\0';
            return line;
        } else {
            length += length < sizeof line - 1;
        }
    }
    return NULL;
}

/* `place` is "FILE:LINE", perhaps with " (discriminator N)". An unknown line is "?" or 0. */
static void parse_place(struct symbol *symbol, char *file, char *place)
{
    char *colon = strrchr(place, ':');

    symbol->line = colon ? (unsigned)strtoul(colon + 1, NULL, 10) : 0;
    if (symbol->line == 0 || *place == '?') {
        symbol->line = 0;
        return;
    }
    *colon = '\0';
    snprintf(file, LONGEST_NAME, "%s", place + excess(strlen(place), LONGEST_NAME - 1));
    symbol->file = file;
}

/* An answer is a line with the address, then two lines for each function. The answer for a second,
 * impossible address marks the end of the first. */
static size_t ask(struct helper *helper, uint64_t offset, struct symbol *symbols)
{
    static char names[MOST_INLINED][2][LONGEST_NAME];
    char question[48], *line;
    int length = snprintf(question, sizeof question, "0x%" PRIx64 "\n0x%" PRIxPTR "\n", offset,
                          UINTPTR_MAX - 1);
    size_t count = 0;

    oct_os_helper_write(&helper->process, question, (size_t)length);
    read_line(helper);
    while ((line = read_line(helper)) && strncmp(line, "0x", 2) != 0) {
        size_t i = min_size(count, MOST_INLINED - 1);

        count = i + 1;
        oct_symbol_shorten(names[i][0], LONGEST_NAME, line);
        symbols[i] = (struct symbol){.function = *line == '?' ? NULL : names[i][0]};
        if ((line = read_line(helper)))
            parse_place(&symbols[i], names[i][1], line);
    }
    read_line(helper);
    read_line(helper);
    return count;
}

size_t oct_symbols_find(const struct module *module, uint64_t offset, const struct symbol **found)
{
    static struct symbol symbols[MOST_INLINED];
    struct helper *helper = module ? helper_for(module) : NULL;

    *found = symbols;
    symbols[0] = (struct symbol){0};
    if (!helper || helper->state != MODULE_PRESENT)
        return 1;

    size_t count = helper->process.id ? ask(helper, offset, symbols) : 0;
    if (count > 1 || symbols[0].file)
        return count;

    /* With no debug information, addr2line names the nearest symbol below, however far off. */
    const char *name = oct_module_function_at(module, offset);
    if (!name || !symbols[0].function)
        symbols[0].function = name;
    return 1;
}

void oct_symbols_close(void)
{
    for (size_t i = 0; i < HELPER_COUNT; i++)
        dismiss(&helpers[i]);
    oct_module_close_file();
}

/* How many characters at `at` are the word "operator" and its brackets, which open nothing. */
static size_t operator_length(const char *at)
{
    size_t word = strlen("operator");

    if (*at != 'o' || strncmp(at, "operator", word) != 0)
        return 0;
    return word + (strncmp(at + word, "()", 2) == 0 ? 2 : strspn(at + word, "<>=-"));
}

/* Copies what lies within at most `levels` brackets, and returns whether it all fitted. */
static bool copy_outer(char *text, size_t room, const char *name, size_t levels)
{
    size_t used = 0, depth = 0, literal = 0;

    for (const char *at = name; *at && used < room; at++) {
        literal = literal > 1 ? literal - 1 : operator_length(at);

        bool opens = !literal && (*at == '<' || (*at == '(' && at[1] != ')'));
        if (!literal && depth > 0 && (*at == '>' || (*at == ')' && at[-1] != '(')))
            depth--;
        if (depth <= levels)
            text[used++] = *at;
        for (int dots = opens && depth++ == levels ? 3 : 0; dots > 0 && used < room; dots--)
            text[used++] = '.';
    }
    text[min_size(used, room - 1)] = '\0';
    return used < room;
}

void oct_symbol_shorten(char *text, size_t room, const char *name)
{
    static const size_t levels[] = {SIZE_MAX, 2, 1, 0};

    for (size_t i = 0; i < LENGTH_OF(levels); i++)
        if (copy_outer(text, room, name, levels[i]))
            return;
    for (size_t i = excess(room, sizeof "..."); i + 1 < room; i++)
        text[i] = '.';
}

void oct_symbol_format(char *text, size_t room, const struct symbol *symbol,
                       const struct module *module, uint64_t offset)
{
    const char *path = module ? module->path : "";
    char name[NAME_IN_REPORTS], after[64];

    if (symbol->file) {
        path = symbol->file;
        snprintf(after, sizeof after, ":%u", symbol->line);
    } else {
        snprintf(after, sizeof after, "%s%#" PRIx64 "%s", module ? "+" : "", offset,
                 module && oct_symbols_state(module) == MODULE_CHANGED ? ", changed since" : "");
    }

    size_t left = excess(room, strlen(after) + sizeof " ()");
    oct_symbol_shorten(name,
                       clamp_size(max_size(excess(left, strlen(path)), left / 3), 1, sizeof name),
                       symbol->function ? symbol->function : "");
    path += excess(strlen(path), excess(left, strlen(name)));
    snprintf(text, room, "%s%s(%s%s)", name, *name ? " " : "", path, after);
}
