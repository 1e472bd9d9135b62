/* The table of options, set from OCTAVO_OPTIONS or by a call. */
#include "options.h"

#include "base/check_hooks.h"
#include "report.h"

#include <errno.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

struct options oct_options = {.retain = RETAIN_BY_RULE, .huge_pages = HUGE_PAGES_DENSE, .stack = 1};
char oct_log_path[LOG_PATH_SIZE];

/* Part of a string, since the environment must not be written to. */
struct text {
    const char *start;
    size_t length;
};

enum form {
    CHOICE,
    NUMBER,
    SIZE,
    PAGE,
    PATH
};

struct option {
    const char *name;
    atomic_size_t *value;
    enum form form;
    const char *takes; /* for the error message; a CHOICE's words, which count from 0 */
};

static const char a_switch[] = "0|1";
static const char a_number[] = "a whole number";
static const char a_size[] = "a size such as 4096, 64K, 10M or 2G";

static const char first_checking_option[] = "leaks"; /* and all below it in the table */

static const struct option table[] = {
    {"stats", &oct_options.stats, CHOICE, a_switch},
    {"limit", &oct_options.limit, SIZE, a_size},
    {"retain", &oct_options.retain, SIZE, a_size},
    {"huge_pages", &oct_options.huge_pages, CHOICE, "0|1|all"},
    {"classes", &oct_options.classes, CHOICE, "binary|fine"},
    {"on_error", &oct_options.on_error, CHOICE, "abort|continue"},
    {"log", NULL, PATH, "a file name of under 1024 bytes"},
    {"page_size", &oct_options.page_size, PAGE, "a power of two up to 256K"},
    {"fail_system", &oct_options.fail_system, NUMBER, a_number},
    {"fail_system_stays", &oct_options.fail_system_stays, CHOICE, a_switch},
    {"mac_heap", &oct_options.mac_heap, SIZE, a_size},
    {"mac_system_heap", &oct_options.mac_system_heap, SIZE, a_size},
    {"mac_temp_heap", &oct_options.mac_temp_heap, SIZE, a_size},
    {"mac_scramble", &oct_options.mac_scramble, CHOICE, a_switch},
    {"mac_purge", &oct_options.mac_purge, CHOICE, a_switch},
    {"mac_low", &oct_options.mac_low, CHOICE, a_switch},
    {"leaks", &oct_options.leaks, CHOICE, "0|1|all"},
    {"break", &oct_options.break_at, NUMBER, a_number},
    {"stack", &oct_options.stack, NUMBER, a_number},
    {"guard", &oct_options.guard, CHOICE, "bytes|page"},
    {"check_every", &oct_options.check_every, NUMBER, a_number},
    {"check_from", &oct_options.check_from, NUMBER, a_number},
    {"fail", &oct_options.fail, NUMBER, a_number},
};

static struct text text_of(const char *string)
{
    return (struct text){string, string ? strlen(string) : 0};
}

static bool same_text(struct text a, struct text b)
{
    return a.length == b.length && memcmp(a.start, b.start, a.length) == 0;
}

static bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

static struct text trimmed(struct text text)
{
    while (text.length > 0 && is_blank(text.start[text.length - 1]))
        text.length--;
    for (; text.length > 0 && is_blank(*text.start); text.length--)
        text.start++;
    return text;
}

/* Cuts what precedes the first `separator` off `rest`, and returns it without its blanks. */
static struct text next_field(struct text *rest, char separator)
{
    const char *end = memchr(rest->start, separator, rest->length);
    struct text field = {rest->start, end ? distance(rest->start, end) : rest->length};
    size_t cut = field.length + (end != NULL);

    rest->start += cut;
    rest->length -= cut;
    return trimmed(field);
}

static bool parse_choice(struct text text, const char *choices, size_t *value)
{
    struct text rest = text_of(choices);

    for (*value = 0; rest.length > 0; ++*value)
        if (same_text(next_field(&rest, '|'), text))
            return true;
    return false;
}

