/* The options' names and values as text. Nothing here has an effect, so the octavo command shares
 * it, to list options and to refuse bad ones. */
#ifndef OCT_SETTINGS_H
#define OCT_SETTINGS_H

#include "options.h"

/* Part of a string, since the environment must not be written to. */
struct text {
    const char *start;
    size_t length;
};

enum option_form {
    FORM_CHOICE,
    FORM_NUMBER,
    FORM_STATUS,
    FORM_SIZE,
    FORM_RATE,
    FORM_PAGE,
    FORM_SIGNAL,
    FORM_PATH
};

struct option_info {
    const char *name;
    unsigned offset; /* of its value in struct options; a path's is its enum option_path */
    enum option_form form;
    const char *choices; /* their values count from 0 */
    const char *help;    /* NULL for those that users do not set */
    bool needs_checking;
};

/* It ends with an entry that has no name. */
extern INTERNAL const struct option_info oct_option_table[];

/* One NAME=VALUE. */
struct setting {
    struct text name, text;
    const struct option_info *option; /* NULL if the name is unknown */
    bool is_valid;
    size_t value; /* of any valid setting but a path */
};

struct setting oct_setting_parse(const char *name, const char *value);

/* Cuts the first setting off a list with commas. Returns false if there is none. */
bool oct_setting_next(struct text *list, struct setting *setting);

/* Words for what is wrong with a setting that is not valid. */
void oct_setting_complaint(const struct setting *setting, char *words, size_t room);

#endif
