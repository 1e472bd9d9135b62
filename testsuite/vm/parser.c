/* Turns one line into an instruction. Each parse_ function leaves the cursor on the next item. */
#include "language.h"

#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const char *const result_names[RESULT_COUNT] = {"ok", "no-memory", "locked", "empty",
                                                "an improper error code"};

struct parser {
    const char *at;
    const struct form *form;
    struct instruction *instruction;
    char *complaint;
};

/* Operands are n, a name; v, a value; x, a variable; and z, an optional "in ZONE". What follows
 * a ? may be left out. `finish` parses whatever does not fit that scheme. */
struct form {
    const char *keyword;
    enum opcode opcode;
    const char *operands;
    bool (*finish)(struct parser *);
    const char *usage;
};

enum {
    LONGEST_QUOTATION = 40
};

/* ---- Characters ---- */

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static char lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

static bool is_letter(char c)
{
    return lower(c) >= 'a' && lower(c) <= 'z';
}

static bool is_control(char c)
{
    return (unsigned char)c < ' ' || c == '\x7f';
}

/* The length of the blank at `text`, or 0. Text pasted from a page has no-break spaces. */
static int blank_at(const char *text)
{
    if (*text == ' ' || *text == '\t' || *text == '\f')
        return 1;
    return text[0] == '\xc2' && text[1] == '\xa0' ? 2 : 0;
}

/* Each byte as it stands in a word, or 0 if it may end one. */
static char in_word[UCHAR_MAX + 1];

__attribute__((constructor)) static void classify_bytes(void)
{
    for (int byte = 0; byte <= UCHAR_MAX; byte++)
        if (!is_control((char)byte) && !strchr(" #[],\xc2", byte))
            in_word[byte] = lower((char)byte);
}

static inline char word_byte_at(const char *text)
{
    char c = in_word[(unsigned char)*text];
    return (char)(c || *text != '\xc2' || blank_at(text) ? c : *text);
}

static inline bool ends_word(const char *text)
{
    return !word_byte_at(text);
}

static inline void skip_blanks(struct parser *parser)
{
    const char *at = parser->at + (*parser->at == ' ');
    for (int length = 0; *at && !in_word[(unsigned char)*at] && (length = blank_at(at)) > 0;)
        at += length;
    parser->at = at;
}

static bool at_end(const struct parser *parser)
{
    return *parser->at == '\0' || *parser->at == '#';
}

static bool take(struct parser *parser, char mark)
{
    if (*parser->at != mark)
        return false;
    parser->at++;
    skip_blanks(parser);
    return true;
}

static inline bool take_keyword(struct parser *parser, const char *keyword)
{
    const char *at = parser->at;
    for (; *keyword; keyword++)
        if (in_word[(unsigned char)*at++] != *keyword)
            return false;
    if (!ends_word(at))
        return false;
    parser->at = at;
    skip_blanks(parser);
    return true;
}

/* ---- Mistakes ---- */

__attribute__((format(printf, 2, 3))) static bool complain(struct parser *parser,
                                                           const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(parser->complaint, COMPLAINT_SIZE, format, arguments);
    va_end(arguments);
    return false;
}

/* Says what should have stood at the cursor, and what does. */
static bool want(struct parser *parser, const char *wanted)
{
    const char *at = parser->at;
    int length = 0;
    while (length < LONGEST_QUOTATION && !is_control(at[length]) && !blank_at(at + length))
        length++;

    char found[LONGEST_QUOTATION + 3] = "the end of the line";
    if (*at && is_control(*at))
        snprintf(found, sizeof found, "the control character 0x%02x", *at);
    else if (!at_end(parser))
        snprintf(found, sizeof found, "'%.*s'", length, at);
    if (!parser->form)
        return complain(parser, "expected %s, not %s", wanted, found);
    return complain(parser, "expected %s, not %s; the form is: %s %s", wanted, found,
                    parser->form->keyword, parser->form->usage);
}

/* ---- Values ---- */

