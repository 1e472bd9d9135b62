/* The allocators that can be timed, and the program through which each offers each interface. */
#include "bench.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

#define OCTAVO_LIBRARY BUILD_DIRECTORY "/lib/.libs/liboctavo.so"
#define CHECK_LIBRARY  BUILD_DIRECTORY "/lib/check/.libs/liboctavo.so"
#define SHIM           BENCH_DIRECTORY "/.libs/mimalloc-shim.so"
#define ROUNDING_SHIM  BENCH_DIRECTORY "/.libs/rounding-shim.so"
#define PEERS          BENCH_DIRECTORY "/peers/lib/"

typedef const char *const program_list[INTERFACES];

static program_list octavo = {
    [MALLOC] = "heap",
    [CONTAINERS] = "containers",
    [ZONE] = "zone-native",
    [NO_FREE_ZONE] = "zone-native",
    [MANY_ZONES] = "zone-native",
    [MAC_POINTER] = "mac-pointer",
    [MAC_HANDLE] = "mac-handle",
    [MAC_QUERY] = "mac-handle",
    [FINITE_HEAP] = "mac-space",
    [PMR] = "pmr-zone",
    [FOOTPRINT] = "memory",
    [TOOLBOX] = "toolbox",
    [TRACE] = "",
    [WHOLE_PROGRAM] = "",
};
static program_list plain = {
    [MALLOC] = "heap",     [CONTAINERS] = "containers", [MAC_POINTER] = "heap",
    [MAC_HANDLE] = "heap", [FOOTPRINT] = "memory",      [TRACE] = "",
    [WHOLE_PROGRAM] = "",
};
static program_list mimalloc3 = {
    [MALLOC] = "heap-mi",      [CONTAINERS] = "containers",
    [ZONE] = "zone-mi",        [NO_FREE_ZONE] = "zone-mi",
    [MAC_POINTER] = "heap-mi", [MAC_HANDLE] = "heap-mi",
    [FOOTPRINT] = "memory",    [TRACE] = "",
    [WHOLE_PROGRAM] = "",
};
static program_list linked = {[MALLOC] = "heap-linked"};
static program_list oct_names = {[MALLOC] = "heap-oct"};
static program_list nextstep = {[ZONE] = "zone-nx", [NO_FREE_ZONE] = "zone-nx"};
static program_list openstep = {[ZONE] = "zone-ns", [NO_FREE_ZONE] = "zone-ns"};
static program_list darwin = {[ZONE] = "zone-darwin"};
static program_list standard_pmr = {[PMR] = "pmr-standard"};
static program_list obstack = {[NO_FREE_ZONE] = "zone-obstack"};

static struct contender contenders[3 * MAX_CONTENDERS] = {
    {"octavo", octavo, OCTAVO_LIBRARY, NULL, false, NULL},
    {"fine", octavo, OCTAVO_LIBRARY, NULL, false, "classes=fine"},
    {"retain", octavo, OCTAVO_LIBRARY, NULL, false, "retain=1G"},
    {"small-pages", octavo, OCTAVO_LIBRARY, NULL, false, "huge_pages=0"},
    {"all-huge", octavo, OCTAVO_LIBRARY, NULL, false, "huge_pages=all,retain=1G"},
    {"profiled", octavo, OCTAVO_LIBRARY, NULL, false, "profile=" BENCH_DIRECTORY "/octavo.profile"},
    {"check", octavo, CHECK_LIBRARY, NULL, false, NULL},
    {"linked", linked, "", "liboctavo", false, NULL},
    {"oct", oct_names, OCTAVO_LIBRARY, NULL, false, NULL},
    {"nx", nextstep, OCTAVO_LIBRARY, NULL, false, NULL},
    {"ns", openstep, OCTAVO_LIBRARY, NULL, false, NULL},
    {"std", standard_pmr, "", "/libc.so.6", true, NULL},
    {"std-on-octavo", standard_pmr, OCTAVO_LIBRARY, NULL, false, NULL},
    {"darwin", darwin, OCTAVO_LIBRARY, NULL, false, NULL},
    {"idle", plain, BENCH_DIRECTORY "/.libs/idle.so", NULL, true, NULL},
    {"unrounded", plain, SHIM ":" PEERS "libmimalloc.so.3", NULL, false, NULL},
    {"rounded", plain, ROUNDING_SHIM ":" PEERS "libmimalloc.so.3", NULL, false, NULL},
    {"glibc", plain, "", "/libc.so.6", true, NULL},
    {"obstack", obstack, "", "/libc.so.6", true, NULL},
    {"mimalloc3", mimalloc3, SHIM ":" PEERS "libmimalloc.so.3", NULL, true, NULL},
    {"gperftools", plain, PEERS "libtcmalloc_minimal.so.4", NULL, true, NULL},
    {"jemalloc", plain, "libjemalloc.so.2", NULL, true, NULL},
    {"jemalloc-prof", plain, "libjemalloc.so.2", NULL, true,
     "prof:true,prof_final:true,prof_prefix:" BENCH_DIRECTORY "/jemalloc.profile"},
    {"heaptrack", plain, "/usr/lib/heaptrack/libheaptrack_preload.so", NULL, true, NULL},
    {"mimalloc2", plain, "libmimalloc.so.2", NULL, true, NULL},
    {"tcmalloc", plain, "libtcmalloc_minimal.so.4", NULL, true, NULL},
};

static const char *absolute(const char *path)
{
    const char *resolved = realpath(path, NULL);
    if (resolved == NULL)
        err(EXIT_FAILURE, "%s", path);
    return resolved;
}

void use_octavo_library(const char *path)
{
    for (struct contender *contender = contenders; contender->name != NULL; contender++)
        if (strcmp(contender->preload, OCTAVO_LIBRARY) == 0)
            contender->preload = absolute(path);
}

/* NAME=PATH defines a contender: another build of Octavo, or any library that exports malloc. */
const struct contender *find_contender(const char *name_or_definition)
{
    size_t length = strcspn(name_or_definition, "=");
    const char *path = name_or_definition[length] == '=' ? name_or_definition + length + 1 : NULL;

    struct contender *contender = contenders;
    for (; contender->name != NULL; contender++) {
        if (strncmp(contender->name, name_or_definition, length) != 0 ||
            contender->name[length] != '\0')
            continue;
        if (path != NULL && strcmp(contender->preload, absolute(path)) != 0)
            errx(EXIT_FAILURE, "there is already a contender named %s", contender->name);
        return contender;
    }

    if (path == NULL)
        errx(EXIT_FAILURE, "no contender is named '%s'; try --list", name_or_definition);
    if (contender + 1 == contenders + sizeof contenders / sizeof *contenders)
        errx(EXIT_FAILURE, "too many contenders");
    bool is_octavo = strstr(path, "octavo") != NULL;
    *contender = (struct contender){.name = strndup(name_or_definition, length),
                                    .programs = is_octavo ? octavo : plain,
                                    .preload = absolute(path),
                                    .is_peer = !is_octavo};
    return contender;
}

void list_contenders(void)
{
    puts("contenders:");
    for (const struct contender *contender = contenders; contender->name != NULL; contender++)
        printf("  %-22s %s\n", contender->name, contender->preload);
}