static bool parse_number(struct text text, size_t *value)
{
    *value = 0;
    for (size_t i = 0; i < text.length; i++) {
        unsigned digit = (unsigned)(text.start[i] - '0');

        if (digit > 9 || __builtin_mul_overflow(*value, 10, value) ||
            __builtin_add_overflow(*value, digit, value))
            return false;
    }
    return text.length > 0;
}

static bool parse_size(struct text text, size_t *value)
{
    static const char suffixes[] = "KkMmGg";
    const char *suffix = text.length > 0 ? strchr(suffixes, text.start[text.length - 1]) : NULL;
    size_t unit = 1;

    if (suffix) {
        unit = KIB << (distance(suffixes, suffix) / 2 * 10);
        text.length--;
    }
    return parse_number(text, value) && !__builtin_mul_overflow(*value, unit, value);
}

static bool set_log_path(struct text path)
{
    if (path.length >= sizeof oct_log_path)
        return false;
    memcpy(oct_log_path, path.start, path.length);
    oct_log_path[path.length] = '\0';
    return true;
}

static bool set(const struct option *option, struct text text)
{
    size_t value = 0;
    bool good = false;

    switch (option->form) {
    case CHOICE:
        good = parse_choice(text, option->takes, &value);
        break;
    case NUMBER:
        good = parse_number(text, &value);
        break;
    case SIZE:
        good = parse_size(text, &value);
        break;
    case PAGE:
        good = parse_size(text, &value) && is_power_of_two(value) && value <= 256 * KIB;
        break;
    case PATH:
        return set_log_path(text);
    }
    if (good)
        store_relaxed(*option->value, value);
    if (OCT_CHECKING)
        oct_checked_options_changed();
    return good;
}

static const struct option *option_named(struct text name)
{
    for (size_t i = 0; i < LENGTH_OF(table); i++)
        if (same_text(text_of(table[i].name), name))
            return &table[i];
    return NULL;
}

static bool needs_checking(const struct option *option)
{
    return option >= option_named(text_of(first_checking_option)) &&
           load_relaxed(*option->value) != 0;
}

static void apply_settings(struct text rest)
{
    while (rest.length > 0) {
        struct text value = next_field(&rest, ',');
        struct text name = next_field(&value, '=');
        const struct option *option = option_named(name);

        value = trimmed(value);
        if (!option && name.length + value.length > 0)
            oct_say("octavo: unknown option '%.*s'", (int)name.length, name.start);
        else if (option && !set(option, value))
            oct_say("octavo: option %s takes %s, not '%.*s'", option->name, option->takes,
                    (int)value.length, value.start);
        else if (option && !OCT_CHECKING && needs_checking(option))
            oct_say("octavo: option %s needs the checking allocator: use octavo run --check",
                    option->name);
    }
}

/* Searches `environ` itself: a wrapper of getenv may allocate. */
void oct_options_load(void)
{
    static const char prefix[] = "OCTAVO_OPTIONS=";
    static atomic_uint loaded;

    if (load_relaxed(loaded) || !environ || atomic_exchange(&loaded, 1) || getauxval(AT_SECURE))
        return;
    for (char **entry = environ; *entry; entry++)
        if (strncmp(*entry, prefix, sizeof prefix - 1) == 0)
            apply_settings(text_of(*entry + sizeof prefix - 1));
}

int oct_set_option(const char *name, const char *value)
{
    const struct option *option = option_named(text_of(name));

    oct_options_load();
    return option && value && set(option, trimmed(text_of(value))) ? 0 : EINVAL;
}

const volatile size_t *oct_watch_option(const char *name)
{
    const struct option *option = option_named(text_of(name));

    oct_options_load();
    return option ? (const volatile size_t *)option->value : NULL;
}

int oct_get_option(const char *name, size_t *value)
{
    const volatile size_t *current = oct_watch_option(name);

    if (!current)
        return EINVAL;
    *value = *current;
    return 0;
}