static int digit_value(char c, unsigned base)
{
    if (is_digit(c))
        return c - '0';
    return base == 16 && lower(c) >= 'a' && lower(c) <= 'f' ? lower(c) - 'a' + 10 : -1;
}

/* Passes over K, KB or KiB, and the same for M and G. */
static uint64_t scan_unit(const char **text)
{
    static const char units[] = "kmg";
    const char *unit = is_letter(**text) ? strchr(units, lower(**text)) : NULL;
    if (!unit)
        return 1;
    const char *rest = *text + 1;
    if (lower(rest[0]) == 'i' && lower(rest[1]) == 'b')
        rest++;
    *text = rest + (lower(*rest) == 'b');
    return (uint64_t)1 << (10 * (unit - units + 1));
}

/* Passes over a number, unless there is none or it overflows. */
static inline bool scan_number(const char **text, uint64_t *number)
{
    const char *at = *text;
    unsigned base = at[0] == '0' && lower(at[1]) == 'x' ? 16 : 10;
    at += base == 16 ? 2 : 0;
    if (digit_value(*at, base) < 0)
        return false;
    uint64_t sum = 0;
    for (int digit = 0; (digit = digit_value(*at, base)) >= 0; at++)
        if (__builtin_mul_overflow(sum, base, &sum) || __builtin_add_overflow(sum, digit, &sum))
            return false;
    if (__builtin_mul_overflow(sum, scan_unit(&at), number))
        return false;
    *text = at;
    return true;
}

static bool scan_value(const char **text, struct value *value)
{
    *value = (struct value){.kind = VALUE_FIXED};
    if (is_letter(**text)) {
        value->kind = VALUE_VARIABLE;
        value->variable = (unsigned)(lower(*(*text)++) - 'a');
        if (**text != '+' && **text != '-')
            return true;
        bool adding = *(*text)++ == '+';
        return scan_number(text, adding ? &value->low : &value->high);
    }
    if (!scan_number(text, &value->low))
        return false;
    if (**text == '~')
        value->kind = VALUE_MAGNITUDE;
    else if (**text == '.' && (*text)[1] == '.')
        value->kind = VALUE_EVEN;
    else
        return true;
    *text += value->kind == VALUE_EVEN ? 2 : 1;
    return scan_number(text, &value->high);
}

static bool parse_value(struct parser *parser, struct value *value, bool is_index)
{
    const char *at = parser->at;
    if (!scan_value(&at, value) || !ends_word(at) || (*at == ',' && !is_index))
        return want(parser, "a whole number below 2^64, a range or a one-letter variable");
    if ((value->kind == VALUE_EVEN || value->kind == VALUE_MAGNITUDE) && value->high < value->low)
        return want(parser, "a range from low to high");
    parser->at = at;
    skip_blanks(parser);
    return true;
}

static bool parse_next_value(struct parser *parser)
{
    struct instruction *instruction = parser->instruction;
    return parse_value(parser, &instruction->values[instruction->value_count++], false);
}

static bool parse_variable(struct parser *parser)
{
    if (!is_letter(*parser->at) || !ends_word(parser->at + 1))
        return want(parser, "a one-letter variable");
    parser->instruction->variable = lower(*parser->at) - 'a';
    return take(parser, *parser->at);
}

/* ---- Names ---- */

/* Passes over a word, unless there is none or it is too long. */
static inline bool scan_word(const char **text, struct word *word)
{
    const char *at = *text;
    size_t length = 0;
    uint64_t sum = 0;
    *word = (struct word){0};
    for (char c = 0; (c = word_byte_at(at + length)); length++) {
        if (length == LONGEST_WORD)
            return false;
        word->text[length] = c;
        sum = (sum + (unsigned char)c) * 0x9e3779b97f4a7c15;
    }
    word->sum = sum;
    *text += length;
    return length > 0;
}

