/* The run-time options. Every layer may read them; settings.c names and parses them. */
#ifndef OCT_OPTIONS_H
#define OCT_OPTIONS_H

#include "base/base.h"

enum {
    ON_ERROR_ABORT,
    ON_ERROR_CONTINUE
};
enum {
    LEAKS_OFF,
    LEAKS_UNREACHABLE,
    LEAKS_ALL
};
enum {
    GUARD_BYTES,
    GUARD_PAGE
};

enum {
    HUGE_PAGES_NEVER,
    HUGE_PAGES_DENSE,
    HUGE_PAGES_ALL
};
enum {
    CLASSES_BINARY,
    CLASSES_FINE
};

#define RETAIN_BY_RULE SIZE_MAX /* the retain option until it is set */

enum {
    FORMAT_TEXT,
    FORMAT_JSON
};

enum option_path {
    PATH_LOG,
    PATH_PROFILE,
    PATH_SUPPRESS,
    PATH_COUNT
};

#define LONGEST_PATH_SETTING 1024
#define PATH_SIZE            2048 /* with the working directory before it */

struct options {
    atomic_size_t stats, limit, retain, huge_pages, classes, on_error;
    atomic_size_t page_size, fail_system, fail_system_stays;
    atomic_size_t mac_heap, mac_system_heap, mac_temp_heap, mac_scramble, mac_purge, mac_low;
    atomic_size_t leaks, break_at, stack, guard, check_every, check_from, fail;
    atomic_size_t exit_code, format, profile_rate, profile_signal, profile_owner;
};

extern INTERNAL struct options oct_options;

/* Absolute, so that they do not follow chdir, and empty if not set. See oct_os_expand_path. */
extern INTERNAL char oct_option_paths[PATH_COUNT][PATH_SIZE];

/* Reads OCTAVO_OPTIONS, once, as soon as libc has set up the environment. Allocates nothing. */
void oct_options_load(void);

#endif
