/* Checking the run-time options, passing them on, and listing them. */
#include "launcher.h"
#include "os/settings.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The program's children may start in other directories, and should use the same files. A name
 * stays relative if the list could not carry the directory's. */
static const char *anchored(const char *path)
{
    const char *directory = *path && *path != '/' ? getcwd(NULL, 0) : NULL;

    return directory && !strpbrk(directory, ",%") &&
                   strlen(directory) + 1 + strlen(path) < LONGEST_PATH_SETTING
               ? format("%s/%s", directory, path)
               : path;
}

/* The library reads the list from left to right, so the last setting wins. */
static void add_setting(const struct setting *setting)
{
    const struct option_info *option = setting->option;
    const char *value = format("%.*s", (int)setting->text.length, setting->text.start);
    const char *earlier = getenv("OCTAVO_OPTIONS");

    if (option->form == FORM_PATH) {
        if (option->offset == PATH_SUPPRESS && *value && access(value, R_OK) != 0)
            refuse(format("cannot read %s: %s", value, strerror(errno)));
        value = anchored(value);
    }
    setenv("OCTAVO_OPTIONS",
           format("%s%s%s=%s", earlier ? earlier : "", earlier && *earlier ? "," : "", option->name,
                  value),
           1);
}

void add_options(const char *list)
{
    struct text rest = {list, strlen(list)};
    char complaint[200];

    if (list[0] == '=' || !strchr(list, '='))
        refuse(format("-o takes NAME=VALUE, not '%s'", list));
    for (struct setting setting; oct_setting_next(&rest, &setting); add_setting(&setting)) {
        if (!setting.is_valid) {
            oct_setting_complaint(&setting, complaint, sizeof complaint);
            refuse(complaint);
        }
    }
}

const char *describe_options(void)
{
    static const char *const values[] = {
        [FORM_NUMBER] = "N",  [FORM_STATUS] = "N",    [FORM_SIZE] = "SIZE", [FORM_RATE] = "SIZE",
        [FORM_PAGE] = "SIZE", [FORM_SIGNAL] = "NAME", [FORM_PATH] = "FILE"};
    const char *text = "\nRun-time options, for -o:\n";

    for (const struct option_info *option = oct_option_table; option->name; option++) {
        if (option->needs_checking && !option[-1].needs_checking)
            text = format("%s\nWith --check:\n", text);
        if (option->help)
            text = format("%s  %-24s %s\n", text,
                          format("%s=%s", option->name,
                                 option->choices ? option->choices : values[option->form]),
                          option->help);
    }
    return text;
}