static bool parse_name(struct parser *parser, struct reference *name)
{
    if (!scan_word(&parser->at, &name->word))
        return want(parser, name->word.text[0] ? "a name of at most 32 bytes" : "a name");
    name->index_count = 0;
    skip_blanks(parser);
    if (!take(parser, '['))
        return true;
    do {
        if (!parse_value(parser, &name->indices[name->index_count++], true))
            return false;
    } while (name->index_count < MOST_INDICES && take(parser, ','));
    return take(parser, ']') || want(parser, "']' after one or two indices");
}

static bool parse_next_name(struct parser *parser)
{
    struct instruction *instruction = parser->instruction;
    return parse_name(parser, &instruction->names[instruction->name_count++]);
}

/* ---- Instructions ---- */

static bool has_more_operands(const struct parser *parser)
{
    struct parser ahead = *parser;
    return !at_end(parser) && !take_keyword(&ahead, "in");
}

static bool parse_zone_clause(struct parser *parser)
{
    return !take_keyword(parser, "in") || parse_name(parser, &parser->instruction->zone);
}

static bool parse_operands(struct parser *parser, const char *operands)
{
    bool skipping = false;
    for (bool sound = true; sound; operands++) {
        if (*operands == '\0')
            return true;
        if (*operands == 'z')
            sound = parse_zone_clause(parser);
        else if (*operands == '?')
            skipping = !has_more_operands(parser);
        else if (skipping)
            continue;
        else if (*operands == 'n')
            sound = parse_next_name(parser);
        else if (*operands == 'v')
            sound = parse_next_value(parser);
        else
            sound = parse_variable(parser);
    }
    return false;
}

static bool finish_resize(struct parser *parser)
{
    if (take(parser, '+'))
        parser->instruction->opcode = OP_GROW;
    return parse_next_value(parser) && (!take_keyword(parser, "as") || parse_next_name(parser));
}

static bool finish_group(struct parser *parser)
{
    while (has_more_operands(parser)) {
        if (parser->instruction->name_count == LARGEST_GROUP)
            return complain(parser, "a group has at most %d members", LARGEST_GROUP);
        if (!parse_operands(parser, "nv"))
            return false;
    }
    return parse_zone_clause(parser);
}

static bool finish_zone(struct parser *parser)
{
    struct instruction *zone = parser->instruction;
    struct value *limit = &zone->values[0], *buffer = &zone->values[1];
    *limit = *buffer = (struct value){.kind = VALUE_ABSENT};
    zone->value_count = 2;
    zone->no_free = false;
    for (bool sound = true; sound;) {
        if (take_keyword(parser, "no-free"))
            zone->no_free = true;
        else if (take_keyword(parser, "limit"))
            sound = parse_value(parser, limit, false);
        else if (take_keyword(parser, "buffer"))
            sound = parse_value(parser, buffer, false);
        else if (take_keyword(parser, "in"))
            sound = parse_name(parser, &zone->zone);
        else
            return true;
    }
    return false;
}

static bool finish_expect(struct parser *parser)
{
    struct instruction *expect = parser->instruction;
    for (expect->expected = RESULT_OK; expect->expected < RESULT_OTHER; expect->expected++)
        if (take_keyword(parser, result_names[expect->expected]))
            return true;
    if (take_keyword(parser, "size"))
        expect->opcode = OP_EXPECT_SIZE;
    else if (take_keyword(parser, "together"))
        expect->opcode = OP_EXPECT_TOGETHER;
    else if (take_keyword(parser, "apart"))
        expect->opcode = OP_EXPECT_APART;
    else
        return want(parser, "an expectation");
    return parse_operands(parser, expect->opcode == OP_EXPECT_SIZE ? "nv" : "nn");
}

/* A later version may add words to this line, so the number is judged before the rest. */
static bool finish_version(struct parser *parser)
{
    const char *at = parser->at;
    uint64_t version = 0;
    if (!scan_number(&at, &version) || version == 0)
        return want(parser, "a version number");
    if (version > LANGUAGE_VERSION)
        return complain(parser,
                        "this script is of version %" PRIu64 ", and this octavo-vm reads up to "
                        "version %d; use a newer Octavo",
                        version, LANGUAGE_VERSION);
    return parse_next_value(parser);
}

