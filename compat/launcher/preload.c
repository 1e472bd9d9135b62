/* Finding a library of this build or installation, and naming it to the loader. */
#include "launcher.h"

#include <err.h>
#include <libgen.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The way from bindir to libdir, which still holds in a staged or moved installation. */
static const char *relative_libdir(void)
{
    const char *bindir = BINDIR "/";
    const char *libdir = LIBDIR "/";
    size_t shared = 0;
    for (size_t i = 0; bindir[i] && bindir[i] == libdir[i]; i++)
        if (bindir[i] == '/')
            shared = i + 1;

    const char *path = libdir + shared;
    for (size_t i = shared; bindir[i]; i++)
        if (bindir[i] == '/' && bindir[i - 1] != '/')
            path = format("../%s", path);
    return path;
}

static const char *directory_of(const struct library *library)
{
    char *self = realpath("/proc/self/exe", NULL);
    const char *home = self ? dirname(self) : BINDIR;
    const char *places[] = {
        format("%s/%s", home, library->built_in),
        format("%s/%s%s", home, relative_libdir(), library->installed_in),
        format("%s/%s", LIBDIR, library->installed_in),
    };
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        const char *directory = realpath(places[i], NULL);
        if (directory && access(format("%s/%s", directory, library->name), R_OK) == 0)
            return directory;
    }
    errx(EXIT_CANNOT_PRELOAD, "cannot find the shared library %s under %s", library->name, LIBDIR);
}

/* LD_PRELOAD's entries other than NAME, each behind a colon. */
static const char *other_preloads(const char *name)
{
    const char *list = getenv("LD_PRELOAD");
    const char *kept = "";
    for (char *entry = strtok(format("%s", list ? list : ""), ": "); entry;
         entry = strtok(NULL, ": "))
        if (strcmp(basename(entry), name) != 0)
            kept = format("%s:%s", kept, entry);
    return kept;
}

void put_first_in_library_path(const struct library *library)
{
    const char *directory = directory_of(library), *path = getenv("LD_LIBRARY_PATH");
    setenv("LD_LIBRARY_PATH", path && *path ? format("%s:%s", directory, path) : directory, 1);
}

void preload(const struct library *library)
{
    const char *directory = directory_of(library);
    const char *entry = format("%s/%s", directory, library->name);

    /* The loader has no quoting. LD_PRELOAD is split at colons and spaces, LD_LIBRARY_PATH at
     * colons and semicolons. */
    bool has_space = strchr(directory, ' ');
    if (strpbrk(directory, has_space ? ":;" : ":"))
        errx(EXIT_CANNOT_PRELOAD, "the loader cannot take the punctuation in %s", directory);
    if (has_space) {
        put_first_in_library_path(library);
        entry = library->name;
    }
    setenv("LD_PRELOAD", format("%s%s", entry, other_preloads(library->name)), 1);
}
