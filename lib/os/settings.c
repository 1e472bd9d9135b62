/* The table of options, and the parsing of their values. */
#include "settings.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

#define AT(member) offsetof(struct options, member)
#define SWITCH     FORM_CHOICE, "0|1"

/* clang-format off */
const struct option_info oct_option_table[] = {
    {"stats", AT(stats), SWITCH, "print statistics at exit", false},
    {"limit", AT(limit), FORM_SIZE, NULL, "fail allocations rather than hold more", false},
    {"retain", AT(retain), FORM_SIZE, NULL, "free memory to keep resident", false},
    {"huge_pages", AT(huge_pages), FORM_CHOICE, "0|1|all", "never, where dense, or always", false},
    {"classes", AT(classes), FORM_CHOICE, "binary|fine", "one or four sizes to a doubling", false},
    {"on_error", AT(on_error), FORM_CHOICE, "abort|continue", "what follows a report", false},
    {"log", PATH_LOG, FORM_PATH, NULL, "append reports here; %p is the process id", false},
    {"profile", PATH_PROFILE, FORM_PATH, NULL, "write a heap profile here", false},
    {"profile_rate", AT(profile_rate), FORM_RATE, NULL, "mean bytes between samples", false},
    {"profile_signal", AT(profile_signal), FORM_SIGNAL, NULL, "write the profile on this", false},
    {"profile_owner", AT(profile_owner), FORM_NUMBER, NULL, NULL, false},
    {"page_size", AT(page_size), FORM_PAGE, NULL, NULL, false},
    {"fail_system", AT(fail_system), FORM_NUMBER, NULL, NULL, false},
    {"fail_system_stays", AT(fail_system_stays), SWITCH, NULL, false},
    {"mac_heap", AT(mac_heap), FORM_SIZE, NULL, "the Mac's application zone", false},
    {"mac_system_heap", AT(mac_system_heap), FORM_SIZE, NULL, "its system zone", false},
    {"mac_temp_heap", AT(mac_temp_heap), FORM_SIZE, NULL, "its temporary zone", false},
    {"mac_scramble", AT(mac_scramble), SWITCH, "move handles at every chance", false},
    {"mac_purge", AT(mac_purge), SWITCH, "purge handles at every chance", false},
    {"mac_low", AT(mac_low), SWITCH, "keep the Mac's zones below 2 GiB", false},
    {"leaks", AT(leaks), FORM_CHOICE, "0|1|all", "at exit, list lost or all live blocks", true},
    {"guard", AT(guard), FORM_CHOICE, "bytes|page", "with page, stop at a stray read too", true},
    {"stack", AT(stack), FORM_NUMBER, NULL, "frames to record for each call (8)", true},
    {"suppress", PATH_SUPPRESS, FORM_PATH, NULL, "drop the reports that it matches", true},
    {"exit_code", AT(exit_code), FORM_STATUS, NULL,
     "status after leaks or errors (23); 0 keeps the program's", true},
    {"format", AT(format), FORM_CHOICE, "text|json", "of reports", true},
    {"break", AT(break_at), FORM_NUMBER, NULL, "raise SIGTRAP at this allocation", true},
    {"fail", AT(fail), FORM_NUMBER, NULL, "make this allocation fail", true},
    {"check_every", AT(check_every), FORM_NUMBER, NULL, "allocations between heap checks", true},
    {"check_from", AT(check_from), FORM_NUMBER, NULL, "the first such allocation", true},
    {0}};
/* clang-format on */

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

static bool parse_signal(struct text text, size_t *value)
{
#if OCT_HAS_PROFILER
    static const int numbers[] = {SIGUSR1, SIGUSR2, SIGHUP,  SIGINT,  SIGQUIT,  SIGTERM,
                                  SIGALRM, SIGURG,  SIGPROF, SIGCONT, SIGWINCH, SIGPWR};

    if (parse_number(text, value))
        return *value < NSIG && *value != SIGKILL && *value != SIGSTOP;
    if (text.length > 3 && memcmp(text.start, "SIG", 3) == 0)
        text = (struct text){text.start + 3, text.length - 3};
    if (!parse_choice(text, "USR1|USR2|HUP|INT|QUIT|TERM|ALRM|URG|PROF|CONT|WINCH|PWR", value))
        return false;
    *value = (size_t)numbers[*value];
    return true;
#else
    (void)text, (void)value;
    return false;
#endif
}

static bool parse_value(const struct option_info *option, struct text text, size_t *value)
{
    switch (option->form) {
    case FORM_CHOICE:
        return parse_choice(text, option->choices, value);
    case FORM_NUMBER:
        return parse_number(text, value);
    case FORM_STATUS:
        return parse_number(text, value) && *value <= 255;
    case FORM_SIZE:
        return parse_size(text, value);
    case FORM_RATE:
        return parse_size(text, value) && *value > 0;
    case FORM_PAGE:
        return parse_size(text, value) && is_power_of_two(*value) && *value <= 256 * KIB;
    case FORM_SIGNAL:
        return parse_signal(text, value);
    case FORM_PATH:
        return text.length < LONGEST_PATH_SETTING;
    }
    return false;
}

static struct setting parse(struct text name, struct text text)
{
    struct setting setting = {.name = name, .text = trimmed(text)};

    for (const struct option_info *option = oct_option_table; option->name; option++)
        if (same_text(text_of(option->name), name))
            setting.option = option;
    setting.is_valid =
        setting.option && text.start && parse_value(setting.option, setting.text, &setting.value);
    return setting;
}

struct setting oct_setting_parse(const char *name, const char *value)
{
    return parse(text_of(name), text_of(value));
}

bool oct_setting_next(struct text *list, struct setting *setting)
{
    while (list->length > 0) {
        struct text value = next_field(list, ',');
        struct text name = next_field(&value, '=');

        *setting = parse(name, value);
        if (name.length + setting->text.length > 0)
            return true;
    }
    return false;
}

void oct_setting_complaint(const struct setting *setting, char *words, size_t room)
{
    static const char *const wanted[] = {
        [FORM_NUMBER] = "a whole number",
        [FORM_STATUS] = "a number from 0 to 255",
        [FORM_SIZE] = "a size such as 4096, 64K, 10M or 2G",
        [FORM_RATE] = "a size of 1 or more, such as 512K",
        [FORM_PAGE] = "a power of two up to 256K",
        [FORM_SIGNAL] = OCT_HAS_PROFILER
                            ? "a signal that can be caught, such as USR1, SIGUSR2 or 35"
                            : "no value on a system without the profiler",
        [FORM_PATH] = "a file name of under 1024 bytes"};
    const struct option_info *option = setting->option;

    if (option)
        snprintf(words, room, "option %s takes %s, not '%.*s'", option->name,
                 option->choices ? option->choices : wanted[option->form],
                 (int)min_size(setting->text.length, 100), setting->text.start);
    else
        snprintf(words, room, "unknown option '%.*s'", (int)min_size(setting->name.length, 100),
                 setting->name.start);
}
