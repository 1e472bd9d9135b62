/* The parts of the octavo command. It ends in exec or exit, so it frees nothing. */
#ifndef LAUNCHER_H
#define LAUNCHER_H

#include <stdbool.h>

/* As for env and timeout: the statuses from 125 up cannot be taken for the program's own. */
enum {
    EXIT_USAGE = 2,
    EXIT_CANNOT_PRELOAD = 125,
    EXIT_CANNOT_EXECUTE = 126,
    EXIT_NOT_FOUND = 127
};

/* A library, by its file name and its directory in the build tree and under libdir. */
struct library {
    const char *name;
    const char *built_in;
    const char *installed_in;
};

/* Returns a new string, or exits. */
__attribute__((format(printf, 1, 2), returns_nonnull)) char *format(const char *pattern, ...);

/* Ends with COMPLAINT, which may be NULL, about the command line. */
_Noreturn void refuse(const char *complaint);

/* Adds a list of NAME=VALUE to OCTAVO_OPTIONS, or refuses it. */
void add_options(const char *list);

/* The run-time options, for --help. */
const char *describe_options(void);

/* Puts LIBRARY first in LD_PRELOAD, in place of any of the same name; or exits. */
void preload(const struct library *library);

/* Has a program that is linked with LIBRARY load this copy, without preloading it. */
void put_first_in_library_path(const struct library *library);

bool uses_address_sanitizer(const char *path);

/* The file that execvp would run for COMMAND, or NULL. */
const char *find_program(const char *command);

/* Warns if the loader will ignore LD_PRELOAD for the program at PATH, or that has its own malloc.
 */
void warn_unless_preloadable(const char *path);

#endif
