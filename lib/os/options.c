/* Setting the options, from OCTAVO_OPTIONS or by a call. */
#include "options.h"

#include "base/check_hooks.h"
#include "base/profile_hooks.h"
#include "os.h"
#include "output.h"
#include "report.h"
#include "settings.h"

#include <errno.h>
#include <string.h>

struct options oct_options = {.retain = RETAIN_BY_RULE,
                              .huge_pages = HUGE_PAGES_DENSE,
                              .mac_low = sizeof(long) < sizeof(void *), /* a refCon is a long */
                              .stack = 8,
                              .exit_code = 23,
                              .profile_rate = 48 * KIB};
char oct_option_paths[PATH_COUNT][PATH_SIZE];

/* Every program links this file. So that a static one always starts the heap up and reports at
 * exit, it brings in api/malloc.c, which arranges both. */
__attribute__((used)) static __typeof__(oct_malloc) *const brings_start_up = oct_malloc;

static atomic_size_t *value_of(const struct option_info *option)
{
    return option && option->form != FORM_PATH
               ? (atomic_size_t *)(void *)((char *)&oct_options + option->offset)
               : NULL;
}

static void apply(const struct setting *setting)
{
    const struct option_info *option = setting->option;

    if (option->form == FORM_PATH)
        oct_os_anchor_path(oct_option_paths[option->offset], setting->text.start,
                           setting->text.length);
    else
        store_relaxed(*value_of(option), setting->value);
    if (OCT_CHECKING)
        oct_checked_options_changed();
}

static void apply_list(const char *text)
{
    struct text list = {text, strlen(text)};
    char complaint[200];

    for (struct setting setting; oct_setting_next(&list, &setting);) {
        if (!setting.is_valid) {
            oct_setting_complaint(&setting, complaint, sizeof complaint);
            oct_say("octavo: %s", complaint);
            continue;
        }
        apply(&setting);
        if (!OCT_CHECKING && setting.option->needs_checking &&
            (setting.value != 0 || setting.option->form == FORM_PATH))
            oct_say("octavo: option %s needs the checking allocator: %s", setting.option->name,
                    OCT_OVERRIDE ? "use octavo run --check"
                                 : "build with OCTAVO_CHECKING or --enable-range-check");
    }
}

void oct_options_load(void)
{
    static atomic_uint loaded;
    const char *list;

    if (!load_relaxed(loaded) && oct_os_environment("OCTAVO_OPTIONS", &list) &&
        !atomic_exchange(&loaded, 1) && list)
        apply_list(list);
}

int oct_set_option(const char *name, const char *value)
{
    struct setting setting = oct_setting_parse(name, value);

    oct_options_load();
    if (!setting.is_valid)
        return EINVAL;
    apply(&setting);
    if (strncmp(name, "profile", strlen("profile")) == 0)
        oct_profile_options_changed();
    return 0;
}

const volatile size_t *oct_watch_option(const char *name)
{
    oct_options_load();
    return (const volatile size_t *)value_of(oct_setting_parse(name, NULL).option);
}

int oct_get_option(const char *name, size_t *value)
{
    const volatile size_t *current = oct_watch_option(name);

    if (!current)
        return EINVAL;
    *value = *current;
    return 0;
}