/* Those that fill traces come first. */
static const struct form forms[] = {
    {"alloc", OP_ALLOC, "nvz", NULL, "NAME SIZE [in ZONE]"},
    {"free", OP_FREE, "n", NULL, "NAME"},
    {"resize", OP_RESIZE, "n", finish_resize, "NAME [+]SIZE [as NAME]"},
    {"zero", OP_ZERO, "nvz", NULL, "NAME SIZE [in ZONE]"},
    {"thread", OP_THREAD, "v", NULL, "NUMBER"},
    {"align", OP_ALIGN, "nvvz", NULL, "NAME SIZE ALIGNMENT [in ZONE]"},
    {"join", OP_JOIN, "v", NULL, "NUMBER"},
    {"touch", OP_TOUCH, "n?vv", NULL, "NAME [OFFSET LENGTH]"},
    {"near", OP_NEAR, "nv?nz", NULL, "NAME SIZE [NEIGHBOUR | in ZONE]"},
    {"group", OP_GROUP, "nv", finish_group, "NAME SIZE [NAME SIZE]... [in ZONE]"},
    {"handle", OP_HANDLE, "nvz", NULL, "NAME SIZE [in ZONE]"},
    {"lock", OP_LOCK, "n", NULL, "HANDLE"},
    {"unlock", OP_UNLOCK, "n", NULL, "HANDLE"},
    {"purgeable", OP_PURGEABLE, "n", NULL, "HANDLE"},
    {"unpurgeable", OP_UNPURGEABLE, "n", NULL, "HANDLE"},
    {"empty", OP_EMPTY, "n", NULL, "HANDLE"},
    {"refill", OP_REFILL, "nv", NULL, "HANDLE SIZE"},
    {"compact", OP_COMPACT, "z", NULL, "[in ZONE]"},
    {"purge", OP_PURGE, "z", NULL, "[in ZONE]"},
    {"zone", OP_ZONE, "n", finish_zone, "NAME [no-free] [limit SIZE] [in PARENT | buffer SIZE]"},
    {"reset", OP_RESET, "n", NULL, "ZONE"},
    {"destroy", OP_DESTROY, "n", NULL, "ZONE"},
    {"merge", OP_MERGE, "n", NULL, "ZONE"},
    {"expect", OP_EXPECT_RESULT, "", finish_expect,
     "ok | no-memory | locked | empty | size NAME SIZE | together NAME NAME | apart NAME NAME"},
    {"repeat", OP_REPEAT, "v?x", NULL, "COUNT [VARIABLE]"},
    {"end", OP_END, "", NULL, "(alone)"},
    {"let", OP_LET, "xv", NULL, "VARIABLE VALUE"},
    {"seed", OP_SEED, "v", NULL, "NUMBER"},
    {"trace", OP_TRACE, "", NULL, "(alone)"},
    {"version", OP_VERSION, "", finish_version, "NUMBER"},
};

static bool parse_keyword(struct parser *parser)
{
    for (const struct form *form = forms; form < forms + sizeof forms / sizeof *forms; form++)
        if (take_keyword(parser, form->keyword)) {
            parser->form = form;
            return true;
        }
    want(parser, "an instruction");
    return false;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): written through the parser */
bool parse_line(const char *line, struct instruction *instruction, char complaint[COMPLAINT_SIZE])
{
    struct parser parser = {line, NULL, instruction, complaint};
    instruction->opcode = OP_NOTHING;
    instruction->name_count = instruction->value_count = 0;
    instruction->variable = -1;
    instruction->zone.word.text[0] = '\0';
    skip_blanks(&parser);
    if (at_end(&parser))
        return true;
    if (!parse_keyword(&parser))
        return false;

    const struct form *form = parser.form;
    instruction->opcode = form->opcode;
    return parse_operands(&parser, form->operands) && (!form->finish || form->finish(&parser)) &&
           (at_end(&parser) || want(&parser, "the end of the line"));
}
